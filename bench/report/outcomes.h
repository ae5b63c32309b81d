/* How each variant fared over a run. */
#ifndef PB_OUTCOMES_H
#define PB_OUTCOMES_H

#include "bench/measure/measure.h"

#include <stdio.h>

typedef struct {
    const pb_op *op;
    const pb_variant *variant;
    size_t by_status[PB_SKIPPED + 1];
    const pb_result *failure; /* the one that tells most: a crash, else the first wrong result */
    size_t cannot_tell;       /* of those that passed */
    bool includes_host;       /* in some of its times */
} pb_outcome;

/* Steps through the variants in their order of appearance. `*at` starts at 0. False past the last.
 */
bool pb_next_outcome(const pb_result *results, size_t count, size_t *at, pb_outcome *outcome);

/* A line for each variant, and a total. */
void pb_print_verdicts(FILE *to, const pb_result *results, size_t count);
/* A line for each variant that failed or skipped cases. */
void pb_print_exceptions(FILE *to, const pb_result *results, size_t count);
/* What the marks on times mean: each declared difference, the host's share, and the count of
 * contended cases. */
void pb_print_caveats(FILE *to, const pb_result *results, size_t count);

#endif
