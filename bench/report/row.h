/* The columns of docs/results.md. */
#ifndef PB_ROW_H
#define PB_ROW_H

#include "bench/measure/measure.h"

#include <stdio.h>

/* What this binary was built from, and how. */
extern const char pb_commit[], pb_build[];

/* What all rows of a run share. */
typedef struct {
    const pb_inputs *inputs;
    const pb_device *device; /* NULL where only `cpu` runs */
    const char *command;
    const char *sweep;                  /* NULL: the usual one */
    char processor[PB_CARD_NAME_BYTES]; /* "CPU: " and the model */
    char started[32];
} pb_provenance;

/* For a run that starts now. The arguments are borrowed. */
pb_provenance pb_provenance_now(const pb_inputs *inputs, const char *command);

/* Each prints one line of CSV. */
void pb_print_header(FILE *to);
void pb_print_row(FILE *to, const pb_provenance *run, const pb_result *result);
/* The same columns as a JSON object, and the samples. */
void pb_print_object(FILE *to, const pb_provenance *run, const pb_result *result);

#endif
