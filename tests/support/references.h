/* Runs an operation's reference, and holds its result to a definition. */
#ifndef PB_TEST_REFERENCES_H
#define PB_TEST_REFERENCES_H

#include "bench/plan/case.h"
#include "tests/support/images.h"
#include "tests/support/testing.h"

pb_image flat_image(int width, int height, int channels, int level);
/* Black, with one white pixel in the centre. */
pb_image impulse_image(int side, int channels);

/* The formats and the usual choices for an image, with no memory. */
pb_args args_for(const pb_op *op, pb_image image, int radius, bool opencv);
/* For an operation with one input. It takes over the image; free_args frees everything. */
pb_args run_reference(const pb_op *op, pb_image image, int radius, const float *mask);
pb_args run_chosen(const pb_op *op, pb_image image, int radius, const float *mask,
                   pb_choices choices);
void free_args(pb_args *args);

void assert_flat_is_unchanged(const pb_op *op, int side, int level, int radius);
/* Every sample of the result is within `error` of what `definition` gives for it. */
void assert_follows(const pb_args *args, double error,
                    double (*definition)(const pb_args *, int x, int y, int c));

#endif
