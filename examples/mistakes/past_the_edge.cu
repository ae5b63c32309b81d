// WRONG ON PURPOSE: it means to repeat the edge pixels, and declares that, but it clamps x to the
// width and so reads one pixel past each row.
//   make test KERNEL=examples/mistakes/past_the_edge.cu
#include "kernels/launch.cuh"

static __global__ void blur(pb_image in, pb_image out, int radius) {
    const int x = pb_thread_x(), y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    for (int c = 0; c < in.channels; c++) {
        int sum = 0;
        for (int j = -radius; j <= radius; j++) {
            for (int i = -radius; i <= radius; i++) {
                const int column = min(max(x + i, 0), in.width); // The mistake: width - 1.
                const int row = min(max(y + j, 0), in.height - 1);
                sum += pb_row_u8(in, row)[column * in.channels + c];
            }
        }
        const int count = (2 * radius + 1) * (2 * radius + 1);
        pb_row_u8(out, y)[x * in.channels + c] = (uint8_t)(sum / count);
    }
}

static const char *launch(const pb_job *job) {
    blur<<<pb_grid(job), pb_block(job), 0, job->stream>>>(job->in, job->out, job->radius);
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "past_the_edge", .idea = "wrong: clamps x to the width",
           .takes_block = true, .launch = launch, .differs = {.border = true})
