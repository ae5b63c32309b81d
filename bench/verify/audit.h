/* The audited sample, which ties a result to a time. A variant is set up and launched on a decoy.
 * The real input arrives on the stream just before one sample's start event, and the output is
 * copied away just after its stop event. Only that copy is judged.
 *
 * Functions that return `const char *` return NULL, or the cause of an error. A wrong result is no
 * error: it shows in `judgement`. */
#ifndef PB_AUDIT_H
#define PB_AUDIT_H

#include "bench/data/operands.h"
#include "bench/verify/compare.h"

/* Starts as {.operands = ..., .variant = ..., .blank = ..., .rules = ...}, with the operands
 * loaded. */
typedef struct {
    pb_operands *operands;
    const pb_variant *variant;
    pb_job blank; /* as setup gets it */
    pb_rules rules;

    pb_job job;
    bool is_set_up;
    bool was_right;    /* an audit of this way has passed */
    uint64_t verified; /* the checksum of its output */
    pb_judgement judgement;
} pb_audit;

/* Sets the variant up, after tearing it down if need be, on whatever the inputs hold. */
const char *pb_audit_setup(pb_audit *audit);
/* Follows every setup, also one that failed. */
const char *pb_audit_teardown(pb_audit *audit);
void pb_audit_choose_way(pb_audit *audit, int way);

/* A launch on the decoy, and then an audited sample. It leaves the real input in place. */
const char *pb_audit_sample(pb_audit *audit, bool cold, double *microseconds);

/* Judges a launch on noise whose result no memory can hold yet, and says whether that result is far
 * from flat. An allocator hands out memory that may hold an earlier kernel's result for the real
 * input, and so completes the result of one that writes only a part. */
const char *pb_audit_new_noise(pb_audit *audit, bool *tells);

/* Launches with the whole device idle before and after, so that no stream matters. */
const char *pb_audit_launch(const pb_audit *audit);
/* The same, and whether the output is then right for the real input. */
const char *pb_audit_launch_and_judge(const pb_audit *audit, bool *right);
/* Whether an image holds the right result for the decoy. */
const char *pb_audit_matches_decoy(const pb_audit *audit, const pb_device_image *padded,
                                   bool *right);

/* mistakes.c */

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

/* explain.c */

/* After an audit that found wrong values: names the mistake in the judgement, if there is one to
 * name. The variant may be set up again. Returns NULL, or the cause of an error. */
const char *pb_explain(pb_audit *audit);

#endif
