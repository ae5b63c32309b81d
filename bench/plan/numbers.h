/* The choices that are numbers, as values of an axis. A value of zero has an empty label. */
#ifndef PB_NUMBERS_H
#define PB_NUMBERS_H

#include "bench/plan/values.h"

/* A positive number, as the bytes of a double. */
bool pb_parse_real(const char *item, pb_extent *value, pb_error *error);
pb_label pb_label_real(pb_extent value);
double pb_real_of(pb_extent value);

/* R,G,B, as the bytes of pb_choices.weights. */
bool pb_parse_weights(const char *text, pb_extent *value, pb_error *error);
pb_label pb_label_weights(pb_extent value);

bool pb_parse_batch(const char *item, pb_extent *value, pb_error *error);

#endif
