// The two ends of a box blur that its variants share: adding up a window, and storing its mean.
#pragma once

#include "kernels/common/tile.cuh"
#include "ref/blur.h"

// Adds this thread's window to `sum`. Pixels outside the image are 0 in the tile, so no tap needs a
// bounds test.
template <int CHANNELS>
static __device__ __forceinline__ void add_window(unsigned (&sum)[CHANNELS], const uint8_t *tile,
                                                  int radius) {
    const uint8_t *row = pb_tile_at<CHANNELS>(tile, threadIdx.x, threadIdx.y, radius);
    for (int j = 0; j <= 2 * radius; j++) {
#pragma unroll 4
        for (int i = 0; i <= 2 * radius; i++) {
            for (int c = 0; c < CHANNELS; c++) {
                sum[c] += row[i * CHANNELS + c];
            }
        }
        row += pb_tile_width(radius) * CHANNELS;
    }
}

template <int CHANNELS>
static __device__ __forceinline__ void store_mean(pb_image out, int x, int y,
                                                  const unsigned (&sum)[CHANNELS], int radius) {
    const unsigned count =
        pb_window_count(x, radius, out.width) * pb_window_count(y, radius, out.height);
    for (int c = 0; c < CHANNELS; c++) {
        pb_row_u8(out, y)[x * CHANNELS + c] = (uint8_t)(sum[c] / count);
    }
}

// Writes this thread's pixel, if it has one, once the tile is whole.
template <int CHANNELS>
static __device__ __forceinline__ void blur_from_tile(pb_image out, const uint8_t *tile,
                                                      int radius) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x < out.width && y < out.height) {
        unsigned sum[CHANNELS] = {};
        add_window(sum, tile, radius);
        store_mean(out, x, y, sum, radius);
    }
}
