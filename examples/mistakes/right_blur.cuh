// A kernel that is right, for the mistakes that lie in how and when it is launched.
#pragma once

#include "window.cuh"

static __global__ void right_blur(pb_image in, pb_image out, int radius) {
    const int x = pb_thread_x(), y = pb_thread_y();
    if (x < in.width && y < in.height) {
        blur_pixel(in, out, x, y, radius);
    }
}

static inline void enqueue_blur(const pb_job *job, pb_image out, cudaStream_t stream) {
    right_blur<<<pb_grid(job), pb_block(job), 0, stream>>>(job->in, out, job->radius);
}

// For setup: job->state becomes a second output, which is `spare(job)`.
static inline const char *allocate_spare(pb_job *job) {
    PB_CUDA(cudaMalloc(&job->state, job->out.pitch * job->out.height));
    return nullptr;
}

static inline pb_image spare(const pb_job *job) {
    pb_image image = job->out;
    image.data = job->state;
    return image;
}

static inline const char *copy_spare_to_output(const pb_job *job) {
    PB_CUDA(cudaMemcpy2DAsync(job->out.data, job->out.pitch, job->state, job->out.pitch,
                              pb_row_bytes(job->out), job->out.height, cudaMemcpyDeviceToDevice,
                              job->stream));
    return nullptr;
}
