#include "bench/measure/measure.h"

#include "bench/data/poison.h"
#include "bench/measure/energy.h"
#include "bench/measure/race.h"
#include "bench/measure/watchdog.h"
#include "bench/plan/choices.h"
#include "bench/verify/explain.h"
#include "bench/verify/mistakes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Noise only ever adds to a time, so one audit in this many that agrees with the samples is enough.
 */
enum { MOST_AUDITS = 8 };
enum { MOST_IN_A_BURST = 1000 };

typedef struct {
    pb_operands *operands;
    const pb_case *item;
    pb_goal goal;
    pb_effort effort;
    pb_result *result;
} attempt;

const char *pb_status_name(pb_status status) {
    static const char *const names[] = {
        [PB_OK] = "ok", [PB_WRONG] = "wrong", [PB_ERROR] = "error", [PB_SKIPPED] = "skipped"};
    return names[status];
}

bool pb_failed(const pb_result *result) {
    return result->status == PB_WRONG || result->status == PB_ERROR;
}

bool pb_cannot_tell(const pb_result *result) {
    return result->status == PB_OK && *result->reason;
}

bool pb_contended(const pb_result *result) {
    return result->timing.stats.samples > 0 &&
           (result->timing.contended || result->floor.contended);
}

static pb_rules rules_of(const attempt *a) {
    return pb_rules_for(a->item->problem.op, &a->operands->args, a->item->variant);
}

static void conclude(pb_result *result, pb_status status, const char *reason) {
    result->status = status;
    result->timing = status == PB_OK ? result->timing : (pb_timing){0};
    snprintf(result->reason, sizeof result->reason, "%.*s", (int)strcspn(reason, "\n"), reason);
    const char *more = strchr(reason, '\n');
    snprintf(result->detail, sizeof result->detail, "%s", more ? more + 1 : "");
}

void pb_record(const pb_judgement *judgement, pb_result *result) {
    conclude(result, judgement->right ? PB_OK : PB_WRONG, judgement->reason);
    result->difference = judgement->difference;
    result->hint = judgement->hint;
}

/* The reference runs a second time, over poison. That finds a value it leaves unwritten, or one
 * that changes from run to run. */
static const char *run_on_cpu(const attempt *a) {
    const pb_op *op = a->item->problem.op;
    PB_TRY(pb_operands_load(a->operands, &a->item->problem, false));
    const pb_image expected = a->operands->args.out;
    pb_args args = a->operands->args;
    PB_TRY(pb_operands_spare(a->operands, &args.out));
    pb_poison_image(expected, args.out);
    if (!pb_compute(op, &args)) {
        return PB_OUT_OF_MEMORY;
    }
    const pb_rules rules = rules_of(a);
    const pb_judgement judgement = pb_judge_image(&rules, expected, args.out);
    pb_record(&judgement, a->result);
    return a->result->status == PB_OK && a->goal == PB_GOAL_TIME
               ? pb_time_cpu(op, &args, a->effort, &a->result->timing)
               : NULL;
}

static const char *verify(const attempt *a, pb_audit *audit, double *us) {
    pb_range_push("verify");
    const char *cause = pb_audit_sample(audit, a->goal == PB_GOAL_TIME, us);
    if (!cause && !audit->judgement.right && !audit->judgement.hint) {
        cause = pb_explain(audit);
    }
    pb_range_pop();
    return cause;
}

static bool agrees(const attempt *a, double audited_us, double us) {
    return audited_us <= 1.05 * us + 2 + a->operands->device->tick_us;
}

/* An audited sample is cold and has a batch to itself, which slows a launch that waits for the
 * card. So one that takes longer than the samples is held against such a sample on a repeated
 * input. */
static const char *audit_time(const attempt *a, pb_audit *audit) {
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

static const char *take_samples(const attempt *a, const pb_audit *audit) {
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

static const char *profile(pb_audit *audit) {
    pb_range_push("profile");
    const char *cause = launch_burst(audit, PB_PROFILED_LAUNCHES);
    pb_range_pop();
    return cause;
}

/* An audit, what the goal asks for, and another audit. */
static const char *audit_way(const attempt *a, pb_audit *audit, int way) {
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
    PB_TRY(a->goal == PB_GOAL_PROFILE ? profile(audit) : NULL);
    return verify(a, audit, &us);
}

/* Why a wrong kernel could pass on the case's own input. NULL: it could not. */
static const char *doubt_about_input(const pb_audit *audit) {
    const pb_problem *problem = &audit->operands->problem;
    const pb_args *args = &audit->operands->args;
    if (problem->op->ignores_pixels) {
        return NULL;
    }
    if (pb_is_flat(&audit->rules, args->out)) {
        return PB_FLAT_REASON;
    }
    return problem->op->has_mask && problem->pattern != PB_PATTERN_noise
               ? "this input cannot tell FP32 from less: its floats are bytes over 255"
               : NULL;
}

static const char *run_way(const attempt *a, pb_audit *audit, int way) {
    PB_TRY(audit_way(a, audit, way));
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

static bool has_named_way(const attempt *a) {
    return a->goal == PB_GOAL_PROFILE && a->item->way;
}

/* As a row names it, which cuts a long name short. */
static const char *run_named_way(const attempt *a, pb_audit *audit) {
    const int ways = pb_count_ways(audit->variant, &audit->job);
    pb_result *result = a->result;
    const char *named = a->item->way;
    snprintf(result->way, sizeof result->way, "%.*s", (int)strcspn(named, "|"), named);
    for (int way = 0; way < ways; way++) {
        const char *name = pb_way_name(audit->variant, &audit->job, way);
        if (name && strncmp(name, result->way, sizeof result->way - 1) == 0) {
            return run_way(a, audit, way);
        }
    }
    return "it has no way of that name";
}

static const char *run_ways(const attempt *a, pb_audit *audit) {
    int way = 0;
    if (has_named_way(a)) {
        return run_named_way(a, audit);
    }
    if (a->goal != PB_GOAL_VERIFY) {
        PB_TRY(pb_race(audit->variant, audit->job, !a->item->warm, &way));
        return run_way(a, audit, way);
    }
    do {
        PB_TRY(run_way(a, audit, way));
    } while (audit->judgement.right && ++way < pb_count_ways(audit->variant, &audit->job));
    return NULL;
}

static const char *run_job(const attempt *a, pb_audit *audit) {
    const pb_variant *variant = audit->variant;
    pb_result *result = a->result;
    PB_TRY(pb_operands_show_decoy(a->operands));
    PB_TRY(pb_audit_setup(audit));
    PB_TRY(run_ways(a, audit));
    pb_record(&audit->judgement, result);
    if (result->status != PB_OK || a->goal == PB_GOAL_VERIFY) {
        return NULL;
    }
    const pb_load load = {launch_burst, audit, MOST_IN_A_BURST};
    PB_TRY(a->goal == PB_GOAL_TIME ? pb_measure_energy(&load, a->effort.energy_ms, &result->timing)
                                   : NULL);
    result->halo = variant->halo ? variant->halo(&audit->job) : -1;
    result->facts = variant->uncaptured ? result->facts : pb_device_inspect(variant, &audit->job);
    return NULL;
}

static pb_job job_without_memory(const attempt *a) {
    const pb_args shapes = pb_problem_shapes(&a->item->problem);
    return (pb_job){.in = pb_laid_out(shapes.in, shapes.choices.layout),
                    .aux = pb_laid_out(shapes.aux, shapes.choices.layout),
                    .out = pb_laid_out(shapes.out, shapes.choices.layout),
                    .radius = shapes.radius,
                    .block_x = a->item->block.x,
                    .block_y = a->item->block.y,
                    .stream = a->operands->device->stream,
                    .card = a->operands->device->card,
                    .choices = shapes.choices,
                    .checking = a->goal == PB_GOAL_VERIFY || has_named_way(a)};
}

static const char *refusal(const pb_variant *variant, const pb_job *job) {
    PB_TRY(variant->refuses ? variant->refuses(job) : NULL);
    const bool all_border = job->out.width <= 2 * job->radius || job->out.height <= 2 * job->radius;
    return pb_border_differs(variant, job->choices) && all_border
               ? "its border follows another rule, and this image is all border"
               : NULL;
}

static const char *run_on_gpu(const attempt *a) {
    const pb_variant *variant = a->item->variant;
    pb_operands *operands = a->operands;
    pb_job job = job_without_memory(a);
    pb_error lack;
    const char *refused =
        pb_follows(variant, &a->item->problem, &lack) ? refusal(variant, &job) : lack.text;
    if (refused) {
        conclude(a->result, PB_SKIPPED, refused);
        return NULL;
    }
    PB_TRY(pb_operands_load(operands, &a->item->problem, true));
    job.in = operands->card.in.image;
    job.aux = operands->card.aux.image;
    job.out = operands->card.out.image;
    job.mask = operands->card.mask.image.data;
    job.host_mask = operands->args.mask;
    pb_audit audit = {.operands = operands, .variant = variant, .blank = job, .rules = rules_of(a)};
    const char *cause = run_job(a, &audit);
    const char *late = pb_audit_teardown(&audit);
    return cause || a->result->status == PB_WRONG ? cause : late;
}

void pb_conclude_from(const char *cause, pb_result *result) {
    if (result->crashed) {
        char reason[sizeof result->reason + sizeof result->detail];
        snprintf(reason, sizeof reason, "it crashed the CUDA context: %s",
                 cause ? cause : "after a wrong result");
        conclude(result, PB_ERROR, reason);
    } else if (cause && strncmp(cause, PB_SKIP, strlen(PB_SKIP)) == 0) {
        conclude(result, PB_SKIPPED, cause + strlen(PB_SKIP));
    } else if (cause) {
        conclude(result, strcmp(cause, PB_OUT_OF_MEMORY) == 0 ? PB_SKIPPED : PB_ERROR, cause);
    }
}

pb_result pb_measure(pb_operands *operands, const pb_case *item, pb_goal goal, pb_effort effort) {
    pb_result result = {.item = *item, .status = PB_ERROR, .halo = -1};
    const attempt a = {operands, item, goal, effort, &result};
    const bool on_gpu = item->variant->role != PB_CPU;
    pb_range_push(pb_label_range(item).text);
    pb_watchdog_follow(pb_label_case(item).text);
    const char *cause = on_gpu ? run_on_gpu(&a) : run_on_cpu(&a);
    pb_watchdog_follow(NULL);
    pb_range_pop();
    if (on_gpu && (cause || result.status == PB_WRONG)) {
        pb_operands_distrust(operands);
        result.crashed = !pb_device_recover();
    }
    pb_conclude_from(cause, &result);
    return result;
}
