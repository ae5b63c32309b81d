/* What limits a case, found with no hardware counter: work that the SMs limit takes twice as long
 * on half of them, and work that memory limits hardly changes. */
#include "bench/measure/measure.h"

#include <stdio.h>

/* A sample so long is as good as a median. */
enum { LONG_US = 2000 };
/* Hopper and later give SMs in eights, and round up. */
enum { FIRST_WITH_CLUSTERS = 90, CLUSTER_SMS = 8 };
/* DRAM moves at worst a sector for each byte, so it cannot explain more times the floor. */
enum { SECTOR_BYTES = 32 };

/* Of the time that a resource must account for. What the SMs do not limit gives about a half. */
static const double limiting_share = 0.75;

static int half_of(const pb_card *card) {
    const int half = (card->multiprocessors + 1) / 2;
    const bool in_eights = card->compute_capability >= FIRST_WITH_CLUSTERS && half > CLUSTER_SMS;
    return in_eights ? half - half % CLUSTER_SMS : half;
}

/* A grid that does not fill the other half tells nothing. And the blocks of a user's grid that is
 * resident all at once may wait for each other, which on fewer SMs would never end. */
static bool suits_half(const pb_result *result, int sms) {
    const pb_launch_facts *facts = &result->facts;
    const int most = result->item.variant->role == PB_USER ? sms * facts->blocks : sms / 2;
    return facts->grid == 0 || facts->grid > most;
}

/* The variant is set up anew, as it may keep its stream, or size its grid by the SMs. */
static const char *time_again(const pb_attempt *a, pb_audit *audit, const pb_device *half) {
    pb_timing timing = {0};
    audit->blank.stream = pb_stream_for(half, audit->variant);
    audit->blank.card = half->card;
    PB_TRY(pb_operands_show_decoy(a->operands));
    PB_TRY(pb_audit_setup(audit));
    PB_TRY(pb_audit_sample(audit, !a->item->warm, &timing.stats.median));
    if (audit->judgement.right && timing.stats.median < LONG_US) {
        PB_TRY(pb_time_gpu(half, audit->variant, &audit->job, !a->item->warm,
                           (pb_effort){.quick = true}, &timing));
    }
    a->result->half_sms_us = audit->judgement.right && !timing.contended ? timing.stats.median : 0;
    return NULL;
}

const char *pb_time_on_half(const pb_attempt *a, pb_audit *audit) {
    pb_result *result = a->result;
    pb_device half = *a->operands->device;
    const int sms = half.card.multiprocessors;
    PB_TRY(pb_audit_teardown(audit));
    if (pb_device_use_sms(&half, half_of(&half.card))) {
        return NULL;
    }
    result->half_sms =
        half.card.multiprocessors < limiting_share * sms ? half.card.multiprocessors : 0;
    const char *cause =
        result->half_sms && suits_half(result, sms) ? time_again(a, audit, &half) : NULL;
    const bool wrong = !cause && !audit->judgement.right;
    char why[sizeof result->reason];
    snprintf(why, sizeof why, "on %d SMs, %.220s", result->half_sms,
             cause ? cause : audit->judgement.reason);
    (void)pb_audit_teardown(audit); /* The first teardown was the one to report. */
    const bool survived = pb_device_recover();
    PB_TRY(pb_device_use_sms(&half, sms));
    if (!survived) {
        return cause ? cause : "on half of the SMs";
    }
    /* The time that was verified stands. Only a wrong result of our own kernels is a fault: others
     * may count on streams that a green context does not keep in order. */
    if (wrong && audit->variant->role != PB_USER && audit->variant->role != PB_PEER) {
        pb_conclude(result, PB_WRONG, why);
    } else if (cause || wrong) {
        snprintf(result->detail, sizeof result->detail, "%s", why);
        pb_operands_distrust(a->operands);
    }
    return NULL;
}

const char *pb_limit_of(const pb_result *result, const pb_card *card) {
    const pb_floor *floor = &result->floor;
    const double us = result->timing.stats.median;
    if (result->timing.stats.samples == 0 || floor->us == 0 || pb_contended(result)) {
        return NULL;
    }
    if (floor->crosses_pcie) {
        return us < 3 * floor->us ? "pcie" : NULL;
    }
    if (result->half_sms == 0 || result->timing.includes_host) {
        return NULL;
    }
    if (us < 2 * floor->launch_us) {
        return "launch";
    }
    /* The shares of the time, less the launch, that the SMs alone and memory alone would take. */
    const double work_us = us - floor->launch_us;
    const double memory = (floor->memory_us - floor->launch_us) / work_us;
    const double sms = (result->half_sms_us - floor->launch_us) / work_us * result->half_sms /
                       card->multiprocessors;
    if (sms >= limiting_share && sms >= memory) {
        return "sm";
    }
    if (result->half_sms_us == 0 && memory < limiting_share) {
        return NULL;
    }
    const bool in_l2 =
        result->item.warm && pb_problem_cost(&result->item.problem).footprint <= card->l2_bytes;
    return in_l2 || us > SECTOR_BYTES * floor->memory_us ? "l2" : "memory";
}
