// CUB's HistogramEven, which clears the bins in a launch of its own.
#include "kernels/launch.cuh"
#include "ref/histeq.h"

#include <cub/device/device_histogram.cuh>

static size_t scratch_bytes;

// Rows without padding go in as one sequence, which spares CUB a partial tile in each.
template <typename Sample, typename Level>
static cudaError_t count(const pb_job *job, void *scratch, Level low, Level high) {
    const pb_image in = job->in;
    const auto *samples = (const Sample *)in.data;
    auto *bins = (uint32_t *)job->out.data;
    const bool packed = in.pitch == pb_row_bytes(in);
    const int64_t width = packed ? (int64_t)in.width * in.height : in.width;
    const int64_t rows = packed ? 1 : in.height;
    return cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, samples, bins, PB_BINS + 1,
                                               low, high, width, rows,
                                               packed ? pb_image_bytes(in) : in.pitch, job->stream);
}

// Without scratch space, CUB only says how much it needs.
static const char *launch(const pb_job *job) {
    PB_CUDA(job->in.type == PB_U8 ? count<uint8_t>(job, job->state, 0, (int)PB_BINS)
                                  : count<float>(job, job->state, -0.5F / 255, 255.5F / 255));
    return nullptr;
}

static const char *setup(pb_job *job) {
    job->state = nullptr;
    PB_TRY(launch(job));
    PB_CUDA(cudaMalloc(&job->state, scratch_bytes));
    return nullptr;
}

PB_VARIANT(.op = "histogram", .name = "cub", .idea = "cub::DeviceHistogram::HistogramEven",
           .role = PB_PEER, .setup = setup, .launch = launch, .teardown = pb_free_state,
           .follows = PB_ANY_LAYOUT)
