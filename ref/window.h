/* What the references with a window share: other types, planes, and the border `valid`. */
#ifndef PB_WINDOW_H
#define PB_WINDOW_H

#include "ref/op.h"

#define PB_FLOAT_TYPES "f32,f16,bf16"
#define PB_ALL_TYPES "u8,u16," PB_FLOAT_TYPES

/* For pb_op.formats. */
const char *pb_window_formats(pb_args *args);

/* Applies a reference that knows only interleaved images of one type, with a result of their size.
 */
bool pb_by_planes(const pb_args *args, pb_type type, bool (*reference)(const pb_args *args));

/* Such a reference for any type, in doubles, with these 2 * radius + 1 weights along each axis. */
bool pb_separable(const pb_args *args, const float *weights);

/* Adds `count` samples, each times `weight`. */
void pb_add_samples(double *sums, pb_type type, const void *samples, int count, double weight);

/* One level, or a float's precision at the input's largest sample. */
double pb_sample_tolerance(const pb_args *args);

#endif
