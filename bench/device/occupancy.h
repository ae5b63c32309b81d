/* Which of an SM's resources runs out first for a kernel. */
#ifndef PB_OCCUPANCY_H
#define PB_OCCUPANCY_H

#include "bench/device/device.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    int threads, blocks, registers, shared_bytes;
    int reserved_bytes; /* of shared memory, for each block */
} pb_sm;

static inline int pb_round_up(int value, int unit) {
    return (value + unit - 1) / unit * unit;
}

/* From the runtime's count of blocks, and the registers and shared memory of one. A resource limits
 * them if it has no room for one more. Each of an SM's four schedulers has a quarter of the
 * registers, which a warp gets 256 at a time. Shared memory comes in 128 bytes. */
static inline void pb_explain_occupancy(const pb_sm *sm, int threads, pb_launch_facts *facts) {
    enum { WARP = 32, SCHEDULERS = 4, REGISTER_UNIT = 256, SHARED_UNIT = 128 };
    const int warps = pb_round_up(threads, WARP) / WARP;
    const int more = facts->blocks + 1;
    const int warp_registers = pb_round_up(facts->registers * WARP, REGISTER_UNIT);
    const int shared = pb_round_up((int)facts->shared_bytes + sm->reserved_bytes, SHARED_UNIT);
    char all[sizeof facts->limit] = {0};
    snprintf(all, sizeof all, "%s%s%s%s", more * warps * WARP > sm->threads ? "+warps" : "",
             pb_round_up(more * warps, SCHEDULERS) * warp_registers > sm->registers ? "+registers"
                                                                                    : "",
             more * shared > sm->shared_bytes ? "+shared" : "", more > sm->blocks ? "+blocks" : "");
    memcpy(facts->limit, all + 1, sizeof all - 1);
    facts->warps = facts->blocks * warps;
    facts->occupancy = (double)facts->warps * WARP / sm->threads;
}

#endif
