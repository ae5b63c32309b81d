// Both passes in one kernel. A block filters a few rows of its strip down into shared memory, a
// word of four bytes for each load, and then across. The floats between the passes, which in a
// reduction by 4 are as many bytes as the input, no longer go to global memory and back.
#include "kernels/resize/windows.cuh"

constexpr int STRIP = 64, ROWS = 4, THREADS = 256;

// The floats that a row of a strip's input takes, with room to start at a whole word.
static size_t line_floats(const pb_job *job) {
    constexpr int LOBES = 6; // of the widest filter
    const double scale = (double)job->in.width / job->out.width;
    const double pixels = fmin(STRIP * scale + LOBES * fmax(scale, 1) + 2, job->in.width);
    return ((size_t)pixels * job->in.channels + 7) / 4 * 4;
}

static __global__ void __launch_bounds__(THREADS)
    resize_shared(pb_image in, pb_image out, Windows across, Windows down, int pitch) {
    extern __shared__ float4 lines[];
    const int channels = in.channels;
    const int left = (int)blockIdx.x * STRIP;
    const int top = pb_block_y() * ROWS;
    const int pixels = min(STRIP, out.width - left);
    const int rows = min(ROWS, out.height - top);
    const pb_span last = across.windows[left + pixels - 1];
    const int first_word = across.windows[left].first * channels / 4;
    const int words = pb_ceil_div((last.first + last.count) * channels, 4) - first_word;
    for (int i = (int)threadIdx.x; i < rows * words; i += THREADS) {
        const int y = top + i / words;
        const pb_span window = down.windows[y];
        float4 sum = {};
        for (int j = 0; j < window.count; j++) {
            const uchar4 bytes =
                ((const uchar4 *)pb_row_u8(in, window.first + j))[first_word + i % words];
            const float weight = down.weight(y, j);
            sum = {sum.x + weight * (float)bytes.x, sum.y + weight * (float)bytes.y,
                   sum.z + weight * (float)bytes.z, sum.w + weight * (float)bytes.w};
        }
        lines[i / words * (pitch / 4) + i % words] = sum;
    }
    __syncthreads();
    for (int i = (int)threadIdx.x; i < rows * pixels * channels; i += THREADS) {
        const int row = i / (pixels * channels);
        const int sample = left * channels + i % (pixels * channels);
        const int x = sample / channels;
        const pb_span window = across.windows[x];
        const int first =
            row * pitch + window.first * channels + sample % channels - 4 * first_word;
        float sum = 0;
        for (int tap = 0; tap < window.count; tap++) {
            sum += across.weight(x, tap) * ((const float *)lines)[first + tap * channels];
        }
        pb_row_u8(out, top + row)[sample] = pb_narrow<uint8_t>(sum);
    }
}

static size_t shared_bytes(const pb_job *job) {
    return ROWS * line_floats(job) * sizeof(float);
}

static const char *refuses(const pb_job *job) {
    PB_TRY(only_resizes(job));
    return pb_needs_shared(job, shared_bytes(job));
}

static const char *setup(pb_job *job) {
    PB_TRY(setup_windows(job));
    return pb_allow_shared(resize_shared, shared_bytes(job));
}

static const char *launch(const pb_job *job) {
    const dim3 grid =
        pb_folded_grid(pb_ceil_div(job->out.width, STRIP), pb_ceil_div(job->out.height, ROWS));
    pb_for_each_image(job, [&](pb_image in, pb_image out) {
        resize_shared<<<grid, THREADS, shared_bytes(job), job->stream>>>(
            in, out, state_of(job).across, state_of(job).down, (int)line_floats(job));
    });
    return nullptr;
}

PB_VARIANT(.op = "resize", .name = "shared",
           .idea = "both passes in one kernel, with the floats between them in shared memory",
           .role = PB_LADDER, .rung = 3, .refuses = refuses, .setup = setup, .launch = launch,
           .teardown = free_windows, .follows = RESIZE_CHOICES & ~PB_ANY_LAYOUT)
