/* Convolution masks in text files. */
#ifndef PB_MASK_FILE_H
#define PB_MASK_FILE_H

#include "bench/error.h"
#include "ref/op.h"

typedef struct {
    int radius;
    /* The first (2 * radius + 1)^2, row by row. */
    float weights[(2 * PB_MAX_MASK_RADIUS + 1) * (2 * PB_MAX_MASK_RADIUS + 1)];
} pb_mask;

/* Every message names the file, the line and the cause. */
bool pb_mask_read(const char *path, pb_mask *mask, pb_error *error);

/* The same for the text of a file, which is cut up in doing so. Messages name the line. */
bool pb_mask_parse(char *text, pb_mask *mask, pb_error *error);

#endif
