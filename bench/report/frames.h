/* The table that ends a run of streams. */
#ifndef PB_REPORT_FRAMES_H
#define PB_REPORT_FRAMES_H

#include "bench/measure/measure.h"

#include <stdio.h>

void pb_print_frames(FILE *to, const pb_inputs *inputs, const pb_result *results, size_t count);
/* A line for each result that has an energy; nothing where none has. */
void pb_print_energy(FILE *to, const pb_result *results, size_t count);

#endif
