// A block's pixels in shared memory, with a halo of the radius on every side: packed rows of
// interleaved samples, like a small image.
#pragma once

#include "kernels/launch.cuh"
#include "ref/gauss.h"

static inline size_t pb_tile_bytes(const pb_job *job) {
    return pb_tile_pixels(job) * job->in.channels * pb_sample_bytes(job->in.type);
}

// For pb_variant.refuses.
static inline const char *pb_tile_refuses(const pb_job *job) {
    return pb_needs_shared(job, pb_tile_bytes(job));
}

static __device__ __forceinline__ int pb_tile_width(int radius) {
    return (int)blockDim.x + 2 * radius;
}

static __device__ __forceinline__ int pb_tile_height(int radius) {
    return (int)blockDim.y + 2 * radius;
}

// The pixel at a column and row of the tile. A thread's window starts at (threadIdx.x,
// threadIdx.y).
template <int CHANNELS, typename Sample>
static __device__ __forceinline__ Sample *pb_tile_at(Sample *tile, int column, int row,
                                                     int radius) {
    return tile + (row * pb_tile_width(radius) + column) * CHANNELS;
}

// Copies the image's pixel (x, y), which may lie outside it. BORDER is zero or replicate.
template <int CHANNELS, pb_border BORDER, typename Sample>
static __device__ __forceinline__ void pb_fetch_pixel(Sample *to, pb_image in, int x, int y) {
    if constexpr (BORDER == PB_BORDER_REPLICATE) {
        x = pb_nearest_inside(x, in.width);
        y = pb_nearest_inside(y, in.height);
    }
    const bool inside =
        BORDER == PB_BORDER_REPLICATE || (x >= 0 && x < in.width && y >= 0 && y < in.height);
    Sample pixel[CHANNELS] = {};
    if (inside) {
        for (int c = 0; c < CHANNELS; c++) {
            pixel[c] = ((const Sample *)pb_row_u8(in, y))[x * CHANNELS + c];
        }
    }
    for (int c = 0; c < CHANNELS; c++) {
        to[c] = pixel[c];
    }
}

// Fills the tile and waits until it is whole. Every thread of the block must call this, also one
// whose own pixel lies outside the image.
template <int CHANNELS, pb_border BORDER, typename Sample>
static __device__ __forceinline__ void pb_load_tile(Sample *tile, pb_image in, int radius) {
    const int left = (int)(blockIdx.x * blockDim.x) - radius;
    const int top = pb_block_y() * (int)blockDim.y - radius;
    // A step is a whole block, so these loops are short, and unrolling would only add a division.
#pragma unroll 1
    for (int row = threadIdx.y; row < pb_tile_height(radius); row += blockDim.y) {
#pragma unroll 1
        for (int column = threadIdx.x; column < pb_tile_width(radius); column += blockDim.x) {
            pb_fetch_pixel<CHANNELS, BORDER>(pb_tile_at<CHANNELS>(tile, column, row, radius), in,
                                             left + column, top + row);
        }
    }
    __syncthreads();
}
