// A thread for each pixel: three byte loads, three divisions and a float stored to each plane.
#include "kernels/launch.cuh"
#include "kernels/lib/histeq/colour.cuh"
#include "ref/hsv.h"

static __global__ void rgb2hsv_naive(pb_image in, pb_image out) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    const uint8_t *rgb = pb_row_u8(in, y) + 3 * x;
    const pix::Hsv pixel = pix::to_hsv<false>(rgb[0], rgb[1], rgb[2]);
    pb_row_f32(pb_plane(out, PB_HUE), y)[x] = pixel.hue;
    pb_row_f32(pb_plane(out, PB_SATURATION), y)[x] = pixel.saturation;
    pb_row_f32(pb_plane(out, PB_VALUE), y)[x] = pixel.value;
}

static const char *launch(const pb_job *job) {
    rgb2hsv_naive<<<pb_grid(job), pb_block(job), 0, job->stream>>>(job->in, job->out);
    return nullptr;
}

PB_VARIANT(.op = "rgb2hsv", .name = "naive", .idea = "one thread a pixel", .role = PB_LADDER,
           .rung = 1, .takes_block = true, .launch = launch, .follows = PB_ALL_CHOICES)
