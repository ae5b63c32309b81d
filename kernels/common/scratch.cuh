// What a variant keeps for itself on the device: images between its passes, and tables.
#pragma once

#include "kernels/launch.cuh"

// The pitch that the device gives an image of this shape, known before it has memory.
static inline size_t pb_aligned_pitch(pb_image image) {
    return (pb_row_bytes(image) + PB_PITCH_ALIGN - 1) / PB_PITCH_ALIGN * PB_PITCH_ALIGN;
}

// The bytes from an image's first row to the end of its last, padding included.
static inline size_t pb_span_bytes(pb_image image) {
    return (image.pitch > pb_aligned_pitch(image) ? image.pitch : pb_aligned_pitch(image)) *
           pb_row_count(image);
}

// Gives a shape device memory with aligned rows. cudaFree(image->data) takes it back.
static inline const char *pb_scratch_alloc(pb_image *image) {
    image->data = nullptr;
    image->pitch = pb_aligned_pitch(*image);
    PB_CUDA(cudaMalloc(&image->data, pb_span_bytes(*image)));
    return nullptr;
}

// For setup: copies host memory, which may be gone once this returns, to the device.
static inline const char *pb_upload(const pb_job *job, void *to, const void *from, size_t bytes) {
    PB_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, job->stream));
    PB_CUDA(cudaStreamSynchronize(job->stream));
    return nullptr;
}

// For setup: the same, into the start of a __constant__ array.
template <typename Array>
static const char *pb_upload_constant(const pb_job *job, const Array &to, const void *from,
                                      size_t bytes) {
    PB_CUDA(cudaMemcpyToSymbolAsync(to, from, bytes, 0, cudaMemcpyHostToDevice, job->stream));
    PB_CUDA(cudaStreamSynchronize(job->stream));
    return nullptr;
}

// The input's shape with wider samples, between two passes. Its memory is job->state.
static inline pb_image pb_between_passes(const pb_job *job, pb_type type) {
    pb_image image = pb_shape(type, job->in.width, job->in.height, job->in.channels);
    image.data = job->state;
    image.pitch = pb_aligned_pitch(image);
    return image;
}
