/* The numbers of a mask file, row by row, however they are separated and spelled. */
#ifndef PB_MASK_TEXT_H
#define PB_MASK_TEXT_H

#include "bench/error.h"
#include "ref/op.h"

enum {
    PB_MAX_MASK_SIDE = (2 * PB_MAX_MASK_RADIUS) + 1,
    PB_MAX_TABLE_SIDE = PB_MAX_MASK_SIDE + 1 /* with a size line, a header or an index */
};

typedef struct {
    int line, count;
    float *values;
} pb_mask_row;

typedef struct {
    int count, total; /* rows and values */
    bool bracketed;   /* a program's literal, in which one flat list may hold every row */
    bool no_corner;   /* the first row starts with an empty cell */
    pb_mask_row rows[PB_MAX_TABLE_SIDE];
    float values[PB_MAX_TABLE_SIDE * PB_MAX_TABLE_SIDE];
} pb_mask_table;

/* Cuts the text up. Messages name the line. */
bool pb_mask_tokenize(char *text, pb_mask_table *table, pb_error *error);

#endif
