/* How each variant fared over a run. */
#include "bench/report/terminal.h"

#include <string.h>

static bool belongs(const pb_result *result, const pb_outcome *outcome) {
    return result->item.problem.op == outcome->op && result->item.variant == outcome->variant;
}

/* Wrong values say the most, and a crash may come only of the block that we chose. */
static int weight(const pb_result *result) {
    if (!result || !pb_failed(result)) {
        return 0;
    }
    return result->status == PB_WRONG ? 3 : result->crashed ? 2 : 1;
}

static bool appears_before(const pb_result *results, size_t at, const pb_outcome *outcome) {
    while (at > 0 && !belongs(&results[at - 1], outcome)) {
        at--;
    }
    return at > 0;
}

bool pb_next_outcome(const pb_result *results, size_t count, size_t *at, pb_outcome *outcome) {
    do {
        if (*at == count) {
            return false;
        }
        const pb_case *item = &results[*at].item;
        *outcome = (pb_outcome){.op = item->problem.op, .variant = item->variant};
    } while (appears_before(results, (*at)++, outcome));
    for (const pb_result *result = results; result < results + count; result++) {
        if (belongs(result, outcome)) {
            outcome->by_status[result->status]++;
            outcome->failure =
                weight(result) > weight(outcome->failure) ? result : outcome->failure;
            outcome->cannot_tell += pb_cannot_tell(result);
            outcome->includes_host |= result->timing.includes_host;
        }
    }
    return true;
}

static size_t failures(const pb_outcome *outcome) {
    return outcome->by_status[PB_WRONG] + outcome->by_status[PB_ERROR];
}

static void print_counts(FILE *to, const pb_outcome *outcome) {
    fprintf(to, "%zu right", outcome->by_status[PB_OK]);
    if (failures(outcome)) {
        fprintf(to, ", %zu failed", failures(outcome));
    }
    if (outcome->by_status[PB_SKIPPED]) {
        fprintf(to, ", %zu skipped", outcome->by_status[PB_SKIPPED]);
    }
}

static size_t count_skips(const pb_result *results, size_t count, const pb_outcome *outcome,
                          const char *reason) {
    size_t skips = 0;
    for (const pb_result *result = results; result < results + count; result++) {
        skips += result->status == PB_SKIPPED && belongs(result, outcome) &&
                 strcmp(result->reason, reason) == 0;
    }
    return skips;
}

/* The counts, and each reason for a skip with its own. */
static void print_line(FILE *to, const pb_result *results, size_t count,
                       const pb_outcome *outcome) {
    const size_t all = outcome->by_status[PB_SKIPPED];
    print_counts(to, outcome);
    for (size_t i = 0, told = 0; told < all; i++) {
        const char *reason = results[i].reason;
        if (count_skips(results + i, 1, outcome, reason) &&
            !count_skips(results, i, outcome, reason)) {
            const size_t skips = count_skips(results, count, outcome, reason);
            fputs(told ? "; " : " (", to);
            if (skips < all) {
                fprintf(to, "%zu: ", skips);
            }
            told += skips;
            fprintf(to, "%s%s", reason, told < all ? "" : ")");
        }
    }
    fputc('\n', to);
}

/* A check has flat images on purpose, so it has a doubt only where no case could tell. */
static void print_doubt(FILE *to, const pb_result *results, const pb_outcome *outcome) {
    const pb_result *first = results;
    while (!belongs(first, outcome) || !pb_cannot_tell(first)) {
        first++;
    }
    if (first->timing.stats.samples > 0 || outcome->cannot_tell == outcome->by_status[PB_OK]) {
        fprintf(to, "? %s %s, in %zu case%s: %s\n", outcome->op->name, outcome->variant->name,
                outcome->cannot_tell, outcome->cannot_tell == 1 ? "" : "s", first->reason);
    }
}

void pb_print_caveats(FILE *to, const pb_result *results, size_t count) {
    pb_outcome outcome;
    for (size_t at = 0; pb_next_outcome(results, count, &at, &outcome);) {
        const pb_label differs = pb_label_deviation(outcome.variant);
        if (*differs.text && outcome.by_status[PB_OK]) {
            const bool approximate = outcome.variant->differs.min_psnr > 0;
            fprintf(to, "%s %s %s%s: %s\n", approximate ? "~" : "*", outcome.op->name,
                    outcome.variant->name, approximate ? ", which never wins" : "", differs.text);
        }
        if (outcome.cannot_tell) {
            print_doubt(to, results, &outcome);
        }
        if (outcome.includes_host) {
            fprintf(to,
                    "+ %s %s: it waits for the card or launches slowly, so its times include the "
                    "host's\n",
                    outcome.op->name, outcome.variant->name);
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
    pb_outcome total = {0};
    pb_outcome outcome;
    for (size_t at = 0; pb_next_outcome(results, count, &at, &outcome);) {
        const char *verdict = outcome.failure            ? "FAILED"
                              : outcome.by_status[PB_OK] ? "ok"
                                                         : "skipped";
        fprintf(to, "%-9s %-12s %-8s", outcome.op->name, outcome.variant->name, verdict);
        print_line(to, results, count, &outcome);
        for (int status = PB_OK; status <= PB_SKIPPED; status++) {
            total.by_status[status] += outcome.by_status[status];
        }
    }
    pb_print_caveats(to, results, count);
    fprintf(to, "%zu case%s: ", count, count == 1 ? "" : "s");
    print_counts(to, &total);
    fputc('\n', to);
}

void pb_print_exceptions(FILE *to, const pb_result *results, size_t count) {
    pb_outcome outcome;
    for (size_t at = 0; pb_next_outcome(results, count, &at, &outcome);) {
        if (outcome.failure || outcome.by_status[PB_SKIPPED]) {
            fprintf(to, "%s %s: ", outcome.op->name, outcome.variant->name);
            print_line(to, results, count, &outcome);
        }
    }
}
