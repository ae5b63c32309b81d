/* The sweep of --library: what other layouts, borders and batches cost the tuned kernels. */
#ifndef PB_PLAN_LIBRARY_H
#define PB_PLAN_LIBRARY_H

#include "bench/plan/axes.h"

void pb_plan_library(const pb_selection *named, pb_plan *plan);

#endif
