// Copies across PCIe. The copy engine reaches pinned memory directly, while pageable memory goes
// through the driver's staging buffers.
#include "kernels/launch.cuh"

#include <stdlib.h>

template <bool PINNED> static const char *allocate(pb_job *job) {
    if (PINNED) {
        PB_CUDA(cudaMallocHost(&job->state, pb_image_bytes(job->in)));
    } else {
        job->state = calloc(1, pb_image_bytes(job->in));
    }
    return job->state != nullptr ? nullptr : cudaGetErrorString(cudaErrorMemoryAllocation);
}

template <bool PINNED> static const char *release(pb_job *job) {
    if (PINNED) {
        PB_CUDA(cudaFreeHost(job->state));
    } else {
        free(job->state);
    }
    return nullptr;
}

static const char *to_host(const pb_job *job) {
    PB_CUDA(cudaMemcpyAsync(job->state, job->in.data, pb_image_bytes(job->in),
                            cudaMemcpyDeviceToHost, job->stream));
    return nullptr;
}

static const char *to_card(const pb_job *job) {
    PB_CUDA(cudaMemcpyAsync(job->out.data, job->state, pb_image_bytes(job->in),
                            cudaMemcpyHostToDevice, job->stream));
    return nullptr;
}

template <bool PINNED> static const char *prepare_upload(pb_job *job) {
    PB_TRY(allocate<PINNED>(job));
    return to_host(job);
}

PB_VARIANT_NAMED(upload_pageable, .op = "upload", .name = "pageable", .idea = "from malloc",
                 .role = PB_PROBE, .setup = prepare_upload<false>, .launch = to_card,
                 .teardown = release<false>)
PB_VARIANT_NAMED(upload_pinned, .op = "upload", .name = "pinned", .idea = "from cudaMallocHost",
                 .role = PB_PROBE, .setup = prepare_upload<true>, .launch = to_card,
                 .teardown = release<true>)
PB_VARIANT_NAMED(download_pageable, .op = "download", .name = "pageable", .idea = "to malloc",
                 .role = PB_PROBE, .setup = allocate<false>, .launch = to_host,
                 .teardown = release<false>, .collect = to_card)
PB_VARIANT_NAMED(download_pinned, .op = "download", .name = "pinned", .idea = "to cudaMallocHost",
                 .role = PB_PROBE, .setup = allocate<true>, .launch = to_host,
                 .teardown = release<true>, .collect = to_card)
