/* The path of one case, from its operands to its result. */
#include "bench/measure/measure.h"

#include "bench/data/device_image.h"
#include "bench/measure/timing.h"
#include "bench/plan/case.h"
#include "kernels/registry.h"

#include <string.h>

/* The reference runs a second time, over poison. That finds a value it leaves unwritten, or one
 * that changes from run to run. */
static const char *run_on_cpu(const pb_attempt *a) {
    PB_TRY(pb_operands_load(a->operands, &a->item->problem, false));
    const pb_image expected = a->operands->args.out;
    pb_args args = a->operands->args;
    PB_TRY(pb_operands_spare(a->operands, &args.out));
    pb_poison_image(expected, args.out);
    PB_TRY(pb_compute(&args));
    const pb_rules rules = pb_rules_for(&a->operands->args, a->item->variant);
    const pb_judgement judgement = pb_judge_image(&rules, expected, args.out);
    pb_record(&judgement, a->result);
    return a->result->status == PB_OK && a->goal == PB_GOAL_TIME
               ? pb_time_cpu(&args, a->effort, &a->result->timing)
               : NULL;
}

static pb_job job_without_memory(const pb_attempt *a, const pb_args *args) {
    pb_job job = {.in = pb_laid_out(args->in, args->choices.layout),
                  .aux = pb_laid_out(args->aux, args->choices.layout),
                  .out = pb_laid_out(args->out, args->choices.layout),
                  .radius = args->radius,
                  .block_x = a->item->block.x,
                  .block_y = a->item->block.y,
                  .stream = pb_stream_for(a->operands->device, a->item->variant),
                  .card = a->operands->device->card,
                  .choices = args->choices,
                  .checking = a->goal == PB_GOAL_VERIFY || pb_has_named_way(a)};
    memcpy(job.params, args->params, sizeof job.params);
    return job;
}

static const char *refusal(const pb_variant *variant, const pb_args *args, const pb_job *job) {
    PB_TRY(variant->refuses ? variant->refuses(job) : NULL);
    const int both_sides = 2 * pb_unjudged_border(args, variant);
    return job->out.width <= both_sides || job->out.height <= both_sides
               ? "its border follows another rule, and this image is all border"
               : NULL;
}

static const char *run_on_gpu(const pb_attempt *a, const pb_args *args) {
    const pb_variant *variant = a->item->variant;
    pb_operands *operands = a->operands;
    pb_job job = job_without_memory(a, args);
    pb_error lack;
    const bool follows = variant->role == PB_USER || pb_follows(variant, &a->item->problem, &lack);
    const char *refused = follows ? refusal(variant, args, &job) : lack.text;
    if (refused) {
        pb_conclude(a->result, PB_SKIPPED, refused);
        return NULL;
    }
    PB_TRY(pb_operands_load(operands, &a->item->problem, true));
    job.in = operands->card.in.image;
    job.aux = operands->card.aux.image;
    job.out = operands->card.out.image;
    job.mask = operands->card.mask.image.data;
    job.host_mask = operands->args.mask;
    pb_audit audit = {operands, variant, job, .rules = pb_rules_for(&operands->args, variant)};
    const char *cause = pb_run_job(a, &audit);
    const char *late = pb_audit_teardown(&audit);
    return cause || a->result->status == PB_WRONG ? cause : late;
}

pb_result pb_measure(pb_operands *operands, const pb_case *item, pb_goal goal, pb_effort effort) {
    pb_result result = {.item = *item, .status = PB_ERROR, .halo = -1};
    const pb_attempt a = {operands, item, goal, effort, &result};
    const bool on_gpu = item->variant->role != PB_CPU;
    pb_args args;
    pb_watchdog_follow(pb_label_case(item).text);
    const char *undefined = pb_problem_args(&item->problem, &args);
    if (undefined) {
        pb_watchdog_follow(NULL);
        pb_conclude(&result, PB_SKIPPED, undefined);
        return result;
    }
    const char *cause = on_gpu ? run_on_gpu(&a, &args) : run_on_cpu(&a);
    pb_watchdog_follow(NULL);
    if (on_gpu && (cause || result.status == PB_WRONG)) {
        pb_operands_distrust(operands);
        result.crashed = !pb_device_recover();
    }
    pb_conclude_from(cause, &result);
    return result;
}
