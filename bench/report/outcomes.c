#include "bench/report/outcomes.h"

static bool belongs(const pb_result *result, const pb_outcome *outcome) {
    return result->item.problem.op == outcome->op && result->item.variant == outcome->variant;
}

static int weight(const pb_result *result) {
    if (!result || !pb_failed(result)) {
        return 0;
    }
    return result->crashed ? 3 : result->status == PB_WRONG ? 2 : 1;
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
            outcome->skip = !outcome->skip && result->status == PB_SKIPPED ? result : outcome->skip;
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
    if (outcome->skip) {
        fprintf(to, " (%s)", outcome->skip->reason);
    }
    fputc('\n', to);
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
        print_counts(to, &outcome);
        for (int status = PB_OK; status <= PB_SKIPPED; status++) {
            total.by_status[status] += outcome.by_status[status];
        }
    }
    pb_print_caveats(to, results, count);
    fprintf(to, "%zu case%s: ", count, count == 1 ? "" : "s");
    print_counts(to, &total);
}

void pb_print_exceptions(FILE *to, const pb_result *results, size_t count) {
    pb_outcome outcome;
    for (size_t at = 0; pb_next_outcome(results, count, &at, &outcome);) {
        if (outcome.failure || outcome.skip) {
            fprintf(to, "%s %s: ", outcome.op->name, outcome.variant->name);
            print_counts(to, &outcome);
        }
    }
}
