// A histogram at a speed that does not depend on the image.
//
// A block keeps a copy of the bins for each lane, laid out so that a lane only ever touches its own
// bank. Blocks stay resident and stride down the image, so there are few copies to merge. They add
// their sums to bins that a small kernel has cleared.
//
// Budget for a byte: 1 byte read; a dot product for the address and a shared atomic. With the
// addressing that is 3 instructions, where an H100 has time for 10.
#pragma once

#include "../algorithm.cuh"
#include "../core/dot.cuh"
#include "../core/pointwise.cuh"

#include <math.h>
#include <numeric>

namespace pix {

constexpr int COUNT_THREADS = 1024;
constexpr uint32_t BIN_BYTES = WARP * sizeof(uint32_t);
constexpr int BIN_VECTORS = BIN_BYTES / VECTOR_BYTES;

// The kinds of pixel. A lane has DEPTH runs in flight. `offset` is `base` plus BIN_BYTES times the
// bin of pixel i.
struct BytePixels {
    static constexpr int BYTES = 1, RUN = 16, WORDS = 4, DEPTH = 4;

    static __device__ uint32_t offset(const Words<WORDS> &run, int i, uint32_t base) {
        return dot1(BIN_BYTES, run.words[i / 4], i % 4, base);
    }
};

struct ValuePixels {
    static constexpr int BYTES = 4, RUN = 4, WORDS = 4, DEPTH = 4;

    // Adding 2^23 leaves the nearest whole number in the low byte. NaN goes to a spare bin.
    static __device__ uint32_t offset(const Words<WORDS> &run, int i, uint32_t base) {
        const float value = __uint_as_float(run.words[i]);
        const float level = fmaf(__saturatef(value), 255, 0x1p23F);
        return dot1(BIN_BYTES, __float_as_uint(level), 0,
                    isnan(value) ? base + PIX_BINS * BIN_BYTES : base);
    }
};

struct RgbPixels {
    static constexpr int BYTES = 3, RUN = 16, WORDS = 12, DEPTH = 2;

    static __device__ uint32_t level(const Words<WORDS> &run, int i) {
        return max(max(run.byte(3 * i), run.byte(3 * i + 1)), run.byte(3 * i + 2));
    }

    static __device__ uint32_t offset(const Words<WORDS> &run, int i, uint32_t base) {
        return base + BIN_BYTES * level(run, i);
    }
};

struct CountJob {
    Image in, bins;
    int runs; // in a row, from its first aligned pixel
    int step; // rows from one of a lane's runs to the next, which starts as aligned as the last
};

// A lane keeps to one column of runs. LAST_USE: its lines may leave L2 first.
template <typename Pixels, bool LAST_USE> class Walk {
  public:
    __device__ Walk(Image in, int runs, int step_) : stride((size_t)step_ * in.pitch), step(step_) {
        const unsigned thread = blockIdx.x * COUNT_THREADS + threadIdx.x;
        const int y = (int)(thread / (unsigned)max(runs, 1));
        const int x =
            pixels_to_vector<Pixels::BYTES>(in.row(y)) + ((int)thread - y * runs) * Pixels::RUN;
        next = in.row(y) + x * Pixels::BYTES;
        rows = runs > 0 && y < step ? in.height - y : 0;
    }

    __device__ bool has_more() const {
        return rows > 0;
    }

    __device__ void load() {
#pragma unroll
        for (int d = 0; d < Pixels::DEPTH; d++, next += stride) {
#pragma unroll
            for (int v = 0; v < Pixels::WORDS / 4; v++) {
                const uint4 *at = (const uint4 *)next + v;
                loaded[d].set(v, d * step >= rows ? uint4{} : LAST_USE ? __ldcs(at) : __ldg(at));
            }
        }
    }

    template <typename Count> __device__ void count(Count one) {
#pragma unroll
        for (int d = 0; d < Pixels::DEPTH; d++, rows -= step) {
            if (rows > 0) {
#pragma unroll
                for (int i = 0; i < Pixels::RUN; i++) {
                    one(loaded[d], i);
                }
            }
        }
    }

  private:
    Words<Pixels::WORDS> loaded[Pixels::DEPTH];
    const uint8_t *next;
    size_t stride;
    int step, rows; // in a stride, and from the first of `loaded` to the end of the image
};

// A row has fewer than 32 pixels outside its runs, so a warp takes them at once.
template <typename Pixels, typename Count>
PIX_DEVICE void count_ends(Image in, int runs, Count one) {
    const int lane = (int)(threadIdx.x % WARP);
    if (runs * Pixels::RUN + lane >= in.width) {
        return;
    }
#pragma unroll 1
    for (int y = (int)((blockIdx.x * COUNT_THREADS + threadIdx.x) / WARP); y < in.height;
         y += (int)gridDim.x * (COUNT_THREADS / WARP)) {
        const int x =
            lane < pixels_to_vector<Pixels::BYTES>(in.row(y)) ? lane : lane + runs * Pixels::RUN;
        one(gather<Pixels::WORDS>([&](int i) -> uint32_t {
                return i < Pixels::BYTES ? __ldg(in.row(y) + x * Pixels::BYTES + i) : 0;
            }),
            0);
    }
}

// Each thread starts at another vector of its bin, so that no banks conflict.
PIX_DEVICE void merge_bin(const uint4 *copies, unsigned bin, uint32_t *result) {
    uint32_t sum = 0;
#pragma unroll
    for (int v = 0; v < BIN_VECTORS; v++) {
        const uint4 four = copies[bin * BIN_VECTORS + (bin + v) % BIN_VECTORS];
        sum += four.x + four.y + four.z + four.w;
    }
    atomicAdd(result, sum);
}

static __global__ void __launch_bounds__(PIX_BINS) clear_bins(Image bins) {
    ((uint32_t *)bins[blockIdx.x].data)[threadIdx.x] = 0;
}

template <typename Pixels, bool LAST_USE>
static __global__ void __launch_bounds__(COUNT_THREADS, 1) count_levels(const CountJob job) {
    __shared__ uint4 copies[(PIX_BINS + 1) * BIN_VECTORS];
    const Image in = job.in[blockIdx.y];
    Walk<Pixels, LAST_USE> walk(in, job.runs, job.step);
    walk.load();
#pragma unroll
    for (int v = 0; v < PIX_BINS * BIN_VECTORS; v += COUNT_THREADS) {
        copies[v + threadIdx.x] = {};
    }
    __syncthreads();
    const auto one = [&](const Words<Pixels::WORDS> &run, int i) {
        const uint32_t offset = Pixels::offset(run, i, threadIdx.x % WARP * sizeof(uint32_t));
        atomicAdd((uint32_t *)((char *)copies + offset), 1U);
    };
    count_ends<Pixels>(in, job.runs, one);
#pragma unroll 1
    while (walk.has_more()) {
        walk.count(one);
        walk.load();
    }
    __syncthreads();
    if (threadIdx.x < PIX_BINS) {
        merge_bin(copies, threadIdx.x, (uint32_t *)job.bins[blockIdx.y].data + threadIdx.x);
    }
}

template <typename Pixels, bool LAST_USE> class CountAlgorithm : public Algorithm {
  public:
    explicit CountAlgorithm(const Task &task)
        : batch(task.batch),
          threads(std::max(task.card.multiprocessors / batch, 1) * COUNT_THREADS) {
        name = "a copy of the bins for each lane";
        block = {COUNT_THREADS, (size_t)(PIX_BINS + 1) * BIN_BYTES, COUNT_THREADS};
    }

    static Status load() {
        return load_kernels(clear_bins, count_levels<Pixels, LAST_USE>);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        const int runs =
            (in.width - (in.is_aligned() ? 0 : std::min(in.width, Pixels::RUN - 1))) / Pixels::RUN;
        const int period = VECTOR_BYTES / std::gcd(in.pitch, VECTOR_BYTES); // rows
        const int across = std::max(runs, 1);
        const int step = std::min(std::max(threads / across / period, 1) * period, in.height);
        const dim3 grid(ceil_div(across * step, COUNT_THREADS), batch);
        PIX_TRY(launch(clear_bins, {dim3(batch), PIX_BINS, run.stream}, out));
        return launch(count_levels<Pixels, LAST_USE>, {grid, COUNT_THREADS, run.stream},
                      CountJob{in, out, runs, step});
    }

  protected:
    int batch;

  private:
    int threads; // for each image
};

} // namespace pix
