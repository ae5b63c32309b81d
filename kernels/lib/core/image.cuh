// A batch of images in device memory, and what a window finds outside them.
#pragma once

#include "../pixbench.h"
#include "base.cuh"

namespace pix {

// Kernels touch the first row_bytes of each row, and nothing else.
struct Image {
    uint8_t *data;
    size_t stride; // bytes from one image of the batch to the next
    int pitch;     // and from one row to the next
    int width, height, row_bytes;

    __device__ uint8_t *row(int y) const {
        return data + (ptrdiff_t)y * pitch;
    }

    __device__ const uint8_t *end() const {
        return row(height - 1) + row_bytes;
    }

    __host__ __device__ Image operator[](unsigned index) const {
        return {data + index * stride, stride, pitch, width, height, row_bytes};
    }

    // Whether every row starts equally far from a vector, as in a crop of an aligned image.
    bool has_one_offset() const {
        return (stride | (unsigned)pitch) % VECTOR_BYTES == 0;
    }

    // Whether every row starts at a multiple of a power of two.
    __host__ __device__ bool is_aligned(unsigned bytes = VECTOR_BYTES) const {
        return (((uintptr_t)data | stride | (unsigned)pitch) & (bytes - 1)) == 0;
    }
};

constexpr __host__ __device__ bool is_zero_outside(pix_border border) {
    return border == PIX_BORDER_ZERO || border == PIX_BORDER_CLIP;
}

constexpr int NO_SOURCE = -1;

// The position in [0, extent) whose pixel stands at `at`, or NO_SOURCE for a zero.
static __host__ __device__ __forceinline__ int source_of(int at, int extent, pix_border border) {
    if ((unsigned)at < (unsigned)extent) {
        return at;
    }
    if (is_zero_outside(border)) {
        return NO_SOURCE;
    }
    if (border == PIX_BORDER_REPLICATE || extent == 1) {
        return at < 0 ? 0 : extent - 1;
    }
    const int repeated = border == PIX_BORDER_REFLECT ? 1 : 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    do {
        at = at < 0 ? -at - repeated : 2 * (extent - 1) + repeated - at;
    } while ((unsigned)at >= (unsigned)extent);
    return at;
}

// How many of the positions within `radius` of `at` lie in [0, extent). At least 1.
PIX_DEVICE int count_inside(int at, int radius, int extent) {
    return max(min(at + radius, extent - 1) - max(at - radius, 0) + 1, 1);
}

} // namespace pix
