// Variants of `cdf` for tests/device/test_emulator.py: one that is right, and each other with one
// fault that a plain run on the processor would hide.
#include "kernels/launch.cuh"
#include "kernels/lib/core/ptx.cuh"
#include "ref/histeq.h"

enum Fault {
    NONE,
    FIRST_WRITES, // and no barrier follows
    LAST_WRITES,
    NO_WARP_BARRIER,
    NO_WAIT,
    WAIT_FOR_TOO_FEW,
    NOT_CLEARED,
    PAST_STATIC,
    PAST_DYNAMIC,
    PAST_GLOBAL,
    MISALIGNED,
    LANES_STAY_AWAY,
    NO_OPT_IN
};

constexpr int BYTES = PB_BINS * sizeof(uint32_t);
constexpr int VECTORS = BYTES / sizeof(uint4);

// The bins pass through shared memory three times before they are added up.
template <Fault FAULT> static __global__ void scan(const uint32_t *bins, uint32_t *ranks) {
    extern __shared__ uint4 fetched[];
    __shared__ uint32_t copied[PB_BINS], swapped[PB_BINS], zero;
    const unsigned me = threadIdx.x;
    if (me < VECTORS) {
        pix::copy_async(fetched + me, bins + 4 * me, sizeof(uint4));
    }
    pix::cp_async_commit_group();
    if (FAULT != NO_WAIT) {
        pix::cp_async_wait_group<FAULT == WAIT_FOR_TOO_FEW ? 1 : 0>();
    }
    if (FAULT != NOT_CLEARED) {
        zero = 0;
    }
    __syncthreads();
    if (me == (FAULT == LAST_WRITES ? PB_BINS - 1 : 0)) {
        for (int i = 0; i < PB_BINS; i++) {
            copied[i] = ((const uint32_t *)fetched)[i];
        }
    }
    if (FAULT != FIRST_WRITES && FAULT != LAST_WRITES) {
        __syncthreads();
    }
    swapped[me ^ 1] = copied[me ^ 1];
    if (FAULT != NO_WARP_BARRIER && (FAULT != LANES_STAY_AWAY || me % 2 == 0)) {
        __syncwarp();
    }
    uint32_t rank = zero + swapped[me];
    __syncthreads();
    for (unsigned i = 0; i < me; i++) {
        rank += copied[i];
    }
    ranks[me] = rank;
    // These reads change no result.
    const volatile uint32_t *stray = FAULT == PAST_STATIC    ? copied + me + 1
                                     : FAULT == PAST_DYNAMIC ? (uint32_t *)fetched + me + 1
                                     : FAULT == PAST_GLOBAL  ? bins + me + 1
                                     : FAULT == MISALIGNED   ? (uint32_t *)((char *)copied + me)
                                                             : copied;
    (void)*stray;
}

template <Fault FAULT> static const char *launch(const pb_job *job) {
    scan<FAULT><<<1, PB_BINS, FAULT == NO_OPT_IN ? 49 << 10 : BYTES, job->stream>>>(
        (const uint32_t *)job->in.data, (uint32_t *)job->out.data);
    return nullptr;
}

#define WITH(fault, its_name)                                                                      \
    PB_VARIANT_NAMED(its_name, .op = "cdf", .name = #its_name, .launch = launch<fault>)

WITH(NONE, none)
WITH(FIRST_WRITES, first_writes)
WITH(LAST_WRITES, last_writes)
WITH(NO_WARP_BARRIER, no_warp_barrier)
WITH(NO_WAIT, no_wait)
WITH(WAIT_FOR_TOO_FEW, wait_for_too_few)
WITH(NOT_CLEARED, not_cleared)
WITH(PAST_STATIC, past_static)
WITH(PAST_DYNAMIC, past_dynamic)
WITH(PAST_GLOBAL, past_global)
WITH(MISALIGNED, misaligned)
WITH(LANES_STAY_AWAY, lanes_stay_away)
WITH(NO_OPT_IN, no_opt_in)
