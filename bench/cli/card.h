/* Choosing the GPU, and telling the user what stands between it and a true time. */
#ifndef PB_CARD_H
#define PB_CARD_H

#include "bench/device/device.h"

/* Returns the exit status, and has said why where that is not 0. */
int pb_card_open(int index, bool has_cpu_variant, pb_device *device);

/* The profiler that this process runs under, or NULL. */
const char *pb_profiler_name(void);

void pb_warn_of_disturbances(const pb_device *device, bool wants_energy);

#endif
