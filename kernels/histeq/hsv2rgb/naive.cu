// A thread for each pixel: a float loaded from each plane, and three byte stores.
#include "kernels/launch.cuh"
#include "ref/hsv.h"

static __global__ void hsv2rgb_naive(pb_image in, pb_image out) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    const float sixths = pb_row_f32(pb_plane(in, PB_HUE), y)[x] * (1.0F / 60);
    const float saturation = pb_row_f32(pb_plane(in, PB_SATURATION), y)[x];
    const float value = pb_row_f32(pb_plane(in, PB_VALUE), y)[x];
    // Each channel falls short of the value by a share that is a trapezium in the hue, the same at
    // 0 degrees as at 360. That takes the place of the usual switch over six sectors.
    for (int c = 0; c < 3; c++) {
        const float drop = c == 0 ? 2 - fabsf(sixths - 3) : fabsf(sixths - 2 * (float)c) - 1;
        const float channel = __saturatef(value * (1 - saturation * __saturatef(drop)));
        pb_row_u8(out, y)[3 * x + c] = (uint8_t)__float2uint_rn(255 * channel);
    }
}

static const char *launch(const pb_job *job) {
    hsv2rgb_naive<<<pb_grid(job), pb_block(job), 0, job->stream>>>(job->in, job->out);
    return nullptr;
}

PB_VARIANT(.op = "hsv2rgb", .name = "naive", .idea = "one thread a pixel", .role = PB_LADDER,
           .rung = 1, .takes_block = true, .launch = launch, .follows = PB_ALL_CHOICES)
