// WRONG ON PURPOSE: the grey also goes back into the input. The grey of a grey is itself, so every
// result is right, but the caller's image is gone.
//   make test KERNEL=examples/mistakes/changed_input.cu
#include "kernels/launch.cuh"
#include "ref/gray.h"

static __global__ void gray(pb_image in, pb_image out) {
    const int x = pb_thread_x(), y = pb_thread_y();
    if (x < in.width && y < in.height) {
        uint8_t *rgb = pb_row_u8(in, y) + 3 * x;
        const uint8_t luma = pb_luma(rgb[0], rgb[1], rgb[2]);
        rgb[0] = rgb[1] = rgb[2] = luma; // The mistake.
        pb_row_u8(out, y)[x] = luma;
    }
}

static const char *launch(const pb_job *job) {
    gray<<<pb_grid(job), pb_block(job), 0, job->stream>>>(job->in, job->out);
    return nullptr;
}

PB_VARIANT(.op = "gray", .name = "changed_input", .idea = "wrong: overwrites its input",
           .takes_block = true, .launch = launch)
