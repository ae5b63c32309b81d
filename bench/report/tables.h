/* The tables that end a run. Results come in the plan's order. */
#ifndef PB_TABLES_H
#define PB_TABLES_H

#include "bench/measure/measure.h"

#include <stdio.h>

/* Up to this many results are ranked one by one; more become a table of problems by variants. */
enum { PB_MAX_RANKED = 32 };

void pb_print_times(FILE *to, const pb_inputs *inputs, const pb_result *results, size_t count);

#endif
