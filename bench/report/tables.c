/* The tables that end a run. Results come in the plan's order. */
#include "bench/report/terminal.h"

#include "bench/plan/case.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TOO_NOISY "too noisy to rank"

/* A timer that ticks every microsecond leaves the fastest kernels half of this. */
enum { NOISY_PCT = 25 };

/* Consecutive results. */
typedef struct {
    const pb_result *first, *end;
} span;

typedef struct {
    char text[80];
} cell;

static bool same_op(const pb_problem *a, const pb_problem *b) {
    return a->op == b->op;
}

/* The results at the start of `rest` that are alike. Empty where `rest` is. */
static span leading(span rest, bool (*alike)(const pb_problem *, const pb_problem *)) {
    span group = {rest.first, rest.first};
    while (group.end < rest.end && alike(&group.first->item.problem, &group.end->item.problem)) {
        group.end++;
    }
    return group;
}

#define FOR_EACH_GROUP(group, all, alike)                                                          \
    for (span group = leading(all, alike); (group).first < (all).end;                              \
         (group) = leading((span){(group).end, (all).end}, alike))

static double median(const pb_result *result) {
    return result->status == PB_OK ? result->timing.stats.median : INFINITY;
}

static bool is_approximate(const pb_variant *variant) {
    return variant->differs.min_psnr > 0;
}

/* `cpu` has no cache setting, so it stands beside both. */
static bool has_cache(const pb_result *result, bool warm) {
    return result->item.warm == warm || result->item.variant->role == PB_CPU;
}

/* Whether a problem gets a line for this cache setting. With `cpu` alone, the warm one. */
static bool is_shown(span problem, bool warm) {
    bool on_gpu = false;
    for (const pb_result *r = problem.first; r < problem.end; r++) {
        if (r->item.variant->role != PB_CPU && r->item.warm == warm) {
            return true;
        }
        on_gpu |= r->item.variant->role != PB_CPU;
    }
    return warm && !on_gpu;
}

/* The variant's fastest block, but a failure before any time. NULL where it has no case. */
static const pb_result *result_of(span problem, bool warm, const pb_variant *variant) {
    const pb_result *chosen = NULL;
    for (const pb_result *r = problem.first; r < problem.end; r++) {
        if (r->item.variant == variant && has_cache(r, warm) &&
            (!chosen || pb_failed(r) || (!pb_failed(chosen) && median(r) < median(chosen)))) {
            chosen = r;
        }
    }
    return chosen;
}

static const pb_result *winner(span problem, bool warm) {
    const pb_result *best = NULL;
    for (const pb_result *r = problem.first; r < problem.end; r++) {
        if (r->status == PB_OK && has_cache(r, warm) && !is_approximate(r->item.variant) &&
            (!best || median(r) < median(best))) {
            best = r;
        }
    }
    return best;
}

static cell time_cell(const char *mark, double us) {
    cell c = {"-"};
    if (us > 0) {
        snprintf(c.text, sizeof c.text, "%s%.*f", mark, us < 1000 ? 1 : 0, us);
    }
    return c;
}

static cell result_cell(const pb_result *result) {
    if (result && result->status != PB_OK) {
        cell c;
        snprintf(c.text, sizeof c.text, "%s", pb_status_name(result->status));
        return c;
    }
    if (!result) {
        return time_cell("", 0);
    }
    const pb_variant *variant = result->item.variant;
    const bool differs = *pb_label_deviation(variant).text;
    char marks[5];
    snprintf(marks, sizeof marks, "%s%s%s%s", pb_cannot_tell(result) ? "?" : "",
             pb_contended(result) ? "!" : "", result->timing.includes_host ? "+" : "",
             is_approximate(variant) ? "~"
             : differs               ? "*"
                                     : "");
    return time_cell(marks, median(result));
}

static cell share_cell(const pb_result *result) {
    cell c = {"-"};
    if (result->floor.us > 0) {
        snprintf(c.text, sizeof c.text, "%.1f%%", 100 * result->floor.us / median(result));
    }
    return c;
}

static double uncertainty(const pb_result *result) {
    return result->timing.stats.ci_pct / 100 * median(result);
}

static bool overlap(const pb_result *a, const pb_result *b) {
    return fabs(median(a) - median(b)) < uncertainty(a) + uncertainty(b);
}

/* Intervals that overlap show two times to be level only if both are narrow. */
static bool too_noisy(const pb_result *a, const pb_result *b) {
    return a != b && overlap(a, b) &&
           fmax(a->timing.stats.ci_pct, b->timing.stats.ci_pct) > NOISY_PCT;
}

/* Its own noise leaves open whether it is the fastest. */
static bool has_unsure_lead(span problem, const pb_result *best) {
    bool unsure = false;
    for (const pb_result *r = problem.first; r < problem.end; r++) {
        unsure |= r != best && r->status == PB_OK && has_cache(r, best->item.warm) &&
                  !is_approximate(r->item.variant) && overlap(r, best);
    }
    return unsure && best->timing.stats.ci_pct > NOISY_PCT;
}

static void print_rank(FILE *to, const pb_result *result, span problem, bool warm, int names) {
    const pb_result *best = winner(problem, warm);
    const pb_case *item = &result->item;
    fprintf(to, "  %-*s %-7s %10s", names, item->variant->name, pb_block_item(item->block),
            result_cell(result).text);
    if (result->status != PB_OK) {
        fprintf(to, "  %s\n", result->reason);
        return;
    }
    fprintf(to, " %6.1f%% %9.1f %9s", result->timing.stats.ci_pct,
            1e-3 * (double)pb_problem_cost(&item->problem).bytes / median(result),
            share_cell(result).text);
    if (is_approximate(item->variant)) {
        fprintf(to, "  approximate, %.1f dB", pb_psnr(&result->difference));
    } else if (result == best ? has_unsure_lead(problem, best) : too_noisy(result, best)) {
        fputs("  " TOO_NOISY, to);
    } else if (result == best) {
        fputs("  fastest", to);
    } else if (overlap(result, best)) {
        fputs("  level with the fastest", to);
    } else {
        fprintf(to, "  %.2fx the time", median(result) / median(best));
    }
    fprintf(to, "%s%s\n", result->limit ? "; limit: " : "", result->limit ? result->limit : "");
}

static int by_time(const void *a, const void *b) {
    const pb_result *x = *(const pb_result *const *)a;
    const pb_result *y = *(const pb_result *const *)b;
    return median(x) != median(y) ? (median(x) > median(y) ? 1 : -1) : (x > y) - (x < y);
}

static void print_ranking(FILE *to, const pb_inputs *inputs, span problem, bool warm) {
    const pb_result *ranked[PB_MAX_RANKED];
    size_t count = 0;
    int names = 12; /* the width of their column */
    for (const pb_result *r = problem.first; r < problem.end; r++) {
        if (has_cache(r, warm)) {
            ranked[count++] = r;
            names = (int)fmax(names, (double)strlen(r->item.variant->name));
        }
    }
    qsort((void *)ranked, count, sizeof *ranked, by_time);
    const pb_problem *p = &problem.first->item.problem;
    fprintf(to, "\n%s, %s, %s, %s\n", p->op->name, pb_label_problem(p).text,
            pb_image_name(inputs, p), warm ? "warm" : "cold");
    fprintf(to, "  %-*s %-7s %10s %7s %9s %9s\n", names, "variant", "block", "median us", "+/-",
            "GB/s", "of floor");
    for (size_t i = 0; i < count; i++) {
        print_rank(to, ranked[i], problem, warm, names);
    }
}

static pb_variants variants_in(span op) {
    pb_variants variants = {0};
    pb_outcome outcome;
    for (size_t at = 0; pb_next_outcome(op.first, (size_t)(op.end - op.first), &at, &outcome);) {
        variants.items[variants.count++] = outcome.variant;
    }
    return variants;
}

static int column_width(const pb_variant *variant) {
    const int name = (int)strlen(variant->name);
    return name > 7 ? name : 7;
}

static void print_pivot_line(FILE *to, const pb_inputs *inputs, const pb_variants *variants,
                             span problem, bool warm) {
    const pb_problem *p = &problem.first->item.problem;
    fprintf(to, "%-10s %2d %4d %-8s %-5s", pb_size_item(p->size), p->channels, p->radius,
            pb_image_name(inputs, p), warm ? "warm" : "cold");
    for (int v = 0; v < variants->count; v++) {
        fprintf(to, " %*s", column_width(variants->items[v]),
                result_cell(result_of(problem, warm, variants->items[v])).text);
    }
    const pb_result *best = winner(problem, warm);
    if (best) {
        fprintf(to, " %7s %8s  %s", time_cell("", best->floor.us).text, share_cell(best).text,
                has_unsure_lead(problem, best) ? TOO_NOISY : best->item.variant->name);
    }
    fprintf(to, "%s\n", pb_label_choices(p).text);
}

static void print_pivot(FILE *to, const pb_inputs *inputs, span op) {
    const pb_variants variants = variants_in(op);
    const pb_problem *first = &op.first->item.problem;
    const int name = (int)strlen(pb_image_name(inputs, first));
    fprintf(to, "\n%s: median us, with each variant's faster block\n", first->op->name);
    fprintf(to, "%-10s %2s %4s %-*s %-5s", "size", "ch", "r", name > 8 ? name : 8, "input",
            "cache");
    for (int v = 0; v < variants.count; v++) {
        fprintf(to, " %*s", column_width(variants.items[v]), variants.items[v]->name);
    }
    fprintf(to, " %7s %8s  %s\n", "floor", "of floor", "fastest");
    FOR_EACH_GROUP(problem, op, pb_same_problem) {
        for (int warm = 0; warm < 2; warm++) {
            if (is_shown(problem, warm)) {
                print_pivot_line(to, inputs, &variants, problem, warm);
            }
        }
    }
}

/* The geometric mean of the ratio of their times, over the problems that both got right and that
 * can be ranked. */
static void print_ratio(FILE *to, span op, const pb_variant *user, const pb_variant *rival) {
    double logs = 0;
    int count = 0;
    FOR_EACH_GROUP(problem, op, pb_same_problem) {
        for (int warm = 0; warm < 2; warm++) {
            const pb_result *mine = result_of(problem, warm, user);
            const pb_result *theirs = result_of(problem, warm, rival);
            if (mine && theirs && mine->status == PB_OK && theirs->status == PB_OK &&
                !too_noisy(mine, theirs)) {
                logs += log(median(mine) / median(theirs));
                count++;
            }
        }
    }
    if (count > 1) {
        fprintf(to, "%s takes %.2fx the time of %s (geometric mean of %d problems)\n", user->name,
                exp(logs / count), rival->name, count);
    }
}

static void print_standings(FILE *to, span op) {
    const pb_variants variants = variants_in(op);
    for (int u = 0; u < variants.count; u++) {
        for (int r = 0; r < variants.count && variants.items[u]->role == PB_USER; r++) {
            const pb_variant *rival = variants.items[r];
            if (r != u && rival->role != PB_CPU && !is_approximate(rival)) {
                print_ratio(to, op, variants.items[u], rival);
            }
        }
    }
}

static void print_rankings(FILE *to, const pb_inputs *inputs, span op) {
    FOR_EACH_GROUP(problem, op, pb_same_problem) {
        for (int warm = 0; warm < 2; warm++) {
            if (is_shown(problem, warm)) {
                print_ranking(to, inputs, problem, warm);
            }
        }
    }
}

void pb_print_times(FILE *to, const pb_inputs *inputs, const pb_result *results, size_t count) {
    const span all = {results, results + count};
    FOR_EACH_GROUP(op, all, same_op) {
        const size_t own = (size_t)(op.end - op.first);
        if (op.first->item.problem.op->stages) {
            pb_print_frames(to, inputs, op.first, own);
            pb_print_caveats(to, op.first, own);
            continue;
        }
        if (count <= PB_MAX_RANKED) {
            print_rankings(to, inputs, op);
        } else {
            print_pivot(to, inputs, op);
            pb_print_exceptions(to, op.first, own);
        }
        pb_print_caveats(to, op.first, own);
        print_standings(to, op);
        pb_print_energy(to, op.first, own);
    }
}
