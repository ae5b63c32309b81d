// Each warp scans its 32 bins in registers, and only the warps' totals pass through shared memory:
// one barrier instead of eight.
#include "kernels/launch.cuh"
#include "ref/histeq.h"

constexpr unsigned WARP = 32, WARPS = PB_BINS / WARP;

static __global__ void cdf_shuffle(const uint32_t *bins, uint32_t *ranks) {
    __shared__ uint32_t totals[WARPS];
    const unsigned lane = threadIdx.x % WARP;
    uint32_t rank = bins[threadIdx.x];
    // After each step a lane holds the sum of twice as many bins, which end with its own.
#pragma unroll
    for (unsigned distance = 1; distance < WARP; distance *= 2) {
        const uint32_t before = __shfl_up_sync(~0U, rank, distance);
        rank += lane >= distance ? before : 0;
    }
    if (lane == WARP - 1) {
        totals[threadIdx.x / WARP] = rank;
    }
    __syncthreads();
#pragma unroll
    for (unsigned warp = 0; warp < WARPS - 1; warp++) {
        rank += warp < threadIdx.x / WARP ? totals[warp] : 0;
    }
    ranks[threadIdx.x] = rank;
}

static const char *launch(const pb_job *job) {
    cdf_shuffle<<<1, PB_BINS, 0, job->stream>>>((const uint32_t *)job->in.data,
                                                (uint32_t *)job->out.data);
    return nullptr;
}

PB_VARIANT(.op = "cdf", .name = "shuffle", .idea = "warps scan by shuffles; one barrier",
           .role = PB_LADDER, .rung = 6, .launch = launch, .follows = PB_ANY_LAYOUT)
