/* The cases of a sweep, and the one case of --output or --showcase. */
#ifndef PB_SWEEP_H
#define PB_SWEEP_H

#include "bench/plan/axes.h"

void pb_plan_sweep(const pb_selection *named, const pb_request *request, pb_plan *plan);

#endif
