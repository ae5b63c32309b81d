/* What became of a case. */
#include "bench/measure/measure.h"

#include <stdio.h>
#include <string.h>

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

void pb_conclude(pb_result *result, pb_status status, const char *reason) {
    result->status = status;
    result->timing = status == PB_OK ? result->timing : (pb_timing){0};
    snprintf(result->reason, sizeof result->reason, "%.*s", (int)strcspn(reason, "\n"), reason);
    const char *more = strchr(reason, '\n');
    snprintf(result->detail, sizeof result->detail, "%s", more ? more + 1 : "");
}

void pb_record(const pb_judgement *judgement, pb_result *result) {
    pb_conclude(result, judgement->right ? PB_OK : PB_WRONG, judgement->reason);
    result->difference = judgement->difference;
    result->hint = judgement->hint;
}

void pb_conclude_from(const char *cause, pb_result *result) {
    if (result->crashed) {
        char reason[sizeof result->reason + sizeof result->detail];
        snprintf(reason, sizeof reason, "it crashed the CUDA context: %s",
                 cause ? cause : "after a wrong result");
        pb_conclude(result, PB_ERROR, reason);
    } else if (cause && strncmp(cause, PB_SKIP, strlen(PB_SKIP)) == 0) {
        pb_conclude(result, PB_SKIPPED, cause + strlen(PB_SKIP));
    } else if (cause) {
        pb_conclude(result, strcmp(cause, PB_OUT_OF_MEMORY) == 0 ? PB_SKIPPED : PB_ERROR, cause);
    }
}
