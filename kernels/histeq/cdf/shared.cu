// One block scans the bins in shared memory in eight steps, each reaching twice as far back. Two
// buffers take turns, so that a step needs only one barrier.
#include "kernels/launch.cuh"
#include "ref/histeq.h"

static __global__ void cdf_shared(const uint32_t *bins, uint32_t *ranks) {
    __shared__ uint32_t sums[2][PB_BINS];
    const int bin = (int)threadIdx.x;
    uint32_t sum = bins[bin];
    for (int distance = 1, turn = 0; distance < PB_BINS; distance *= 2, turn ^= 1) {
        sums[turn][bin] = sum;
        __syncthreads();
        if (bin >= distance) {
            sum += sums[turn][bin - distance];
        }
    }
    ranks[bin] = sum;
}

static const char *launch(const pb_job *job) {
    cdf_shared<<<1, PB_BINS, 0, job->stream>>>((const uint32_t *)job->in.data,
                                               (uint32_t *)job->out.data);
    return nullptr;
}

PB_VARIANT(.op = "cdf", .name = "shared", .idea = "one block doubles its reach in shared memory",
           .role = PB_LADDER, .rung = 2, .launch = launch, .follows = PB_ANY_LAYOUT)
