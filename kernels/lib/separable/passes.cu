// A separable filter of any radius and type, without tensor cores.
//
// One kernel filters down the columns and writes its result transposed, so running it twice does
// both axes. A thread makes 16 results from each sample that it loads.
#include "window.cuh"

namespace pix {

constexpr int TALL = 16;         // a thread's results
constexpr int TILE_SAMPLES = 96; // whole pixels of any channels
constexpr int TILE_ROWS = 4 * TALL;
constexpr int FMA_THREADS = TILE_SAMPLES * TILE_ROWS / TALL;
constexpr float BETWEEN_GAIN = 256; // between the passes, bytes become 256ths of a level

struct Pass {
    Image in, transposed;
    Window window;
    int channels;
    float gain;
};

// Adds TALL rows from `first` on. Row j weighs weights[j - i] in result i, where j - i is from
// `least` to `most`. The others are left out, since a zero times a NaN would spread it.
template <typename In>
PIX_DEVICE void add_group(float (&sums)[TALL], Image in, int x, int first, pix_border border,
                          const float *weights, int least, int most) {
    float samples[TALL];
    if (first >= 0 && first + TALL <= in.height) {
#pragma unroll
        for (int j = 0; j < TALL; j++) {
            samples[j] = to_float(((const In *)in.row(first + j))[x]);
        }
    } else {
#pragma unroll
        for (int j = 0; j < TALL; j++) {
            const int y = source_of(first + j, in.height, border);
            samples[j] = y != NO_SOURCE ? to_float(((const In *)in.row(y))[x]) : 0;
        }
    }
    float parts[TALL] = {}; // so that the roundings of a long sum do not add up
#pragma unroll
    for (int tap = 1 - TALL; tap < TALL; tap++) {
        if (tap >= least && tap <= most) {
#pragma unroll
            for (int i = max(-tap, 0); i < min(TALL - tap, TALL); i++) {
                parts[i] = fmaf(samples[tap + i], weights[tap], parts[i]);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < TALL; i++) {
        sums[i] += parts[i];
    }
}

template <typename In, typename Out>
static __global__ void __launch_bounds__(FMA_THREADS, 2)
    filter_and_transpose(int first_block, const Pass pass) {
    __shared__ Out tile[TILE_SAMPLES * (TILE_ROWS + 4)]; // as it will lie in the transposed image
    extern __shared__ float window_weights[];
    const int channels = pass.channels;
    const int radius = pass.window.radius;
    const int height = pass.transposed.width;
    pass.window.weigh(blockIdx.z, window_weights + radius);
    __syncthreads();
    const Image in = pass.in[blockIdx.z];
    const int column = (int)(threadIdx.x % TILE_SAMPLES);
    const int row = (int)(threadIdx.x / TILE_SAMPLES) * TALL;
    const int x = min((int)blockIdx.x * TILE_SAMPLES + column, in.width * channels - 1);
    const int top = (first_block + (int)blockIdx.y) * TILE_ROWS;
    float sums[TALL] = {};
#pragma unroll 1
    for (int done = 0; done < 2 * radius + TALL && top + row < height; done += TALL) {
        add_group<In>(sums, in, x, top + row + pass.window.shift - radius + done,
                      pass.window.border, window_weights + done, -done, 2 * radius - done);
    }
    const int pitch = (TILE_ROWS + 4) * channels;
#pragma unroll
    for (int i = 0; i < TALL; i++) {
        tile[column / channels * pitch + (row + i) * channels + column % channels] =
            from_float<Out>(sums[i] * pass.gain * pass.window.gain(top + row + i, height));
    }
    __syncthreads();
    const int left = (int)blockIdx.x * (TILE_SAMPLES / channels);
    const int samples = min(TILE_ROWS, height - top) * channels;
    for (int pixel = (int)(threadIdx.x / WARP);
         pixel < min(TILE_SAMPLES / channels, in.width - left); pixel += FMA_THREADS / WARP) {
        Out *to = (Out *)pass.transposed[blockIdx.z].row(left + pixel) + top * channels;
        for (int i = (int)(threadIdx.x % WARP); i < samples; i += WARP) {
            to[i] = tile[pixel * pitch + i];
        }
    }
}

template <typename T> class TwoPassAlgorithm : public Algorithm {
    using Between = std::conditional_t<sizeof(T) == 1, uint16_t, float>;

  public:
    explicit TwoPassAlgorithm(const Task &task)
        : weight_bytes(sizeof(float) * (2 * task.radius + 1)), batch(task.batch) {
        name = "two passes of multiply-adds";
        block = {FMA_THREADS, sizeof(Between) * TILE_SAMPLES * (TILE_ROWS + 4) + weight_bytes,
                 2 * FMA_THREADS};
        last_resort = true;
    }

    static Status load() {
        return load_kernels(filter_and_transpose<T, Between>, filter_and_transpose<Between, T>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        const int height = pix_output_of(&task).height;
        const int row_bytes = height * task.channels * (int)sizeof(Between);
        const Image between = {
            nullptr, (size_t)row_bytes * task.width, row_bytes, height, task.width, row_bytes};
        scratch_bytes = between.stride * task.batch;
        pass = {{}, between, {}, task.channels, sizeof(T) == 1 ? BETWEEN_GAIN : 1};
        halo = 2.0 * task.radius / TILE_ROWS;
        return pass.window.prepare(task, tables);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        const auto filter = [&](auto kernel, const Pass &now) {
            const dim3 grid(ceil_div(now.in.width * now.channels, TILE_SAMPLES),
                            ceil_div(now.transposed.width, TILE_ROWS), batch);
            return launch_tall(kernel, {grid, FMA_THREADS, run.stream, weight_bytes}, now);
        };
        Pass down = pass;
        down.in = in;
        down.transposed.data = run.scratch;
        down.window.sigmas = (const float *)run.each;
        PIX_TRY(filter(filter_and_transpose<T, Between>, down));
        return filter(filter_and_transpose<Between, T>,
                      {down.transposed, out, down.window, down.channels, 1 / down.gain});
    }

  private:
    Pass pass = {};
    size_t weight_bytes;
    int batch;
};

void list_two_passes(const Task &task, Algorithms &algorithms) {
    with_type(task.type, [&](auto sample) {
        add_algorithm<TwoPassAlgorithm<decltype(sample)>>(task, algorithms);
    });
}

} // namespace pix
