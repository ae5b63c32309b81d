#include "bench/tally.h"

static bool belongs(const pb_result *result, const pb_tally *tally) {
    return result->item.problem.op == tally->op && result->item.variant == tally->variant;
}

static int weight(const pb_result *result) {
    if (!result || !pb_failed(result)) {
        return 0;
    }
    return result->crashed ? 3 : result->status == PB_WRONG ? 2 : 1;
}

static bool appears_before(const pb_result *results, size_t at, const pb_tally *tally) {
    while (at > 0 && !belongs(&results[at - 1], tally)) {
        at--;
    }
    return at > 0;
}

bool pb_next_tally(const pb_result *results, size_t count, size_t *at, pb_tally *tally) {
    do {
        if (*at == count) {
            return false;
        }
        const pb_case *item = &results[*at].item;
        *tally = (pb_tally){.op = item->problem.op, .variant = item->variant};
    } while (appears_before(results, (*at)++, tally));
    for (const pb_result *result = results; result < results + count; result++) {
        if (belongs(result, tally)) {
            tally->by_status[result->status]++;
            tally->failure = weight(result) > weight(tally->failure) ? result : tally->failure;
            tally->skip = !tally->skip && result->status == PB_SKIPPED ? result : tally->skip;
        }
    }
    return true;
}

static size_t failures(const pb_tally *tally) {
    return tally->by_status[PB_WRONG] + tally->by_status[PB_ERROR];
}

static void print_counts(FILE *to, const pb_tally *tally) {
    fprintf(to, "%zu right", tally->by_status[PB_OK]);
    if (failures(tally)) {
        fprintf(to, ", %zu failed", failures(tally));
    }
    if (tally->by_status[PB_SKIPPED]) {
        fprintf(to, ", %zu skipped", tally->by_status[PB_SKIPPED]);
    }
    if (tally->skip) {
        fprintf(to, " (%s)", tally->skip->reason);
    }
    fputc('\n', to);
}

void pb_print_caveats(FILE *to, const pb_result *results, size_t count) {
    pb_tally tally;
    for (size_t at = 0; pb_next_tally(results, count, &at, &tally);) {
        const pb_label differs = pb_label_deviation(tally.variant);
        if (*differs.text && tally.by_status[PB_OK]) {
            const bool approximate = tally.variant->differs.min_psnr > 0;
            fprintf(to, "%s %s %s%s: %s\n", approximate ? "~" : "*", tally.op->name,
                    tally.variant->name, approximate ? ", which never wins" : "", differs.text);
        }
    }
    size_t contended = 0;
    for (size_t i = 0; i < count; i++) {
        contended += pb_contended(&results[i]);
    }
    if (contended) {
        fprintf(to, "! another process was on the card during %zu case%s\n", contended,
                contended == 1 ? "" : "s");
    }
}

void pb_print_verdicts(FILE *to, const pb_result *results, size_t count) {
    pb_tally total = {0};
    pb_tally tally;
    for (size_t at = 0; pb_next_tally(results, count, &at, &tally);) {
        const char *verdict = tally.failure ? "FAILED" : tally.by_status[PB_OK] ? "ok" : "skipped";
        fprintf(to, "%-9s %-12s %-8s", tally.op->name, tally.variant->name, verdict);
        print_counts(to, &tally);
        for (int status = PB_OK; status <= PB_SKIPPED; status++) {
            total.by_status[status] += tally.by_status[status];
        }
    }
    pb_print_caveats(to, results, count);
    fprintf(to, "%zu case%s: ", count, count == 1 ? "" : "s");
    print_counts(to, &total);
}

void pb_print_exceptions(FILE *to, const pb_result *results, size_t count) {
    pb_tally tally;
    for (size_t at = 0; pb_next_tally(results, count, &at, &tally);) {
        if (tally.failure || tally.skip) {
            fprintf(to, "%s %s: ", tally.op->name, tally.variant->name);
            print_counts(to, &tally);
        }
    }
}
