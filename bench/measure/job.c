/* A job whose operands are on the card: which of its algorithms runs, and how that is audited,
 * timed and profiled. */
#include "bench/measure/measure.h"

#include "bench/measure/timing.h"
#include "bench/verify/audit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Noise only ever adds to a time, so one audit in this many that agrees with the samples is enough.
 */
enum { MOST_AUDITS = 8 };
enum { MOST_IN_A_BURST = 1000 };

static const char *verify(const pb_attempt *a, pb_audit *audit, double *us) {
    pb_range_push("verify");
    const char *cause = pb_audit_sample(audit, a->goal == PB_GOAL_TIME, us);
    if (!cause && !audit->judgement.right && !audit->judgement.hint) {
        cause = pb_explain(audit);
    }
    pb_range_pop();
    return cause;
}

static bool agrees(const pb_attempt *a, double audited_us, double us) {
    return audited_us <= 1.05 * us + 2 + a->operands->device->tick_us;
}

/* An audited sample is cold and has a batch to itself, which slows a launch that waits for the
 * card. So one that takes longer than the samples is held against such a sample on a repeated
 * input. */
static const char *audit_time(const pb_attempt *a, pb_audit *audit) {
    const pb_timing *timing = &a->result->timing;
    double audited_us = INFINITY;
    double repeated_us = timing->stats.median;
    for (int round = 0; round < MOST_AUDITS; round++) {
        double us = 0;
        PB_TRY(verify(a, audit, &us));
        audited_us = fmin(audited_us, us);
        if (!audit->judgement.right || agrees(a, audited_us, repeated_us)) {
            return NULL;
        }
        PB_TRY(pb_device_time(audit->variant, &audit->job, true, 1, &us));
        repeated_us = fmax(repeated_us, us);
    }
    pb_judgement *judgement = &audit->judgement;
    /* On a contended card no two times need agree, and the row says that it was one. */
    if (!timing->contended) {
        pb_name_mistake(judgement, PB_SKIPS_REPEATS);
        const size_t used = strlen(judgement->reason);
        snprintf(judgement->reason + used, sizeof judgement->reason - used,
                 ": it takes %.1f us then, and %.1f us on a new input", timing->stats.median,
                 audited_us);
    }
    return NULL;
}

static const char *take_samples(const pb_attempt *a, const pb_audit *audit) {
    pb_range_push("time");
    const char *cause = pb_time_gpu(a->operands->device, audit->variant, &audit->job,
                                    !a->item->warm, a->effort, &a->result->timing);
    pb_range_pop();
    return cause;
}

static const char *launch_burst(void *context, int count) {
    const pb_audit *audit = context;
    for (int i = 0; i < count; i++) {
        PB_TRY(audit->variant->launch(&audit->job));
    }
    return pb_device_finish();
}

static const char *profile(const pb_attempt *a, pb_audit *audit) {
    a->result->profiled = true;
    pb_range_push(pb_label_range(a->item).text);
    pb_range_push("profile");
    const char *cause = launch_burst(audit, PB_PROFILED_LAUNCHES);
    pb_range_pop();
    pb_range_pop();
    return cause;
}

/* An audit, what the goal asks for, and another audit. */
static const char *audit_algorithm(const pb_attempt *a, pb_audit *audit, int way) {
    const pb_variant *variant = audit->variant;
    const char *name = pb_way_name(variant, &audit->job, way);
    double us = 0;
    snprintf(a->result->way, sizeof a->result->way, "%s", name ? name : "");
    pb_audit_choose_way(audit, way);
    PB_TRY(verify(a, audit, &us));
    if (!audit->judgement.right) {
        return NULL;
    }
    if (a->goal == PB_GOAL_TIME) {
        PB_TRY(take_samples(a, audit));
        return audit_time(a, audit);
    }
    if (a->goal == PB_GOAL_VERIFY && a->effort.quick && variant->role != PB_USER) {
        return NULL; /* A sanitizer has seen all that it will. */
    }
    PB_TRY(a->goal == PB_GOAL_PROFILE ? profile(a, audit) : NULL);
    return verify(a, audit, &us);
}

/* Why a wrong kernel could pass on the case's own input. NULL: it could not. */
static const char *doubt_about_input(const pb_audit *audit) {
    const pb_problem *problem = &audit->operands->problem;
    const pb_args *args = &audit->operands->args;
    if (problem->op->probe) {
        return NULL;
    }
    if (pb_is_flat(&audit->rules, args->out)) {
        return PB_FLAT_REASON;
    }
    return problem->type != PB_U8 && !args->noise
               ? "this input cannot tell its type from a narrower one: its samples were bytes"
               : NULL;
}

static const char *run_algorithm(const pb_attempt *a, pb_audit *audit, int way) {
    PB_TRY(audit_algorithm(a, audit, way));
    bool tells = false;
    if (audit->judgement.right && a->effort.new_noise && audit->variant->role == PB_USER &&
        pb_operands_has_decoy(a->operands)) {
        PB_TRY(pb_audit_new_noise(audit, &tells));
    }
    if (audit->judgement.right) {
        const char *doubt = tells ? NULL : doubt_about_input(audit);
        snprintf(audit->judgement.reason, sizeof audit->judgement.reason, "%s", doubt ? doubt : "");
    }
    return NULL;
}

bool pb_has_named_way(const pb_attempt *a) {
    return a->goal == PB_GOAL_PROFILE && a->item->way;
}

/* As a row names it, which cuts a long name short. */
static const char *run_named(const pb_attempt *a, pb_audit *audit) {
    const int ways = pb_count_ways(audit->variant, &audit->job);
    pb_result *result = a->result;
    const char *named = a->item->way;
    snprintf(result->way, sizeof result->way, "%.*s", (int)strcspn(named, "|"), named);
    for (int way = 0; way < ways; way++) {
        const char *name = pb_way_name(audit->variant, &audit->job, way);
        if (name && strncmp(name, result->way, sizeof result->way - 1) == 0) {
            return run_algorithm(a, audit, way);
        }
    }
    return "it has no way of that name";
}

/* The variant's setup, and the race between its algorithms where only the fastest is to run. */
static const char *plan(const pb_attempt *a, pb_audit *audit, int *way) {
    const bool races = a->goal != PB_GOAL_VERIFY && !pb_has_named_way(a);
    pb_range_push("plan");
    const char *cause = pb_audit_setup(audit);
    cause = cause || !races ? cause : pb_race(audit->variant, audit->job, !a->item->warm, way);
    pb_range_pop();
    return cause;
}

static const char *run_algorithms(const pb_attempt *a, pb_audit *audit) {
    int way = 0;
    PB_TRY(plan(a, audit, &way));
    if (pb_has_named_way(a)) {
        return run_named(a, audit);
    }
    if (a->goal != PB_GOAL_VERIFY) {
        return run_algorithm(a, audit, way);
    }
    do {
        PB_TRY(run_algorithm(a, audit, way));
    } while (audit->judgement.right && ++way < pb_count_ways(audit->variant, &audit->job));
    return NULL;
}

const char *pb_run_job(const pb_attempt *a, pb_audit *audit) {
    const pb_variant *variant = audit->variant;
    pb_result *result = a->result;
    PB_TRY(pb_operands_show_decoy(a->operands));
    PB_TRY(run_algorithms(a, audit));
    pb_record(&audit->judgement, result);
    if (result->status != PB_OK || a->goal == PB_GOAL_VERIFY) {
        return NULL;
    }
    const pb_load load = {launch_burst, audit, MOST_IN_A_BURST};
    PB_TRY(a->goal == PB_GOAL_TIME ? pb_measure_energy(&load, a->effort.energy_ms, &result->timing)
                                   : NULL);
    result->halo = variant->halo ? variant->halo(&audit->job) : -1;
    result->facts = variant->uncaptured ? result->facts : pb_device_inspect(variant, &audit->job);
    return a->goal == PB_GOAL_TIME && a->item->finds_limit ? pb_time_on_half(a, audit) : NULL;
}
