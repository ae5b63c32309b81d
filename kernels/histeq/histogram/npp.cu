// NPP has even bins only for bytes. For floats it takes a list of bin edges, or the floats are
// first scaled to bytes.
#include "kernels/common/npp.cuh"
#include "ref/histeq.h"

#include <algorithm>
#include <nppi_data_exchange_and_initialization.h>
#include <nppi_statistics_functions.h>

constexpr int EDGES = PB_BINS + 1;
enum { EVEN, RANGE };

// job->state holds the edges, and from this offset on NPP's scratch space.
constexpr size_t SCRATCH_OFFSET = 2048;

static pb_image levels;
static NppStreamContext context;

// The type of a scratch size is int or size_t, by NPP's version. Raises *bytes to it.
template <typename Size>
static const char *ask_size(NppStatus (*query)(NppiSize, int, Size *, NppStreamContext),
                            pb_image in, size_t *bytes) {
    Size size = 0;
    PB_NPP(query(pb_npp_size(in), EDGES, &size, context));
    *bytes = std::max(*bytes, (size_t)size);
    return nullptr;
}

static const char *setup(pb_job *job) {
    job->state = nullptr;
    levels = pb_shape(PB_U8, job->in.width, job->in.height, 1);
    PB_TRY(pb_npp_context(job, &context));
    size_t bytes = 0;
    PB_TRY(ask_size(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx, job->in, &bytes));
    if (job->in.type == PB_F32) {
        PB_TRY(ask_size(nppiHistogramRangeGetBufferSize_32f_C1R_Ctx, job->in, &bytes));
        PB_TRY(pb_scratch_alloc(&levels));
    }
    PB_CUDA(cudaMalloc(&job->state, SCRATCH_OFFSET + bytes));
    float edges[EDGES];
    for (int i = 0; i < EDGES; i++) {
        edges[i] = ((float)i - 0.5F) / 255;
    }
    return pb_upload(job, job->state, edges, sizeof edges);
}

static const char *launch(const pb_job *job) {
    pb_image in = job->in;
    auto *bins = (Npp32s *)job->out.data;
    Npp8u *scratch = (Npp8u *)job->state + SCRATCH_OFFSET;
    if (job->way == RANGE) {
        PB_NPP(nppiHistogramRange_32f_C1R_Ctx((const Npp32f *)in.data, pb_npp_step(in),
                                              pb_npp_size(in), bins, (const Npp32f *)job->state,
                                              EDGES, scratch, context));
        return nullptr;
    }
    if (in.type == PB_F32) { // It rounds down, so the range starts half a level early.
        PB_NPP(nppiScale_32f8u_C1R_Ctx((const Npp32f *)in.data, pb_npp_step(in),
                                       (Npp8u *)levels.data, pb_npp_step(levels), pb_npp_size(in),
                                       -0.5F / 255, 254.5F / 255, context));
        in = levels;
    }
    PB_NPP(nppiHistogramEven_8u_C1R_Ctx((const Npp8u *)in.data, pb_npp_step(in), pb_npp_size(in),
                                        bins, EDGES, 0, PB_BINS, scratch, context));
    return nullptr;
}

static const char *way_name(const pb_job *job, int way) {
    if (job->in.type == PB_U8) {
        return way == EVEN ? "HistogramEven" : nullptr;
    }
    return way == EVEN ? "Scale, HistogramEven" : way == RANGE ? "HistogramRange" : nullptr;
}

static const char *teardown(pb_job *job) {
    const cudaError_t status = cudaFree(levels.data);
    PB_TRY(pb_free_state(job));
    PB_CUDA(status);
    return nullptr;
}

PB_VARIANT(.op = "histogram", .name = "npp",
           .idea = "nppiHistogramEven; for floats, the faster of that on scaled bytes and Range",
           .role = PB_PEER, .refuses = pb_npp_refuses, .setup = setup, .launch = launch,
           .teardown = teardown, .way_name = way_name, .follows = PB_ANY_LAYOUT)
