/* The whole card's power, and its energy for one frame, from frames back to back. */
#ifndef PB_ENERGY_H
#define PB_ENERGY_H

#include "bench/measure/timing.h"

typedef struct {
    /* Runs so many frames and waits for them. Returns NULL, or the cause. */
    const char *(*run)(void *context, int count);
    void *context;
    int most; /* frames in one call */
} pb_load;

/* Meters for at least `milliseconds`, if any, and sets `watts` and `joules` of a timing that has
 * its median. They stay 0 where the card has no counter, or one that stands still. */
const char *pb_measure_energy(const pb_load *load, int milliseconds, pb_timing *timing);

#endif
