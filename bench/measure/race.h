/* A variant may offer several ways to do its job, as a library offers several functions. */
#ifndef PB_RACE_H
#define PB_RACE_H

#include "bench/device/device.h"

/* For a job that is set up. NULL: the variant names no such way. */
const char *pb_way_name(const pb_variant *variant, const pb_job *job, int way);

/* For a job that is set up. At least 1. */
int pb_count_ways(const pb_variant *variant, const pb_job *job);

/* Times the ways with the sampler of the case, and finds the fastest. Returns NULL, or the cause.
 */
const char *pb_race(const pb_variant *variant, pb_job job, bool cold, int *fastest);

#endif
