/* The least time in which this card does a problem's compulsory work, measured like any case. */
#ifndef PB_FLOOR_H
#define PB_FLOOR_H

#include "bench/measure/measure.h"

enum { PB_KEPT_FLOORS = 64 };

/* The probes measured so far. Starts as {.quick = ...}. */
typedef struct {
    bool quick;
    size_t count;
    struct {
        pb_problem problem;
        bool warm;
        pb_floor floor;
    } kept[PB_KEPT_FLOORS];
} pb_floors;

/* That of a stream is the sum of its kernels'. A probe that has not been measured yet takes the
 * operands over. The floor is 0 where the probe does not fit in memory. False: a probe failed, and
 * `failure` is its result. */
bool pb_floor_of(pb_floors *floors, pb_operands *operands, const pb_case *item, pb_floor *floor,
                 pb_result *failure);

/* For when the card is ours again: floors from before will be measured anew. */
void pb_forget_contended_floors(pb_floors *floors);

#endif
