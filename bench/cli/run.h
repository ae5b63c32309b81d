/* Carrying out a plan: the card, the cases, their rows, and the report. */
#ifndef PB_RUN_H
#define PB_RUN_H

#include "bench/data/files/files.h"
#include "bench/plan/request.h"
#include "bench/report/rows.h"

/* Returns the exit status. After SIGINT or SIGTERM it finishes the case in hand, closes the CSV and
 * raises the signal again. */
int pb_run(const pb_request *request, const pb_inputs *inputs, const pb_plan *plan, int argc,
           char **argv);

/* Does the work with SIGINT and SIGTERM held back, and then raises the one that came. */
int pb_until_signalled(int (*work)(void *context), void *context);
bool pb_is_interrupted(void);

/* Lets a run with users' kernels take place in child processes. A host with threads, or one that
 * has started CUDA, must not. */
void pb_allow_workers(void);
/* Does the work in a child, to which it passes signals on. Returns its exit status. */
int pb_in_worker(int (*work)(void *context), void *context);

/* Starts as {.request = ..., .provenance = ...}. */
typedef struct {
    const pb_request *request;
    pb_provenance provenance;
    pb_csv csv;
    pb_draft json;
} pb_outputs;

/* These say what fails, and return the exit status so far. Files that failed to open need no close.
 */
int pb_outputs_open(pb_outputs *files, const pb_plan *plan);
int pb_outputs_close(pb_outputs *files, const pb_result *results, size_t count, int status);
bool pb_rows_take_stdout(const pb_request *request);
/* The image of the case that was measured last. */
bool pb_write_result(const char *path, pb_operands *operands, const pb_result *result,
                     pb_error *error);

#endif
