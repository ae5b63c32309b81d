/* Results and messages for people. */
#ifndef PB_TERMINAL_H
#define PB_TERMINAL_H

#include "bench/measure/measure.h"
#include "bench/plan/case.h"
#include "bench/plan/request.h"

#include <stdio.h>

/* messages.c */

/* The name that starts every message; borrowed. */
void pb_speak_as(const char *name);
__attribute__((format(printf, 1, 2))) void pb_say(const char *format, ...);

void pb_progress_show(size_t done, size_t total, const pb_case *item);
void pb_progress_clear(void);

/* outcomes.c */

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

/* tables.c */

/* Up to this many results are ranked one by one; more become a table of problems by variants. */
enum { PB_MAX_RANKED = 32 };

void pb_print_times(FILE *to, const pb_inputs *inputs, const pb_result *results, size_t count);

/* frames.c */

void pb_print_frames(FILE *to, const pb_inputs *inputs, const pb_result *results, size_t count);
/* A line for each result that has an energy; nothing where none has. */
void pb_print_energy(FILE *to, const pb_result *results, size_t count);

/* diagnose.c */

typedef struct {
    FILE *to;
    const char *binary; /* as it was started */
    const pb_request *request;
    pb_lab lab;
} pb_diagnosis;

/* Runs the variant on more problems, unless the context has crashed, and prints what it finds.
 * With --diagnosis, that folder also gets the text. */
void pb_diagnose(pb_diagnosis *diagnosis, const pb_result *failure);

#endif
