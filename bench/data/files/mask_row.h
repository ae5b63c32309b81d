/* One line of a mask file as numbers, however they are separated and spelled. */
#ifndef PB_MASK_ROW_H
#define PB_MASK_ROW_H

#include "bench/error.h"
#include "ref/op.h"

enum { PB_MAX_MASK_SIDE = (2 * PB_MAX_MASK_RADIUS) + 1 };

enum { PB_POINT, PB_COMMA };

typedef struct {
    int count; /* 0 for a line without numbers */
    float values[PB_MAX_MASK_SIDE];
    /* Evidence of the file's decimal mark, by PB_POINT and PB_COMMA. */
    bool decimal[2];        /* in some number it can only be the decimal mark */
    const char *grouped[2]; /* a number, inside the line, where it could also group thousands */
    bool semicolons;
} pb_mask_row;

/* Parses a line without its line end, and cuts it up in doing so. */
bool pb_mask_row_parse(char *line, pb_mask_row *row, pb_error *error);

#endif
