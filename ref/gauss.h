/* Gaussian blur, rounded to nearest; usually sigma is a third of the radius, and edges repeat. */
#ifndef PB_GAUSS_H
#define PB_GAUSS_H

#include "ref/op.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PB_MAX_GAUSS_RADIUS = 1000, PB_MAX_GAUSS_TAPS = 2 * PB_MAX_GAUSS_RADIUS + 1 };

/* The position in [0, extent) that is nearest to `at`. */
PB_INLINE int pb_nearest_inside(int at, int extent) {
    const int last = at < extent ? at : extent - 1;
    return last > 0 ? last : 0;
}

/* Writes the 2 * radius + 1 weights along one axis, under `sigma` and `like`. They sum to 1. */
void pb_gauss_weights_for(pb_type type, int radius, pb_choices choices, float *weights);

static inline void pb_gauss_weights(int radius, pb_choices choices, float *weights) {
    pb_gauss_weights_for(PB_U8, radius, choices, weights);
}

extern const pb_op pb_op_gauss;

#ifdef __cplusplus
}
#endif
#endif
