/* Where a problem's image and mask come from: the user's files, or else a seed. */
#ifndef PB_INPUT_H
#define PB_INPUT_H

#include "bench/data/files/mask_file.h"
#include "bench/plan/case.h"

/* All zero: no files. The paths are borrowed. */
typedef struct {
    const char *image_path, *mask_path;
    pb_image image;
    bool deep; /* the file has more than 8 bits a sample */
    pb_mask mask;
} pb_inputs;

/* Either path may be NULL. After a failure there is nothing to free. */
bool pb_inputs_read(const char *image_path, const char *mask_path, pb_inputs *inputs,
                    pb_error *error);
void pb_inputs_free(pb_inputs *inputs);

/* Draws the problem's pattern, or tiles the user's image and converts its channels. */
void pb_draw_image(const pb_inputs *inputs, const pb_problem *problem, pb_image image);
/* What that conversion does, in words. */
const char *pb_conversion(int from_channels, int to_channels);

void pb_choose_mask(const pb_inputs *inputs, int radius, pb_mask *mask);

/* As the `input` and `mask` columns have them. */
const char *pb_image_name(const pb_inputs *inputs, const pb_problem *problem);
const char *pb_mask_name(const pb_inputs *inputs, const pb_problem *problem);

#endif
