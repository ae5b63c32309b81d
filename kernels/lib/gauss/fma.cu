// The Gaussian for cards without tensor cores.
//
// One kernel filters down the columns and writes its result transposed, so running it twice does
// both axes. A thread makes 16 results from each sample that it loads.
#include "weights.cuh"

#include <stdlib.h>

namespace pix {

constexpr int TALL = 16;         // a thread's results
constexpr int TILE_SAMPLES = 96; // whole pixels of any channels
constexpr int TILE_ROWS = 4 * TALL;
constexpr int FMA_THREADS = TILE_SAMPLES * TILE_ROWS / TALL;
constexpr float BETWEEN_GAIN = 256; // samples between the passes are 256ths of a level

struct Pass {
    Image in, transposed;
    const float4 *weights; // TALL zeros, the window's, and zeros to the end of the last group
    int radius;
    pix_border border;
    float gain;
};

// Adds TALL rows from `first` on. Row j weighs weights[TALL + j - i] in result i.
template <typename In>
PIX_DEVICE void add_group(float (&sums)[TALL], Image in, int x, int first, pix_border border,
                          const float4 *weights) {
    float samples[TALL];
    if (first >= 0 && first + TALL <= in.height) {
#pragma unroll
        for (int j = 0; j < TALL; j++) {
            samples[j] = __ldg((const In *)in.row(first + j) + x);
        }
    } else {
#pragma unroll
        for (int j = 0; j < TALL; j++) {
            const int y = source_of(first + j, in.height, border);
            samples[j] = y != NO_SOURCE ? __ldg((const In *)in.row(y) + x) : 0;
        }
    }
#pragma unroll
    for (int w = 1; w < 2 * TALL; w++) {
        const float4 four = __ldg(weights + w / 4);
        const float weight = w % 4 == 0   ? four.x
                             : w % 4 == 1 ? four.y
                             : w % 4 == 2 ? four.z
                                          : four.w;
#pragma unroll
        for (int i = max(TALL - w, 0); i < min(2 * TALL - w, TALL); i++) {
            sums[i] = fmaf(samples[w - TALL + i], weight, sums[i]);
        }
    }
}

template <typename In, typename Out>
static __global__ void __launch_bounds__(FMA_THREADS, 2)
    filter_and_transpose(int first_block, const Pass pass, int channels) {
    __shared__ Out tile[TILE_SAMPLES * (TILE_ROWS + 4)]; // as it will lie in the transposed image
    const Image in = pass.in[blockIdx.z];
    const int column = (int)(threadIdx.x % TILE_SAMPLES);
    const int row = (int)(threadIdx.x / TILE_SAMPLES) * TALL;
    const int x = min((int)blockIdx.x * TILE_SAMPLES + column, in.width * channels - 1);
    const int top = (first_block + (int)blockIdx.y) * TILE_ROWS;
    float sums[TALL] = {};
#pragma unroll 1
    for (int done = 0; done < 2 * pass.radius + TALL && top + row < in.height; done += TALL) {
        add_group<In>(sums, in, x, top + row - pass.radius + done, pass.border,
                      pass.weights + done / 4);
    }
    const int pitch = (TILE_ROWS + 4) * channels;
#pragma unroll
    for (int i = 0; i < TALL; i++) {
        tile[column / channels * pitch + (row + i) * channels + column % channels] =
            (Out)__float2uint_rn(sums[i] * pass.gain);
    }
    __syncthreads();
    const int left = (int)blockIdx.x * (TILE_SAMPLES / channels);
    const int samples = min(TILE_ROWS, in.height - top) * channels;
    for (int pixel = (int)(threadIdx.x / WARP);
         pixel < min(TILE_SAMPLES / channels, in.width - left); pixel += FMA_THREADS / WARP) {
        Out *to = (Out *)pass.transposed[blockIdx.z].row(left + pixel) + top * channels;
        for (int i = (int)(threadIdx.x % WARP); i < samples; i += WARP) {
            to[i] = tile[pixel * pitch + i];
        }
    }
}

class TwoPassAlgorithm : public Algorithm {
  public:
    explicit TwoPassAlgorithm(const Task & /*task*/) {
        name = "two passes of multiply-adds";
        block = {FMA_THREADS, sizeof(uint16_t) * TILE_SAMPLES * (TILE_ROWS + 4), 2 * FMA_THREADS};
        last_resort = true;
    }

    static Status load() {
        return load_kernels(filter_and_transpose<uint8_t, uint16_t>,
                            filter_and_transpose<uint16_t, uint8_t>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        const std::vector<double> exact = gauss_weights(task);
        std::vector<float> padded(round_up(2 * task.radius, TALL) + 2 * TALL);
        for (int i = -task.radius; i <= task.radius; i++) {
            padded[TALL + task.radius + i] = (float)exact[abs(i)];
        }
        const float *weights = nullptr;
        PIX_TRY(tables.upload(&weights, padded.data(), padded.size()));
        const int row_bytes = task.height * task.channels * (int)sizeof(uint16_t);
        const Image between = {
            nullptr, (size_t)row_bytes * task.width, row_bytes, task.height, task.width, row_bytes};
        scratch_bytes = between.stride * task.batch;
        pass = {{}, between, (const float4 *)weights, task.radius, task.border, BETWEEN_GAIN};
        channels = task.channels;
        batch = task.batch;
        halo = 2.0 * task.radius / TILE_ROWS;
        return {};
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        const auto filter = [&](auto kernel, const Pass &now) {
            const dim3 grid(ceil_div(now.in.width * channels, TILE_SAMPLES),
                            ceil_div(now.in.height, TILE_ROWS), batch);
            return launch_tall(kernel, {grid, FMA_THREADS, run.stream}, now, channels);
        };
        Pass down = pass;
        down.in = in;
        down.transposed.data = run.scratch;
        PIX_TRY(filter(filter_and_transpose<uint8_t, uint16_t>, down));
        return filter(
            filter_and_transpose<uint16_t, uint8_t>,
            {down.transposed, out, pass.weights, pass.radius, pass.border, 1 / BETWEEN_GAIN});
    }

  private:
    Pass pass = {};
    int channels = 0, batch = 0;
};

void list_fma_gauss(const Task &task, Algorithms &algorithms) {
    add_algorithm<TwoPassAlgorithm>(task, algorithms);
}

} // namespace pix
