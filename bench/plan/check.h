/* The cases of --check: the shapes, radii and images on which kernels go wrong. */
#ifndef PB_CHECK_H
#define PB_CHECK_H

#include "bench/plan/axes.h"

/* Sides around the multiples of blocks, warps, vectors and the pitch, by rising area. */
pb_values pb_awkward_shapes(void);

void pb_plan_checks(const pb_selection *named, bool quick, pb_plan *plan);

#endif
