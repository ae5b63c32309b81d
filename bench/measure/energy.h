/* The whole card's energy for one frame, from launches back to back for some seconds. */
#ifndef PB_ENERGY_H
#define PB_ENERGY_H

#include "bench/device/device.h"

/* `each_us` is about how long a launch takes. `joules` is 0 where the card has no counter, or one
 * that stands still. Returns NULL, or the cause of a failed launch. */
const char *pb_measure_energy(const pb_variant *variant, const pb_job *job, double each_us,
                              double *joules);

#endif
