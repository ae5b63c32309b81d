/* Experiments lift the audit's conditions one at a time. Two that differ in one condition, of which
 * one always passes and the other always fails, name a mistake. */
#include "bench/verify/audit.h"

/* A race between threads comes and goes, and must not be taken for one of these mistakes. */
enum { REPEATS = 3 };

typedef enum {
    AUDITED,
    IDLE_DEVICE,   /* a launch with the whole device idle before and after */
    SECOND_LAUNCH, /* the same, after a new setup and one launch on the decoy */
    FIRST_LAUNCH,  /* the same, without that launch */
    SETUP_ON_INPUT /* the same, and setup sees the real input */
} experiment;

static const char *launch_on_decoy(const pb_audit *audit) {
    PB_TRY(pb_operands_show_decoy(audit->operands));
    return pb_audit_launch(audit);
}

static const char *run(pb_audit *audit, experiment kind, bool *right) {
    if (kind == AUDITED) {
        pb_audit again = *audit;
        double us = 0;
        PB_TRY(pb_audit_sample(&again, false, &us));
        *right = again.judgement.right;
        return NULL;
    }
    PB_TRY(launch_on_decoy(audit)); /* Shared memory must not hold the real pixels by chance. */
    PB_TRY(kind == SETUP_ON_INPUT ? pb_operands_show_input(audit->operands) : NULL);
    PB_TRY(kind == IDLE_DEVICE ? NULL : pb_audit_setup(audit));
    PB_TRY(kind == SECOND_LAUNCH ? launch_on_decoy(audit) : NULL);
    PB_TRY(kind == SETUP_ON_INPUT ? NULL : pb_operands_show_input(audit->operands));
    return pb_audit_launch_and_judge(audit, right);
}

/* Clears *holds unless the experiment ends as expected every time. */
static const char *expect(pb_audit *audit, experiment kind, bool expected, bool *holds) {
    for (int i = 0; i < REPEATS && *holds; i++) {
        bool right = false;
        PB_TRY(run(audit, kind, &right));
        *holds = right == expected;
    }
    return NULL;
}

static const char *suspect(pb_audit *audit, pb_mistake mistake, experiment passes,
                           experiment fails) {
    bool holds = !audit->judgement.hint;
    PB_TRY(expect(audit, passes, true, &holds));
    PB_TRY(expect(audit, fails, false, &holds));
    if (holds) {
        pb_name_mistake(&audit->judgement, mistake);
    }
    return NULL;
}

/* These caches may outlive a setup, as in a static variable, so no experiment clears them. They
 * show in an output that was left alone after a right one, or that is the decoy's. */
static const char *suspect_lasting_cache(pb_audit *audit) {
    const pb_difference *difference = &audit->judgement.difference;
    const pb_mistake mistake = audit->was_right          ? PB_STOPS_WORKING
                               : audit->variant->collect ? PB_WORK_IN_COLLECT
                                                         : PB_CACHED_RESULT;
    bool holds = audit->was_right && difference->unwritten == difference->judged;
    if (!holds && pb_operands_has_decoy(audit->operands)) {
        PB_TRY(pb_audit_matches_decoy(audit, &audit->operands->card.snapshot, &holds));
    }
    PB_TRY(expect(audit, IDLE_DEVICE, false, &holds));
    if (holds) {
        pb_name_mistake(&audit->judgement, mistake);
    }
    return NULL;
}

const char *pb_explain(pb_audit *audit) {
    PB_TRY(suspect(audit, PB_OTHER_STREAM, IDLE_DEVICE, AUDITED));
    if (!audit->was_right) {
        PB_TRY(suspect(audit, PB_CACHED_RESULT, FIRST_LAUNCH, SECOND_LAUNCH));
        PB_TRY(suspect(audit, PB_WORK_IN_SETUP, SETUP_ON_INPUT, FIRST_LAUNCH));
    }
    return audit->judgement.hint ? NULL : suspect_lasting_cache(audit);
}
