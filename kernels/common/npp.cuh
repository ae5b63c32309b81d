// What the NPP peers share: the stream context, status messages and the library's 32-bit limits.
#pragma once

#include "kernels/common/scratch.cuh"

#include <nppdefs.h>
#include <stdio.h>
#include <string.h>

// NULL for success and for NPP's warnings, which are positive. Valid until the next failure.
static inline const char *pb_npp_message(NppStatus status, const char *call) {
    if (status >= NPP_SUCCESS) {
        return nullptr;
    }
    static char message[160];
    (void)snprintf(message, sizeof message, "%.*s failed with NppStatus %d (see nppdefs.h)",
                   (int)strcspn(call, "("), call, status);
    return message;
}

// Returns a message from the calling function when an NPP call fails.
#define PB_NPP(call) PB_TRY(pb_npp_message(call, #call))

// The last argument of every NPP function. It asks the driver, so it belongs in setup.
static inline const char *pb_npp_context(const pb_job *job, NppStreamContext *context) {
    *context = {};
    context->hStream = job->stream;
    context->nMultiProcessorCount = job->card.multiprocessors;
    context->nCudaDevAttrComputeCapabilityMajor = job->card.compute_capability / 10;
    context->nCudaDevAttrComputeCapabilityMinor = job->card.compute_capability % 10;
    PB_CUDA(cudaGetDevice(&context->nCudaDeviceId));
    // Told of a blocking stream, NPP's small filters do the image's unaligned edges on streams of
    // their own, which do not wait for the input. Told this, they keep to the stream.
    context->nStreamFlags = cudaStreamNonBlocking;
    const int device = context->nCudaDeviceId;
    PB_CUDA(cudaDeviceGetAttribute(&context->nMaxThreadsPerMultiProcessor,
                                   cudaDevAttrMaxThreadsPerMultiProcessor, device));
    PB_CUDA(cudaDeviceGetAttribute(&context->nMaxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock,
                                   device));
    int shared_bytes = 0;
    PB_CUDA(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlock, device));
    context->nSharedMemPerBlock = (size_t)shared_bytes;
    return nullptr;
}

static inline NppiSize pb_npp_size(pb_image image) {
    return {image.width, image.height};
}

static inline int pb_npp_step(pb_image image) {
    return (int)image.pitch;
}

// For pb_variant.refuses. NPP does not fold its grids, and some of its blocks are one row high.
static inline const char *pb_npp_refuses(const pb_job *job) {
    if (pb_span_bytes(job->in) > INT32_MAX || pb_span_bytes(job->out) > INT32_MAX) {
        return "NPP's 32-bit steps and offsets cannot span an image of 2 GiB";
    }
    return job->in.height > PB_MAX_GRID_Y ? "NPP's grids may not reach beyond 65,535 rows"
                                          : nullptr;
}

// The instance of an NPP function for an image's 1, 3 or 4 channels.
#define PB_NPP_FOR_CHANNELS(stem, image)                                                           \
    ((image).channels == 1   ? stem##_C1R_Ctx                                                      \
     : (image).channels == 3 ? stem##_C3R_Ctx                                                      \
                             : stem##_C4R_Ctx)
