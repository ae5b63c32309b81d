// The two ends of a Gaussian blur that its variants share: the weights, and rounding the result.
#pragma once

#include "kernels/common/scratch.cuh"
#include "ref/gauss.h"

// The weights along one axis, in host memory.
struct gauss_weights {
    float at[PB_MAX_GAUSS_TAPS] = {};

    explicit gauss_weights(int radius) {
        pb_gauss_weights(radius, at);
    }
};

// For setup: puts the weights in global memory. cudaFree(*weights) takes it back.
static inline const char *upload_weights(const pb_job *job, void **weights) {
    const gauss_weights host(job->radius);
    PB_CUDA(cudaMalloc(weights, sizeof host.at));
    return pb_upload(job, *weights, host.at, sizeof host.at);
}

// Stores a pixel: as it is in an image of floats, rounded to nearest in an image of bytes.
template <typename Sample, int CHANNELS>
static __device__ __forceinline__ void store_pixel(pb_image out, int x, int y,
                                                   const float (&sum)[CHANNELS]) {
    Sample *pixel = (Sample *)pb_row_u8(out, y) + x * CHANNELS;
    for (int c = 0; c < CHANNELS; c++) {
        pixel[c] = sizeof(Sample) == 1 ? (Sample)__float2uint_rn(sum[c]) : (Sample)sum[c];
    }
}
