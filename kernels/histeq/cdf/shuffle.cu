// Each warp scans its 32 bins in registers, and only the warps' totals pass through shared memory:
// one barrier instead of eight.
#include "kernels/launch.cuh"
#include "kernels/lib/histeq/scan.cuh"
#include "ref/histeq.h"

static __global__ void cdf_shuffle(const uint32_t *bins, uint32_t *ranks) {
    ranks[threadIdx.x] = pix::scan_bins(bins[threadIdx.x]);
}

static const char *launch(const pb_job *job) {
    cdf_shuffle<<<1, PB_BINS, 0, job->stream>>>((const uint32_t *)job->in.data,
                                                (uint32_t *)job->out.data);
    return nullptr;
}

PB_VARIANT(.op = "cdf", .name = "shuffle", .idea = "warps scan by shuffles; one barrier",
           .role = PB_LADDER, .rung = 6, .launch = launch, .follows = PB_ANY_LAYOUT)
