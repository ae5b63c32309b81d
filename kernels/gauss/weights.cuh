// The two ends of a Gaussian blur that its variants share: the weights, and rounding the result.
#pragma once

#include "kernels/common/scratch.cuh"
#include "ref/gauss.h"

#include <vector>

// The weights along one axis, in host memory. Under a range of sigmas, those of each image in turn.
static inline std::vector<float> gauss_weights(const pb_job *job) {
    const size_t taps = 2 * job->radius + 1;
    const int sets = job->choices.last_sigma > 0 ? job->in.batch : 1;
    std::vector<float> weights(taps * sets);
    for (int i = 0; i < sets; i++) {
        pb_gauss_weights_for(job->in.type, job->radius, pb_nth_choices(job->choices, i),
                             &weights[i * taps]);
    }
    return weights;
}

// For setup: puts the weights in global memory. cudaFree(*weights) takes it back.
static inline const char *upload_weights(const pb_job *job, void **weights) {
    const std::vector<float> host = gauss_weights(job);
    PB_CUDA(cudaMalloc(weights, host.size() * sizeof(float)));
    return pb_upload(job, *weights, host.data(), host.size() * sizeof(float));
}

// For setup: the same, in a __constant__ array.
template <typename Array>
static const char *upload_constant_weights(const pb_job *job, const Array &to) {
    const std::vector<float> host = gauss_weights(job);
    return pb_upload_constant(job, to, host.data(), host.size() * sizeof(float));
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
