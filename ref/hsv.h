/* RGB bytes to three float planes and back: hue in [0, 360), saturation and value in [0, 1]. Greys
 * have hue 0, and black has saturation 0. The round trip is exact. */
#ifndef PB_HSV_H
#define PB_HSV_H

#include "ref/op.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PB_HUE, PB_SATURATION, PB_VALUE, PB_HSV_PLANES };

/* The byte nearest to 255 * value, which is also the histogram bin of a value. */
PB_INLINE uint8_t pb_value_level(float value) {
    const float positive = value > 0 ? value : 0;
    return (uint8_t)(255 * (positive < 1 ? positive : 1) + 0.5F); // NOLINT(*-incorrect-roundings)
}

/* The largest of a pixel's 1 or 3 channels: 255 times its value. */
PB_INLINE uint8_t pb_pixel_level(const uint8_t *pixel, int channels) {
    uint8_t level = pixel[0];
    for (int c = 1; c < channels; c++) {
        level = pixel[c] > level ? pixel[c] : level;
    }
    return level;
}

/* The format of an image's planes of floats. */
pb_image pb_hsv_shape(pb_image image);

extern const pb_op pb_op_rgb2hsv, pb_op_hsv2rgb;

#ifdef __cplusplus
}
#endif
#endif
