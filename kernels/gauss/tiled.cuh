// The body of `shared` and `constant`, which differ in nothing but where the weights live.
#pragma once

#include "kernels/common/tile.cuh"
#include "kernels/gauss/weights.cuh"

// Every thread of the block must call this.
template <int CHANNELS>
static __device__ __forceinline__ void blur_tile(pb_image in, pb_image out, const float *weights,
                                                 int radius) {
    extern __shared__ uint8_t tile[];
    pb_load_tile<CHANNELS, PB_BORDER_REPLICATE>(tile, in, radius);
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= out.width || y >= out.height) {
        return;
    }
    float sum[CHANNELS] = {};
    for (int j = 0; j <= 2 * radius; j++) {
        const uint8_t *row = pb_tile_at<CHANNELS>(tile, threadIdx.x, threadIdx.y + j, radius);
        float row_sum[CHANNELS] = {};
        for (int i = 0; i <= 2 * radius; i++) {
            for (int c = 0; c < CHANNELS; c++) {
                row_sum[c] += weights[i] * row[i * CHANNELS + c];
            }
        }
        for (int c = 0; c < CHANNELS; c++) {
            sum[c] += weights[j] * row_sum[c];
        }
    }
    store_pixel<uint8_t>(out, x, y, sum);
}
