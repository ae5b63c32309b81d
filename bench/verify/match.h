/* The definition under which a wrong result would have been right. */
#ifndef PB_MATCH_H
#define PB_MATCH_H

#include "bench/data/operands.h"
#include "bench/verify/misreadings.h"

typedef struct {
    pb_case item;
    pb_misreading misreading;
    double tolerance; /* 0, or the one that it needs: a level more than the definition's */
} pb_match;

/* Tries borders, roundings, clamps, sigmas, grey weights and misreadings, the fewest changes first.
 * `operands` hold the problem of `item`. Each try takes its pixels from `budget`, and more for a
 * wide window. */
bool pb_find_match(const pb_operands *operands, const pb_case *item, pb_image got, double *budget,
                   pb_match *match);

/* Whether it takes other flags than those of `item`. A misreading is no flag. */
bool pb_needs_flags(const pb_match *match, const pb_case *item);

#endif
