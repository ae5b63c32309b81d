// The host's side of small.cuh: the matrix of each axis, and the images of a block.
#include "small.cuh"

#include "../algorithm.cuh"
#include "../separable/weights.cuh"

#include <numeric>

namespace pix {

// Fewer images take little more than a launch by any kernel.
constexpr int LEAST_IMAGES = 8;
constexpr int MOST_PIXELS = 4 * SIDE; // each way
// A box's mean is taken in floats, from a quarter more than its sum. Up to this radius their errors
// stay below what that quarter adds.
constexpr int MOST_BOX_RADIUS = 32;

// What each sample of an axis weighs in each result, with zeros up to `size`.
struct AxisMatrix {
    int size;
    std::vector<double> weights;
    std::vector<float> factors;

    AxisMatrix(const Task &task, int pixels, int channels, int size_)
        : size(size_), weights((size_t)size * size), factors(size, 1) {
        const bool box = task.op == PIX_BLUR;
        const auto taps = box ? std::vector<double>(task.radius + 1, 1) : gauss_weights(task);
        for (int i = 0; i < pixels * channels; i++) {
            int count = 0;
            for (int away = -task.radius; away <= task.radius; away++) {
                const int x = source_of(i / channels + away, pixels, task.border);
                if (x != NO_SOURCE) {
                    weights[i * size + x * channels + i % channels] += taps[abs(away)];
                }
                count += x != NO_SOURCE || task.border != PIX_BORDER_CLIP ? 1 : 0;
            }
            factors[i] = box ? 1 / (float)count : 1;
        }
    }

    // Adds a block's operand for each lane; ptx.cuh has the layout.
    void cut(std::vector<uint4> &to, int down, int across, double gain, bool by_bytes) const {
        const auto bits = [&](int row, int column) {
            const int y = down * SIDE + (by_bytes ? byte_at(row) : row);
            const int x = across * SIDE + (by_bytes ? byte_at(column) : column);
            return fp16_bits((float)(gain * weights[y * size + x]));
        };
        for (int lane = 0; lane < WARP; lane++) {
            const auto word = [&](int row, int column) {
                return bits(lane / 4 + row, lane % 4 * 2 + column) |
                       bits(lane / 4 + row, lane % 4 * 2 + column + 1) << 16;
            };
            to.push_back({word(0, 0), word(8, 0), word(0, 8), word(8, 8)});
        }
    }
};

template <int BLOCKS, bool EXACT> class SmallAlgorithm : public Algorithm {
  public:
    SmallAlgorithm(const Task &task, int tile_bytes) {
        if ((task.height > 2 * SIDE) != (BLOCKS > 2) || (task.op == PIX_BLUR) != EXACT) {
            return;
        }
        job.images = task.batch;
        job.columns = ceil_div(task.width * task.channels, SIDE);
        job.chunks = std::min(1 + 2 * ceil_div(task.radius * task.channels, SIDE), job.columns);
        job.pitch = (job.columns | 1) * VECTOR_BYTES;
        const int most = std::min(tile_bytes / (task.height * job.pitch),
                                  ceil_div(task.batch, task.card.multiprocessors));
        // With a multiple of this many images, all warps get the same number of columns.
        const int even = SMALL_THREADS / WARP / std::gcd(SMALL_THREADS / WARP, job.columns);
        job.per_block = most >= even ? most / even * even : std::max(most, 1);
        const int rows = (2 * job.per_block - 1) * task.height + BLOCKS * SIDE;
        block = {SMALL_THREADS, (size_t)rows * job.pitch + SIDE, 8 / BLOCKS * SMALL_THREADS};
        name = "products with a whole axis; " + std::to_string(job.per_block) + " images a block";
        on_tensor_cores = true;
    }

    static Status load() {
        return load_kernels(filter_small_images<BLOCKS, EXACT>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        constexpr float GAIN = EXACT ? 0x1p9F : 0x1p15F; // the largest weight still fits FP16
        constexpr float UNIT = GAIN * GAIN * 0x1p-24F;   // what a sum of 1 comes out as
        AxisMatrix across(task, task.width, task.channels, job.columns * SIDE);
        const AxisMatrix down(task, task.height, 1, BLOCKS * SIDE);
        std::vector<uint4> operands;
        for (int i = 0; i < BLOCKS * BLOCKS; i++) {
            down.cut(operands, i / BLOCKS, i % BLOCKS, GAIN, false);
        }
        for (int i = 0; i < job.columns * job.chunks; i++) {
            const int column = i / job.chunks;
            across.cut(operands, column, job.first_chunk(column) + i % job.chunks, GAIN, true);
        }
        for (float &factor : across.factors) {
            factor *= PIX_LEVEL / UNIT;
        }
        across.factors.insert(across.factors.end(), down.factors.begin(), down.factors.end());
        PIX_TRY(tables.upload(&job.down, operands.data(), operands.size()));
        PIX_TRY(tables.upload(&job.column_factors, across.factors.data(), across.factors.size()));
        job.across = job.down + BLOCKS * BLOCKS * WARP;
        job.row_factors = job.column_factors + across.size;
        job.by_columns = pix_divisor_of(job.columns);
        job.first_sum = EXACT ? UNIT / 4 : 0;
        constexpr uint32_t WHOLE = 0x4b000000; // 2^23, whose last bit is worth 1
        job.bias = WHOLE + (!EXACT || task.rounding == PIX_ROUND_NEAREST ? PIX_HALF_LEVEL : 0);
        return {};
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        const bool packed = in.pitch == in.row_bytes && out.pitch == in.row_bytes &&
                            in.row_bytes % 4 == 0 && in.row_bytes % VECTOR_BYTES != 0;
        const int count = packed ? 1 : in.height;
        const int bytes = in.row_bytes * in.height / count;
        const size_t places = (size_t)in.data | in.stride | (size_t)out.data | out.stride | bytes |
                              (packed ? 0 : in.pitch | out.pitch);
        const int unit = places % VECTOR_BYTES == 0 ? VECTOR_BYTES : places % 4 == 0 ? 4 : 1;
        SmallJob now = job;
        now.in = in;
        now.out = out;
        now.pitch = packed ? in.row_bytes : job.pitch;
        now.pieces = {unit,
                      bytes / unit,
                      count,
                      packed ? bytes : job.pitch,
                      pix_divisor_of(bytes / unit),
                      pix_divisor_of(count)};
        return launch(filter_small_images<BLOCKS, EXACT>,
                      {dim3(ceil_div(job.images, job.per_block)), SMALL_THREADS, run.stream,
                       block.shared_bytes},
                      now);
    }

  private:
    SmallJob job = {};
};

void list_small(const Task &task, Algorithms &algorithms) {
    if (task.batch < LEAST_IMAGES || std::max(task.width, task.height) > MOST_PIXELS ||
        (task.op == PIX_BLUR && task.radius > MOST_BOX_RADIUS)) {
        return;
    }
    for (const int tile_bytes : {24 << 10, 12 << 10}) {
        add_algorithm<SmallAlgorithm<2, true>>(task, algorithms, tile_bytes);
        add_algorithm<SmallAlgorithm<4, true>>(task, algorithms, tile_bytes);
        add_algorithm<SmallAlgorithm<2, false>>(task, algorithms, tile_bytes);
        add_algorithm<SmallAlgorithm<4, false>>(task, algorithms, tile_bytes);
    }
}

} // namespace pix
