/* Synthetic images. Each depends on nothing but its size and channels. */
#ifndef PB_PATTERN_H
#define PB_PATTERN_H

#include "bench/plan/case.h"

/* `pattern` is one of PB_PATTERNS. */
void pb_draw_pattern(int pattern, pb_image image);

#endif
