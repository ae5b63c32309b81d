// A thread for each pixel: three byte loads, three divisions and a float stored to each plane.
#include "kernels/launch.cuh"
#include "ref/hsv.h"

static __global__ void rgb2hsv_naive(pb_image in, pb_image out) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    const uint8_t *rgb = pb_row_u8(in, y) + 3 * x;
    const float red = rgb[0];
    const float green = rgb[1];
    const float blue = rgb[2];
    const float level = fmaxf(red, fmaxf(green, blue));
    const float chroma = level - fminf(red, fminf(green, blue));
    // The hue in sixths of a circle, times the chroma. The largest channel picks the formula.
    const float from_red = green - blue + (green < blue ? 6 * chroma : 0);
    const float from_others = level == green ? 2 * chroma + blue - red : 4 * chroma + red - green;
    const float sixths = level == red ? from_red : from_others;
    // A divisor of 0 comes only with a dividend of 0, and becomes 1.
    const float hue = 60 * sixths / fmaxf(chroma, 1);
    const float saturation = __saturatef(chroma / fmaxf(level, 1));
    const float value = level / 255;
    pb_row_f32(pb_plane(out, PB_HUE), y)[x] = hue;
    pb_row_f32(pb_plane(out, PB_SATURATION), y)[x] = saturation;
    pb_row_f32(pb_plane(out, PB_VALUE), y)[x] = value;
}

static const char *launch(const pb_job *job) {
    rgb2hsv_naive<<<pb_grid(job), pb_block(job), 0, job->stream>>>(job->in, job->out);
    return nullptr;
}

PB_VARIANT(.op = "rgb2hsv", .name = "naive", .idea = "one thread a pixel", .role = PB_LADDER,
           .rung = 1, .takes_block = true, .launch = launch, .follows = PB_ALL_CHOICES)
