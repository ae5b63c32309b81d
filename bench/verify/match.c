#include "bench/verify/match.h"

#include "bench/plan/axes.h"
#include "bench/verify/compare.h"
#include "bench/verify/weights.h"

#include <stdio.h>

enum { MOST_CHANGES = 4 };

static void offer(pb_selection *tries, int axis, const pb_op *op, const char *list) {
    const pb_values more = pb_values_of(axis, list);
    for (int i = 0; i < more.count; i++) {
        pb_error why;
        if (pb_takes(axis, &(pb_request){0}, op, more.items[i], &why)) {
            pb_add_value(&tries->values[axis], more.items[i]);
        }
    }
}

/* Each list starts with the case's own value. */
static void list_tries(const pb_case *item, pb_image in, pb_image got, pb_selection *tries) {
    const pb_op *op = item->problem.op;
    const double radius = item->problem.radius > 0 ? item->problem.radius : 1;
    char sigmas[96];
    snprintf(sigmas, sizeof sigmas, "%g,%g,0.5,1,1.5,2,3", radius / 2, radius);
    for (int axis = 0; axis < pb_axis_count; axis++) {
        tries->values[axis] = (pb_values){1, {pb_value_in(axis, item)}};
    }
    offer(tries, PB_BORDER, op, pb_axes[PB_BORDER].names);
    offer(tries, PB_ROUNDING, op, pb_axes[PB_ROUNDING].names);
    offer(tries, PB_CLAMP, op, pb_axes[PB_CLAMP].names);
    offer(tries, PB_SIGMA, op, sigmas);
    /* With a rounding or a clamp to choose, the choices above can say all that it stands for. */
    offer(tries, PB_LIKE, op, op->choices & (PB_ANY_ROUNDING | PB_ANY_CLAMP) ? NULL : "opencv");
    pb_extent fitted;
    if (op->choices & PB_ANY_WEIGHTS && pb_fit_weights(in, got, &fitted) &&
        !pb_same_extent(fitted, pb_values_of(PB_WEIGHTS, "0.299,0.587,0.114").items[0])) {
        offer(tries, PB_WEIGHTS, op, pb_label_value(PB_WEIGHTS, fitted).text);
    }
}

/* Weights count double: they come with a tolerance, which would cover for another rounding. */
static int count_changes(const pb_case *item, const pb_match *candidate) {
    int changes = candidate->misreading != PB_AS_DEFINED ? 3 : 0;
    for (int axis = PB_CHOICES; axis < pb_axis_count; axis++) {
        if (!pb_same_extent(pb_value_in(axis, item), pb_value_in(axis, &candidate->item))) {
            changes += axis == PB_WEIGHTS ? 2 : 1;
        }
    }
    return changes;
}

static size_t count_wrong(const pb_rules *rules, pb_image expected, pb_image got) {
    pb_difference difference = {0};
    pb_compare_rows(rules, expected, 0, (int)pb_row_count(got), got.data, got.pitch, &difference);
    return difference.wrong;
}

/* The values that are wrong under the candidate, if none is more than a level too far off. */
static size_t distance(pb_args args, pb_image got, pb_match *candidate) {
    const pb_op *op = candidate->item.problem.op;
    args.choices = candidate->item.problem.choices;
    if (!pb_misreading_applies(candidate->misreading, &args) ||
        !pb_compute_misread(op, &args, candidate->misreading)) {
        return SIZE_MAX;
    }
    pb_rules rules = pb_rules_for(op, &args, candidate->item.variant);
    const size_t wrong = count_wrong(&rules, args.out, got);
    candidate->tolerance = wrong ? ++rules.tolerance : 0;
    return !wrong || (got.type == PB_U8 && !count_wrong(&rules, args.out, got)) ? wrong : SIZE_MAX;
}

bool pb_find_match(const pb_operands *operands, const pb_case *item, pb_image got, double *budget,
                   pb_match *match) {
    pb_selection tries = {0};
    pb_args args = operands->args;
    if (item->variant->differs.min_psnr > 0 || !pb_image_alloc(&args.out)) {
        return false;
    }
    list_tries(item, args.in, got, &tries);
    size_t least = SIZE_MAX;
    for (int changes = 0; changes <= MOST_CHANGES; changes++) {
        pb_match candidate = {.item = *item};
        for (size_t nth = 0;
             least > 0 && *budget > 0 &&
             pb_combine(&tries, PB_REFERENCE, nth / PB_MISREADINGS, &candidate.item);
             nth++) {
            candidate.misreading = (pb_misreading)(nth % PB_MISREADINGS);
            if (count_changes(item, &candidate) == changes) {
                const size_t wrong = distance(args, got, &candidate);
                *budget -= pb_area(item->problem.size) * (1 + item->problem.radius / 32.0);
                *match = wrong < least ? candidate : *match;
                least = wrong < least ? wrong : least;
            }
        }
    }
    pb_image_free(&args.out);
    return least != SIZE_MAX;
}

bool pb_needs_flags(const pb_match *match, const pb_case *item) {
    return match->tolerance > 0 || !pb_same_extent(item->block, match->item.block) ||
           !pb_same_problem(&item->problem, &match->item.problem);
}
