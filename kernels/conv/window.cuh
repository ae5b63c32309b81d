// What the conv variants share. The three tiled variants run this one body, so that they differ in
// nothing but where the mask lives.
//
// Each row of the mask is summed by itself. In one long sum, a thousand like terms would round the
// same way often enough to exceed the tolerance.
#pragma once

#include "kernels/common/tile.cuh"
#include "ref/conv.h"

static inline size_t mask_bytes(const pb_job *job) {
    return sizeof(float) * pb_mask_weights(job->radius);
}

static inline const char *tile_refuses(const pb_job *job) {
    return job->in.channels != PB_CONV_CHANNELS ? "it is written for 3 channels"
                                                : pb_tile_refuses(job);
}

// Every thread of the block must call this.
static __device__ __forceinline__ void convolve_tile(pb_image in, pb_image out, const float *mask,
                                                     int radius) {
    extern __shared__ float tile[];
    pb_load_tile<PB_CONV_CHANNELS, PB_BORDER_ZERO>(tile, in, radius);
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= out.width || y >= out.height) {
        return;
    }
    const int side = 2 * radius + 1;
    float sum[PB_CONV_CHANNELS] = {};
    for (int j = 0; j < side; j++) {
        const float *row = pb_tile_at<PB_CONV_CHANNELS>(tile, threadIdx.x, threadIdx.y + j, radius);
        float row_sum[PB_CONV_CHANNELS] = {};
        for (int i = 0; i < side; i++) {
            for (int c = 0; c < PB_CONV_CHANNELS; c++) {
                row_sum[c] += row[i * PB_CONV_CHANNELS + c] * mask[j * side + i];
            }
        }
        for (int c = 0; c < PB_CONV_CHANNELS; c++) {
            sum[c] += row_sum[c];
        }
    }
    for (int c = 0; c < PB_CONV_CHANNELS; c++) {
        pb_row_f32(out, y)[x * PB_CONV_CHANNELS + c] = __saturatef(sum[c]);
    }
}
