/* Where a problem's image and mask come from: the user's files, or else a seed. */
#ifndef PB_INPUT_H
#define PB_INPUT_H

#include "bench/data/files/files.h"
#include "bench/plan/case.h"

/* All zero: no files. The paths are borrowed. */
typedef struct {
    const char *image_path, *mask_path;
    pb_image image;
    pb_mask mask;
} pb_inputs;

/* Either path may be NULL. After a failure there is nothing to free. */
bool pb_inputs_read(const char *image_path, const char *mask_path, pb_inputs *inputs,
                    pb_error *error);
void pb_inputs_free(pb_inputs *inputs);

/* Draws the problem's pattern in interleaved bytes, or tiles the user's image and converts its
 * channels. */
void pb_draw_image(const pb_inputs *inputs, const pb_problem *problem, pb_image image);
/* What that conversion does, in words. */
const char *pb_conversion(int from_channels, int to_channels);

void pb_choose_mask(const pb_inputs *inputs, const pb_problem *problem, pb_mask *mask);

/* As the `input` and `mask` columns have them. */
const char *pb_image_name(const pb_inputs *inputs, const pb_problem *problem);
const char *pb_mask_name(const pb_inputs *inputs, const pb_problem *problem);

/* pattern.c */

/* `pattern` is one of PB_PATTERNS. */
void pb_draw_pattern(int pattern, pb_image image);

/* A wide window blurs uniform noise to a flat grey, on which a wrong radius or border, or even a
 * constant, would pass. So the noise for such a window has dark and bright cells of about `cell`
 * pixels a side, in which only the lower six bits are random. 0: it has none. */
void pb_draw_noise(pb_image image, int cell, unsigned seed);
/* The cell that suits a radius. */
int pb_noise_cell(int radius);

#endif
