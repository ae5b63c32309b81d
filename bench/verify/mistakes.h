/* The ways in which a variant can compute the right values and still not earn its time. */
#ifndef PB_MISTAKES_H
#define PB_MISTAKES_H

#include "bench/verify/compare.h"

typedef enum {
    PB_OTHER_STREAM,
    PB_WORK_IN_SETUP,
    PB_WORK_IN_COLLECT,
    PB_CACHED_RESULT,
    PB_STOPS_WORKING,
    PB_SKIPS_REPEATS,
    PB_CHANGED_INPUT,
    PB_READS_OUTSIDE
} pb_mistake;

/* Fails the judgement, with the mistake's reason and hint. */
void pb_name_mistake(pb_judgement *judgement, pb_mistake mistake);

#endif
