// A window's sum is the sum of its rows' sums. One pass adds along the rows and a second adds those
// sums down the columns, so a pixel costs 2(2r+1) taps instead of (2r+1)^2. The price is a trip
// through memory for the row sums, which are 32 bits wide and undivided to keep the result exact.
#include "kernels/blur/window.cuh"
#include "kernels/common/scratch.cuh"

template <int CHANNELS>
static __global__ PB_ANY_BLOCK void blur_rows(pb_image in, pb_image sums, int radius) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    const uint8_t *first = pb_row_u8(in, y) + max(x - radius, 0) * CHANNELS;
    const int columns = pb_window_count(x, radius, in.width);
    unsigned sum[CHANNELS] = {};
    for (int i = 0; i < columns; i++) {
        for (int c = 0; c < CHANNELS; c++) {
            sum[c] += first[i * CHANNELS + c];
        }
    }
    for (int c = 0; c < CHANNELS; c++) {
        pb_row_u32(sums, y)[x * CHANNELS + c] = sum[c];
    }
}

template <int CHANNELS>
static __global__ PB_ANY_BLOCK void blur_columns(pb_image sums, pb_image out, int radius) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= out.width || y >= out.height) {
        return;
    }
    const int last = min(y + radius, out.height - 1);
    unsigned sum[CHANNELS] = {};
    for (int row = max(y - radius, 0); row <= last; row++) {
        for (int c = 0; c < CHANNELS; c++) {
            sum[c] += pb_row_u32(sums, row)[x * CHANNELS + c];
        }
    }
    store_mean(out, x, y, sum, radius);
}

static const char *setup(pb_job *job) {
    PB_CUDA(cudaMalloc(&job->state, pb_span_bytes(pb_between_passes(job, PB_U32))));
    return nullptr;
}

static const char *launch(const pb_job *job) {
    const pb_image sums = pb_between_passes(job, PB_U32);
    const auto rows = PB_FOR_CHANNELS(blur_rows, job->in);
    const auto columns = PB_FOR_CHANNELS(blur_columns, job->in);
    rows<<<pb_grid(job), pb_block(job), 0, job->stream>>>(job->in, sums, job->radius);
    columns<<<pb_grid(job), pb_block(job), 0, job->stream>>>(sums, job->out, job->radius);
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "separable",
           .idea = "a pass along the rows, then a pass down the columns", .role = PB_LADDER,
           .rung = 5, .takes_block = true, .setup = setup, .launch = launch,
           .teardown = pb_free_state, .follows = PB_ANY_LAYOUT)
