// NPP's general filter with border handling. It is a true convolution, so setup hands it the mask
// back to front. It can only repeat the edge pixels, and it does not clamp.
#include "kernels/common/npp.cuh"
#include "kernels/conv/window.cuh"

#include <algorithm>
#include <nppi_filtering_functions.h>

struct peer {
    NppStreamContext context;
    float *reversed_mask;
};

static const char *setup(pb_job *job) {
    peer *npp = new peer();
    job->state = npp;
    float reversed[PB_MAX_MASK_WEIGHTS];
    std::reverse_copy(job->host_mask, job->host_mask + pb_mask_weights(job->radius), reversed);
    PB_TRY(pb_npp_context(job, &npp->context));
    PB_CUDA(cudaMalloc(&npp->reversed_mask, mask_bytes(job)));
    return pb_upload(job, npp->reversed_mask, reversed, mask_bytes(job));
}

static const char *launch(const pb_job *job) {
    const peer *npp = (const peer *)job->state;
    const NppiSize size = pb_npp_size(job->in);
    const NppiSize window = {2 * job->radius + 1, 2 * job->radius + 1};
    const NppiPoint centre = {job->radius, job->radius};
    const auto filter_border = PB_NPP_FOR_CHANNELS(nppiFilterBorder_32f, job->in);
    PB_NPP(filter_border(pb_row_f32(job->in, 0), pb_npp_step(job->in), size, {0, 0},
                         pb_row_f32(job->out, 0), pb_npp_step(job->out), size, npp->reversed_mask,
                         window, centre, NPP_BORDER_REPLICATE, npp->context));
    return nullptr;
}

static const char *teardown(pb_job *job) {
    const peer *npp = (const peer *)job->state;
    const cudaError_t status = cudaFree(npp->reversed_mask);
    delete npp;
    PB_CUDA(status);
    return nullptr;
}

PB_VARIANT(.op = "conv", .name = "npp", .idea = "nppiFilterBorder", .role = PB_PEER,
           .refuses = pb_npp_refuses, .setup = setup, .launch = launch, .teardown = teardown,
           .differs = {.note = "repeats edge pixels; does not clamp",
                       .border = true,
                       .unclamped = true},
           .follows = PB_ANY_LAYOUT | PB_ANY_CLAMP | PB_ANY_LIKE, .own_border = PB_BORDER_REPLICATE)
