// A thread for each pixel: a float loaded from each plane, and three byte stores.
#include "kernels/launch.cuh"
#include "kernels/lib/histeq/colour.cuh"
#include "ref/hsv.h"

static __global__ void hsv2rgb_naive(pb_image in, pb_image out) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    const pix::Hsv pixel = {pb_row_f32(pb_plane(in, PB_HUE), y)[x],
                            pb_row_f32(pb_plane(in, PB_SATURATION), y)[x],
                            pb_row_f32(pb_plane(in, PB_VALUE), y)[x]};
    for (int c = 0; c < 3; c++) {
        pb_row_u8(out, y)[3 * x + c] = (uint8_t)pix::to_channel(pixel, c);
    }
}

static const char *launch(const pb_job *job) {
    hsv2rgb_naive<<<pb_grid(job), pb_block(job), 0, job->stream>>>(job->in, job->out);
    return nullptr;
}

PB_VARIANT(.op = "hsv2rgb", .name = "naive", .idea = "one thread a pixel", .role = PB_LADDER,
           .rung = 1, .takes_block = true, .launch = launch, .follows = PB_ALL_CHOICES)
