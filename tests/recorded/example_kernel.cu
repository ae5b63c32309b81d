// A box blur of your own. Copy this file anywhere and change the kernel. Then:
//   make test KERNEL=my_blur.cu     is it right, also on awkward shapes?
//   make bench KERNEL=my_blur.cu    how far is it from the best?
#include "kernels/launch.cuh"

// Each pixel is the mean, rounded down, of those pixels of its window that lie inside the image.
static __global__ void my_blur(pb_image in, pb_image out, int radius) {
    const int x = pb_thread_x(), y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return; // The grid is rounded up. A kernel with a barrier may only leave after it.
    }
    const int left = max(x - radius, 0), right = min(x + radius, in.width - 1);
    const int top = max(y - radius, 0), bottom = min(y + radius, in.height - 1);
    const int count = (right - left + 1) * (bottom - top + 1);
    for (int c = 0; c < in.channels; c++) { // 1, 3 or 4, interleaved
        int sum = 0;
        for (int row = top; row <= bottom; row++) {
            for (int column = left; column <= right; column++) {
                sum += pb_row_u8(in, row)[column * in.channels + c]; // Rows are padded.
            }
        }
        pb_row_u8(out, y)[x * in.channels + c] = (uint8_t)(sum / count);
    }
}

// This is what is timed. It only enqueues, and only on job->stream.
static const char *launch(const pb_job *job) {
    my_blur<<<pb_grid(job), pb_block(job), 0, job->stream>>>(job->in, job->out, job->radius);
    return nullptr; // or a message, to fail the case
}

// kernels/variant.h describes the other fields, such as setup for scratch space.
PB_VARIANT(.op = "blur", .name = "mine", .idea = "clips the window once, before the loops",
           .takes_block = true, .launch = launch)
