// The host's side of tensor.cuh: the bands, and the shape of a block.
#include "tensor.cuh"

#include "../method.cuh"

#include <math.h>

namespace pix {

// The power of two that brings the largest weight to just below 2^15.
static int weights_exponent(const Task &task) {
    const int side = 2 * task.radius + 1;
    float largest = 0;
    for (int i = 0; i < side * side; i++) {
        largest = fmaxf(largest, fabsf(task.weights[i]));
    }
    return largest > 0 ? 14 - ilogbf(largest) : 0;
}

// One more column than is used, since the kernel reads ahead.
static std::vector<uint4> bands_of(const Task &task, int groups, int exponent) {
    const int side = 2 * task.radius + 1;
    std::vector<uint4> bands((size_t)(groups * side + 1) * BAND_DIAGONALS);
    for (int i = 0; i < groups * side * BAND_DIAGONALS; i++) {
        const int column = i / BAND_DIAGONALS % side;
        const int first = i / BAND_DIAGONALS / side * GROUP_ROWS + i % BAND_DIAGONALS - (GROUP_ROWS - 1);
        for (int row = std::max(first, 0); row < std::min(first + 2, side); row++) {
            const float weight = ldexpf(task.weights[row * side + column], exponent);
            const float rounded = __half2float(__float2half_rn(weight));
            const int shift = 16 * (row - first);
            bands[i].x |= half_bits(rounded) << shift;
            bands[i].y |= half_bits(rounded / REST_GAIN) << shift;
            bands[i].z |= half_bits(weight - rounded) << shift;
        }
    }
    return bands;
}

template <int CHANNELS> class TensorMethod : public Method {
  public:
    TensorMethod(const Task &task, int warps_down)
        : ring(task.radius, CHANNELS, warps_down), exponent(weights_exponent(task)) {
        constexpr int MOST_EXPONENT = 100; // so that `scale` is an ordinary float
        if (abs(exponent) > MOST_EXPONENT) {
            return;
        }
        block = {THREADS_ACROSS * warps_down, ring.bytes() + VECTOR_BYTES, THREADS_ACROSS * MOST_WARPS_DOWN};
        name = "split halves on the tensor cores, " + std::to_string(block.threads / WARP) + " warps";
        on_tensor_cores = true;
    }

    Status prepare(const Task &task) override {
        const int MOST_ROWS = getenv("ROWS") ? atoi(getenv("ROWS")) : 128;
        constexpr int LEAST_WAVES = 3;
        const int down = block.threads / THREADS_ACROSS;
        const int across = ceil_div(task.width * CHANNELS, STRIP_FLOATS);
        const long long all_steps = (long long)across * ceil_div(task.height, down * WARP_ROWS) * task.batch;
        const int resident = task.card.blocks(block) * task.card.multiprocessors;
        const auto steps = (int)std::clamp<long long>(all_steps / resident / LEAST_WAVES, 1, std::max(1, MOST_ROWS / (down * WARP_ROWS)));
        const int rows = steps * down * WARP_ROWS;
        job = {{}, {}, nullptr, nullptr, ldexpf(1 / SAMPLE_GAIN, -exponent), task.radius, steps, task.border, task.clamp == PIX_CLAMP_ON};
        how = {dim3(across, ceil_div(task.height, rows), task.batch), dim3(THREADS_ACROSS, down), nullptr, ring.bytes()};
        halo = (double)ring.columns * (rows + (ring.pairs - down) * WARP_ROWS) / (STRIP_FLOATS * rows) - 1;
        const std::vector<uint4> bands = bands_of(task, ring.groups, exponent);
        const size_t side = 2 * task.radius + 1;
        PIX_TRY(upload(&job.bands, bands.data(), bands.size()));
        PIX_TRY(upload(&job.mask, task.weights, side * side));
        return load_kernel(conv_on_tensor_cores<CHANNELS>);
    }

    Status enqueue(Image in, Image out, cudaStream_t stream) const override {
        TensorJob now = job;
        now.in = in;
        now.out = out;
        return launch_tall(conv_on_tensor_cores<CHANNELS>, {how.grid, how.block, stream, how.shared_bytes}, now);
    }

  private:
    RingShape ring;
    int exponent;
    TensorJob job = {};
    Launch how = {};
};

void offer_tensor_conv(const Task &task, Offers &offers) {
    for (int warps_down = 1; warps_down <= MOST_WARPS_DOWN; warps_down++) {
        offer<TensorMethod>(task, offers, warps_down);
    }
}

} // namespace pix
