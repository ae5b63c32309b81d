/* The cases of --range: `tuned` and its peers over all of an operation's radii. */
#ifndef PB_RANGE_H
#define PB_RANGE_H

#include "bench/plan/axes.h"

/* On both sides of each radius where the library changes kernel, and at both ends. */
void pb_plan_range(const pb_selection *named, pb_plan *plan);

#endif
