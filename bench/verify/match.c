/* The definition under which a wrong result would have been right. */
#include "bench/verify/diagnosis.h"

#include "bench/plan/case.h"
#include "bench/verify/compare.h"

#include <math.h>
#include <string.h>

enum { MOST_CHANGES = 4, MISREADING_CHANGES = 2, GUESS_CHANGES = 3 };

/* Each list starts with the case's own value. */
static void list_suspects(const pb_case *item, const pb_args *args, pb_image got,
                          pb_list tries[PB_AXES]) {
    for (int axis = 0; axis < PB_AXES; axis++) {
        const pb_param param = pb_axis(args->op, axis);
        char guessed[256] = "";
        if (param.guess) {
            param.guess(args, got, guessed, sizeof guessed);
        }
        pb_list more = {0};
        pb_error why;
        (void)pb_parse_list(param.kind, *guessed ? guessed : param.suspects, false, &more, &why);
        tries[axis] = pb_one_item(pb_value_in(axis, item));
        for (int i = 0; i < more.count; i++) {
            if (pb_takes(args->op, axis, more.items[i], &why)) {
                pb_add_item(&tries[axis], more.items[i]);
            }
        }
    }
}

/* A guessed number comes late: it can stand in for a misreading, or bring a tolerance that covers
 * for another change. */
static int count_changes(const pb_case *item, const pb_match *candidate) {
    int changes = candidate->misreading != PB_AS_DEFINED ? MISREADING_CHANGES : 0;
    for (int axis = PB_PARAMS; axis < PB_BATCH; axis++) {
        if (strcmp(pb_value_in(axis, item), pb_value_in(axis, &candidate->item)) != 0) {
            changes += pb_axis(item->problem.op, axis).guess ? GUESS_CHANGES : 1;
        }
    }
    return changes;
}

/* The values that are wrong under the candidate, if none is far off: by more than a further level,
 * or for floats by more than FP16 or TF32 would explain. */
static size_t distance(pb_args args, pb_image got, pb_match *candidate) {
    const pb_args own = pb_args_of(&candidate->item.problem);
    args.choices = own.choices;
    memcpy(args.params, own.params, sizeof args.params);
    const bool fits = own.out.width == got.width && own.out.height == got.height &&
                      pb_image_bytes(own.out) == pb_image_bytes(got);
    if (!fits || !pb_misreading_applies(candidate->misreading, &args) ||
        !pb_compute_misread(&args, candidate->misreading)) {
        return SIZE_MAX;
    }
    const pb_rules rules = pb_rules_for(&args, candidate->item.variant);
    const pb_difference found = pb_judge_image(&rules, args.out, got).difference;
    const bool floats = pb_is_float(got.type);
    /* Other images and radii will show a somewhat larger error. */
    const double enough = floats ? pow(10, ceil(log10(3 * found.largest))) : rules.tolerance + 1;
    candidate->largest = found.largest;
    candidate->tolerance = found.wrong ? enough : 0;
    return !found.wrong || found.largest <= (floats ? 0.003 : enough) ? found.wrong : SIZE_MAX;
}

bool pb_find_match(const pb_operands *operands, const pb_case *item, pb_image got, double *budget,
                   pb_match *match) {
    pb_list tries[PB_AXES];
    pb_args args = operands->args;
    if (item->variant->differs.min_psnr > 0 || !pb_image_alloc(&args.out)) {
        return false;
    }
    list_suspects(item, &args, got, tries);
    size_t least = SIZE_MAX;
    pb_match candidate = {.item = *item};
    for (int changes = 0; changes <= MOST_CHANGES; changes++) {
        for (size_t nth = 0; least > 0 && *budget > 0 &&
                             pb_combine(tries, PB_REFERENCE, nth / PB_MISREADINGS, &candidate.item);
             nth++) {
            candidate.misreading = (pb_misreading)(nth % PB_MISREADINGS);
            if (count_changes(item, &candidate) == changes) {
                size_t wrong = distance(args, got, &candidate);
                *budget -= pb_area(item->problem.size) * (1 + item->problem.radius / 32.0);
                if (wrong != SIZE_MAX && candidate.misreading != PB_AS_DEFINED) {
                    wrong++; /* Flags that match as well are of more use. */
                    candidate.resembles = candidate.misreading;
                }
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
