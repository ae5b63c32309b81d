#include "bench/verify/audit.h"

#include <stdio.h>

const char *pb_audit_teardown(pb_audit *audit) {
    const bool due = audit->is_set_up && audit->variant->teardown;
    audit->is_set_up = false;
    return due ? audit->variant->teardown(&audit->job) : NULL;
}

const char *pb_audit_setup(pb_audit *audit) {
    PB_TRY(pb_audit_teardown(audit));
    audit->job = audit->blank;
    audit->is_set_up = true;
    PB_TRY(audit->variant->setup ? audit->variant->setup(&audit->job) : NULL);
    PB_TRY(pb_device_check_context(audit->variant));
    return pb_device_finish();
}

void pb_audit_choose_way(pb_audit *audit, int way) {
    audit->job.way = audit->blank.way = way;
    audit->was_right = false;
}

/* The input is gone by then, so that `collect` can only fetch a result and not compute one. */
static const char *collect(const pb_audit *audit) {
    if (!audit->variant->collect) {
        return NULL;
    }
    PB_TRY(pb_operands_show_decoy(audit->operands));
    PB_TRY(audit->variant->collect(&audit->job));
    return pb_device_finish();
}

const char *pb_audit_launch(const pb_audit *audit) {
    PB_TRY(audit->variant->launch(&audit->job));
    PB_TRY(pb_device_finish());
    return collect(audit);
}

static const char *judge(const pb_audit *audit, const pb_device_image *padded,
                         const pb_rules *rules, pb_image expected, pb_judgement *judgement) {
    *judgement = (pb_judgement){0};
    PB_TRY(pb_compare_on_device(rules, expected, padded, &audit->operands->host.staging,
                                &judgement->difference));
    pb_pass_judgement(rules, judgement);
    return NULL;
}

static const char *matches(const pb_audit *audit, const pb_device_image *padded,
                           const pb_rules *rules, pb_image expected, bool *right) {
    pb_judgement judgement;
    PB_TRY(judge(audit, padded, rules, expected, &judgement));
    *right = judgement.right;
    return NULL;
}

const char *pb_audit_launch_and_judge(const pb_audit *audit, bool *right) {
    pb_operands *operands = audit->operands;
    PB_TRY(pb_audit_launch(audit));
    return matches(audit, &operands->card.out, &audit->rules, operands->args.out, right);
}

const char *pb_audit_matches_decoy(const pb_audit *audit, const pb_device_image *padded,
                                   bool *right) {
    pb_args args;
    PB_TRY(pb_operands_decoy_reference(audit->operands, &args));
    const pb_rules rules = pb_rules_for(&args, audit->variant);
    return matches(audit, padded, &rules, args.out, right);
}

const char *pb_audit_new_noise(pb_audit *audit, bool *tells) {
    pb_operands *operands = audit->operands;
    pb_args args;
    pb_judgement judgement;
    PB_TRY(pb_operands_show_new_noise(operands, &args));
    PB_TRY(pb_audit_launch(audit));
    const pb_rules rules = pb_rules_for(&args, audit->variant);
    PB_TRY(judge(audit, &operands->card.out, &rules, args.out, &judgement));
    *tells = !pb_is_flat(&rules, args.out);
    if (!judgement.right) {
        audit->judgement = judgement;
        snprintf(audit->judgement.reason, sizeof judgement.reason, "on new noise, %.240s",
                 judgement.reason);
    }
    return pb_operands_show_input(operands);
}

static const char *is_verified(const pb_audit *audit, const pb_device_image *padded, bool *same) {
    uint64_t sum = 0;
    PB_TRY(audit->was_right ? pb_device_image_checksum(padded, &sum) : NULL);
    *same = audit->was_right && sum == audit->verified;
    return NULL;
}

/* Once the real result is known, a launch on the decoy may give it only where it is right for both.
 */
static const char *launch_on_decoy(pb_audit *audit, bool *stale) {
    const pb_device_image *out = &audit->operands->card.out;
    bool right = true;
    PB_TRY(pb_operands_show_decoy(audit->operands));
    PB_TRY(pb_audit_launch(audit));
    PB_TRY(pb_operands_has_decoy(audit->operands) ? is_verified(audit, out, stale) : NULL);
    PB_TRY(*stale ? pb_audit_matches_decoy(audit, out, &right) : NULL);
    *stale = !right;
    return NULL;
}

/* A border under another rule is not judged, but it must not change with what lies around the
 * input. */
static const char *check_border(pb_audit *audit) {
    pb_operands *operands = audit->operands;
    bool same = false;
    PB_TRY(pb_operands_show_input(operands));
    PB_TRY(
        pb_device_image_upload(&operands->card.in, operands->args.in, 0, &operands->host.staging));
    PB_TRY(pb_audit_launch(audit));
    PB_TRY(is_verified(audit, &operands->card.out, &same));
    if (!same) {
        pb_image before;
        const pb_rules everywhere = {.tolerance = audit->rules.tolerance};
        PB_TRY(pb_operands_result(operands, audit->variant, &before));
        PB_TRY(matches(audit, &operands->card.out, &everywhere, before, &same));
    }
    if (!same) {
        pb_name_mistake(&audit->judgement, PB_READS_OUTSIDE);
    }
    return pb_operands_show_input(operands);
}

static const char *judge_snapshot(pb_audit *audit) {
    pb_operands *operands = audit->operands;
    const bool first = !audit->was_right;
    bool same = false;
    PB_TRY(is_verified(audit, &operands->card.snapshot, &same));
    if (same) {
        audit->judgement.right = true;
        return NULL;
    }
    PB_TRY(judge(audit, &operands->card.snapshot, &audit->rules, operands->args.out,
                 &audit->judgement));
    if (!audit->judgement.right) {
        return NULL;
    }
    audit->was_right = true;
    PB_TRY(pb_device_image_checksum(&operands->card.snapshot, &audit->verified));
    return first && audit->rules.border ? check_border(audit) : NULL;
}

const char *pb_audit_sample(pb_audit *audit, bool cold, double *microseconds) {
    pb_operands *operands = audit->operands;
    bool stale = false;
    PB_TRY(launch_on_decoy(audit, &stale));
    if (stale) {
        pb_name_mistake(&audit->judgement, PB_STOPS_WORKING);
        return NULL;
    }
    const pb_handover handover = pb_operands_handover(operands);
    PB_TRY(pb_device_audit(audit->variant, &audit->job, cold, &handover, microseconds));
    bool intact = false;
    PB_TRY(pb_operands_is_intact(operands, &intact));
    if (!intact) {
        pb_name_mistake(&audit->judgement, PB_CHANGED_INPUT);
        return NULL;
    }
    if (audit->variant->collect) {
        PB_TRY(pb_device_image_copy(&operands->card.out, &operands->card.snapshot));
        PB_TRY(collect(audit));
        PB_TRY(pb_device_image_copy(&operands->card.snapshot, &operands->card.out));
        PB_TRY(pb_operands_show_input(operands));
    }
    return judge_snapshot(audit);
}
