/* Box blur: the mean of a window; usually of its pixels inside the image, and rounded down. */
#ifndef PB_BLUR_H
#define PB_BLUR_H

#include "ref/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A window's sum stays below 2^30. */
enum { PB_MAX_BLUR_RADIUS = 1000 };

/* How many of the positions within `radius` of `at` lie in [0, extent). */
PB_INLINE int pb_window_count(int at, int radius, int extent) {
    const int first = at > radius ? at - radius : 0;
    const int last = at + radius < extent ? at + radius : extent - 1;
    return last - first + 1;
}

extern const pb_op pb_op_blur;

#ifdef __cplusplus
}
#endif
#endif
