// The inclusive scan of the bins by shuffles, for a block with a thread for each.
#pragma once

#include "../arguments.h"
#include "../core/ptx.cuh"

namespace pix {

// From the count of the thread's bin to its rank. Every thread of the block calls this, once.
PIX_DEVICE uint32_t scan_bins(uint32_t count) {
    constexpr unsigned WARPS = PIX_BINS / WARP;
    __shared__ uint32_t totals[WARPS];
    uint32_t rank = warp_scan(count);
    if (threadIdx.x % WARP == WARP - 1) {
        totals[threadIdx.x / WARP] = rank;
    }
    __syncthreads();
#pragma unroll
    for (unsigned warp = 0; warp < WARPS - 1; warp++) {
        rank += warp < threadIdx.x / WARP ? totals[warp] : 0;
    }
    return rank;
}

} // namespace pix
