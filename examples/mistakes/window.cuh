// The part that the mistakes in this folder get right.
#pragma once

#include "kernels/launch.cuh"
#include "ref/blur.h"

// The sum of channel c over those pixels of the window that lie inside the image.
static __device__ int window_sum(pb_image in, int x, int y, int c, int radius) {
    int sum = 0;
    for (int row = max(y - radius, 0); row <= min(y + radius, in.height - 1); row++) {
        for (int column = max(x - radius, 0); column <= min(x + radius, in.width - 1); column++) {
            sum += pb_row_u8(in, row)[column * in.channels + c];
        }
    }
    return sum;
}

static __device__ inline void blur_pixel(pb_image in, pb_image out, int x, int y, int radius) {
    const int count = pb_window_count(x, radius, in.width) * pb_window_count(y, radius, in.height);
    for (int c = 0; c < in.channels; c++) {
        pb_row_u8(out, y)[x * in.channels + c] = (uint8_t)(window_sum(in, x, y, c, radius) / count);
    }
}
