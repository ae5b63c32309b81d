/* Synthetic images. They are the same on every machine. */
#ifndef PB_PATTERN_H
#define PB_PATTERN_H

#include "bench/plan/case.h"

/* `pattern` is one of PB_PATTERNS. */
void pb_draw_pattern(int pattern, pb_image image);

/* A wide window blurs uniform noise to a flat grey, on which a wrong radius or border, or even a
 * constant, would pass. So the noise for such a window has dark and bright cells of about `cell`
 * pixels a side, in which only the lower six bits are random. 0: it has none. */
void pb_draw_noise(pb_image image, int cell, unsigned seed);
/* The cell that suits a radius. */
int pb_noise_cell(int radius);

#endif
