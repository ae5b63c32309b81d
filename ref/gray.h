/* Grayscale: a weighted sum of RGB; usually the BT.601 luma, rounded down. */
#ifndef PB_GRAY_H
#define PB_GRAY_H

#include "ref/op.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PB_LUMA_RED = 299, PB_LUMA_GREEN = 587, PB_LUMA_BLUE = 114, PB_LUMA_TOTAL = 1000 };

PB_INLINE uint8_t pb_luma(unsigned red, unsigned green, unsigned blue) {
    return (uint8_t)((PB_LUMA_RED * red + PB_LUMA_GREEN * green + PB_LUMA_BLUE * blue) /
                     PB_LUMA_TOTAL);
}

PB_INLINE bool pb_is_usual_luma(pb_choices choices) {
    return !choices.weights && choices.rounding != PB_ROUND_NEAREST;
}

/* A channel's weight under `weights`, in PB_WEIGHT_PARTS. */
PB_INLINE unsigned pb_luma_parts(pb_choices choices, int channel) {
    const unsigned usual = channel == 0 ? PB_LUMA_RED : channel == 1 ? PB_LUMA_GREEN : PB_LUMA_BLUE;
    return choices.weights ? pb_weight(choices.weights, channel)
                           : usual * (PB_WEIGHT_PARTS / (int)PB_LUMA_TOTAL);
}

/* The luma under those and a settled `rounding`. */
PB_INLINE uint8_t pb_chosen_luma(const uint8_t *rgb, pb_choices choices) {
    unsigned sum = choices.rounding == PB_ROUND_NEAREST ? PB_WEIGHT_PARTS / 2 : 0;
    for (int c = 0; c < 3; c++) {
        sum += rgb[c] * pb_luma_parts(choices, c);
    }
    return (uint8_t)(sum / PB_WEIGHT_PARTS < 255 ? sum / PB_WEIGHT_PARTS : 255);
}

extern const pb_op pb_op_gray;

#ifdef __cplusplus
}
#endif
#endif
