// CUB's BlockScan in a kernel of one block. Its DeviceScan would spend a second launch on state
// that 256 bins do not need.
#include "kernels/launch.cuh"
#include "ref/histeq.h"

#include <cub/block/block_scan.cuh>

static __global__ void cdf_cub(const uint32_t *bins, uint32_t *ranks) {
    using Scan = cub::BlockScan<uint32_t, PB_BINS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage scratch;
    uint32_t rank = 0;
    Scan(scratch).InclusiveSum(bins[threadIdx.x], rank);
    ranks[threadIdx.x] = rank;
}

static const char *launch(const pb_job *job) {
    cdf_cub<<<1, PB_BINS, 0, job->stream>>>((const uint32_t *)job->in.data,
                                            (uint32_t *)job->out.data);
    return nullptr;
}

PB_VARIANT(.op = "cdf", .name = "cub", .idea = "cub::BlockScan", .role = PB_PEER, .launch = launch,
           .follows = PB_ANY_LAYOUT)
