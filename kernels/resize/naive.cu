// The textbook resize: a thread for each pixel of the result weighs its whole window, straight from
// global memory. In a reduction the windows of neighbours lie far apart, so a warp's loads do too.
#include "kernels/resize/windows.cuh"

template <typename T>
static __global__ __launch_bounds__(1024, 1) void resize_naive(pb_image in, pb_image out,
                                                               Windows across, Windows down) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= out.width || y >= out.height) {
        return;
    }
    const pb_span columns = across.windows[x];
    const pb_span rows = down.windows[y];
    for (int c = 0; c < in.channels; c++) {
        float sum = 0;
        for (int j = 0; j < rows.count; j++) {
            float row_sum = 0;
            for (int i = 0; i < columns.count; i++) {
                row_sum += across.weight(x, i) *
                           (float)pb_sample_at<T>(in, columns.first + i, rows.first + j, c);
            }
            sum += down.weight(y, j) * row_sum;
        }
        pb_sample_at<T>(out, x, y, c) = pb_narrow<T>(sum);
    }
}

static const char *launch(const pb_job *job) {
    pb_with_type(job->in.type, [&](auto sample) {
        pb_for_each_image(job, [&](pb_image in, pb_image out) {
            const auto kernel = resize_naive<decltype(sample)>;
            kernel<<<pb_grid_over(job, out), pb_block(job), 0, job->stream>>>(
                in, out, state_of(job).across, state_of(job).down);
        });
    });
    return nullptr;
}

PB_VARIANT(.op = "resize", .name = "naive",
           .idea = "one thread a pixel, the whole window read from global memory",
           .role = PB_LADDER, .rung = 1, .takes_block = true, .refuses = only_resizes,
           .setup = setup_windows, .launch = launch, .teardown = free_windows,
           .follows = RESIZE_CHOICES | PB_ANY_TYPE | PB_ANY_ORDER)
