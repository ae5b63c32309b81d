/* Where the wrong samples of a result lie, and the mistake which that suggests. */
#ifndef PB_HINTS_H
#define PB_HINTS_H

#include "bench/plan/case.h"
#include "bench/verify/compare.h"

/* The block that a variant is taken to have if it picks its own: a multiple of the usual ones. */
enum { PB_ASSUMED_BLOCK = 256 };

typedef struct {
    const char *where;
    const char *hint;
    bool sure; /* or else a guess */
} pb_finding;

/* A size at which the last blocks overhang, and border, seams and interior are all there. */
pb_extent pb_hint_size(const pb_case *item);

pb_finding pb_find_hint(const pb_case *item, const pb_rules *rules, pb_image expected, pb_image got,
                        const pb_difference *difference);

#endif
