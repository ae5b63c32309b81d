/* Convolution of floats with a square mask: not flipped; usually zero outside, and clamped. */
#ifndef PB_CONV_H
#define PB_CONV_H

#include "ref/op.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PB_CONV_CHANNELS = 3,
    PB_MAX_MASK_WEIGHTS = (2 * PB_MAX_MASK_RADIUS + 1) * (2 * PB_MAX_MASK_RADIUS + 1)
};

PB_INLINE int pb_mask_weights(int radius) {
    return (2 * radius + 1) * (2 * radius + 1);
}

/* Writes the (2 * radius + 1)^2 weights of the default mask, the same on every machine. From radius
 * 1 up it is asymmetric, not separable and partly negative, and on noise each clamp catches a few
 * percent of the results. */
void pb_seeded_mask(int radius, float *weights);

extern const pb_op pb_op_conv;

#ifdef __cplusplus
}
#endif
#endif
