/* What a variant's author needs to know about a failure. */
#ifndef PB_DIAGNOSE_H
#define PB_DIAGNOSE_H

#include "bench/measure/causes.h"
#include "bench/plan/request.h"

#include <stdio.h>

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
