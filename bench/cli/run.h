/* Carrying out a plan: the card, the cases, their rows, and the report. */
#ifndef PB_RUN_H
#define PB_RUN_H

#include "bench/data/input.h"
#include "bench/plan/axes.h"

/* Returns the exit status. After SIGINT or SIGTERM it finishes the case in hand, closes the CSV and
 * raises the signal again. */
int pb_run(const pb_request *request, const pb_inputs *inputs, const pb_plan *plan, int argc,
           char **argv);

#endif
