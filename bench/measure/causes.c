/* Experiments that find why a variant fails. What they report, they have seen. */
#include "bench/measure/measure.h"

#include "bench/plan/case.h"

#include <math.h>

/* A search may compute references of this many pixels in all. */
static const double most_pixels = 2e8;

pb_result pb_retry(pb_lab *lab, const pb_case *item) {
    return pb_try(lab, item, PB_GOAL_VERIFY, (pb_effort){0});
}

bool pb_fetch_wrong(pb_lab *lab, const pb_case *item, pb_result *result, pb_image *got) {
    *result = pb_retry(lab, item);
    return result->status == PB_WRONG && !result->hint &&
           !pb_operands_result(lab->operands, item->variant, got);
}

pb_case pb_on_image(pb_case item, int pattern, pb_extent size) {
    item.problem.pattern = pattern;
    item.problem.size = size;
    item.problem.unguarded = false;
    return item;
}

static pb_status status_on(pb_lab *lab, const pb_case *item, int pattern, pb_extent size) {
    const pb_case moved = pb_on_image(*item, pattern, size);
    return pb_retry(lab, &moved).status;
}

static bool is_confirmed(pb_lab *lab, const pb_match *match, const pb_problem *failure) {
    const pb_variant tolerant = pb_tolerant(match->item.variant, match->tolerance);
    pb_case item = match->item;
    item.variant = &tolerant;
    const pb_case failed = pb_on_image(item, failure->pattern, failure->size);
    return match->misreading != PB_AS_DEFINED ||
           (pb_retry(lab, &item).status == PB_OK &&
            (!pb_args_of(&failed.problem).out.width || pb_retry(lab, &failed).status == PB_OK));
}

/* Runs the case, and looks for the definition that its output follows. */
static bool try_case(pb_lab *lab, const pb_case *item, double *budget, pb_match *match) {
    pb_result result;
    pb_image got;
    *budget -= pb_area(item->problem.size);
    *match = (pb_match){.item = *item};
    return pb_fetch_wrong(lab, item, &result, &got)
               ? pb_find_match(lab->operands, item, got, budget, match)
               : result.status == PB_OK;
}

enum { MOST_CHANGES = 3 };

/* Of what changes how the variant is run, where a definition only changes how it is judged. */
static const char *other_values(const pb_lab *lab, int axis, const pb_case *item) {
    const pb_op *op = item->problem.op;
    const unsigned untold = item->variant->untold;
    const bool any_radius = op->radius.most && !(op->mask && lab->operands->inputs->mask_path);
    switch (axis) {
    case PB_CHANNELS:
        return untold & PB_UNTOLD_CHANNELS ? op->channels : NULL;
    case PB_RADIUS:
        return untold & PB_UNTOLD_RADIUS && any_radius ? "1,2,3,4,5,6,7,8,10" : NULL;
    case PB_LAYOUT:
        return pb_has_images(op) ? "packed" : NULL;
    case PB_BLOCK:
        return item->block.x ? "16x16,32x32,8x8" : NULL;
    case PB_ORDER:
        return item->problem.channels > 1 && untold ? "chw" : NULL;
    default:
        return pb_axis(op, axis).at_edges && untold ? "valid" : NULL;
    }
}

/* The case's own value comes first. A block that alone makes it crash is left out. */
static pb_list values_to_try(pb_lab *lab, int axis, const pb_case *item) {
    const pb_list others = pb_names_of(other_values(lab, axis, item));
    pb_list all = pb_one_item(pb_value_in(axis, item));
    for (int i = 0; i < others.count; i++) {
        pb_error why;
        pb_case other = *item;
        other.block = axis == PB_BLOCK ? pb_extent_of(others.items[i]) : item->block;
        if (pb_takes(item->problem.op, axis, others.items[i], &why) &&
            (axis != PB_BLOCK || !pb_retry(lab, &other).crashed || pb_retry(lab, item).crashed)) {
            pb_add_item(&all, others.items[i]);
        }
    }
    return all;
}

/* Sets the nth combination. Returns how many settings it changes, or -1 past the last. */
static int combine(const pb_list lists[PB_AXES], size_t nth, pb_case *item) {
    int changes = 0;
    for (int axis = PB_CHANNELS; axis < PB_AXES; axis++) {
        const size_t place = nth % (size_t)lists[axis].count;
        pb_set_value(axis, lists[axis].items[place], item);
        changes += place > 0;
        nth /= (size_t)lists[axis].count;
    }
    return nth == 0 ? changes : -1;
}

bool pb_find_flags(pb_lab *lab, const pb_case *subject, const pb_case *failure, pb_match *match) {
    pb_list lists[PB_AXES];
    for (int axis = 0; axis < PB_AXES; axis++) {
        lists[axis] = values_to_try(lab, axis, subject);
    }
    double budget = most_pixels;
    pb_case item = *subject;
    for (int wanted = 0; wanted <= MOST_CHANGES; wanted++) {
        int changes = 0;
        for (size_t nth = 0; budget > 0 && (changes = combine(lists, nth, &item)) >= 0; nth++) {
            if (changes != wanted || !try_case(lab, &item, &budget, match)) {
                continue;
            }
            /* What passes unchanged is a failure that comes and goes, and no flag explains it. */
            if (match->misreading == PB_AS_DEFINED && !pb_needs_flags(match, subject)) {
                if (pb_retry(lab, subject).status == PB_OK) {
                    return false;
                }
            } else if (is_confirmed(lab, match, &failure->problem)) {
                return true;
            }
        }
    }
    return false;
}

static bool swaps_axes(pb_lab *lab, const pb_case *item) {
    enum { SHORT = 69, LONG = 197 };
    const int noise = PB_PATTERN_noise;
    return status_on(lab, item, noise, (pb_extent){SHORT, SHORT}) == PB_OK &&
           status_on(lab, item, noise, (pb_extent){LONG, LONG}) == PB_OK &&
           status_on(lab, item, noise, (pb_extent){LONG, SHORT}) == PB_WRONG &&
           status_on(lab, item, noise, (pb_extent){SHORT, LONG}) == PB_WRONG;
}

static bool overflows(pb_lab *lab, const pb_case *item) {
    const pb_extent size = item->problem.size;
    if (status_on(lab, item, PB_PATTERN_dark, size) != PB_OK) {
        return false;
    }
    const pb_case white = pb_on_image(*item, PB_PATTERN_white, size);
    const pb_result result = pb_retry(lab, &white);
    const pb_difference *difference = &result.difference;
    return result.status == PB_WRONG && item->problem.op->radius.most &&
           2 * difference->wrong > difference->judged &&
           fabs(difference->first.got) < 0.9 * fabs(difference->first.expected);
}

const char *pb_find_cause(pb_lab *lab, const pb_case *subject) {
    if (swaps_axes(lab, subject)) {
        return "x and y are swapped: it is right on square images, and wrong on wide and on tall "
               "ones. A grid is (blocks across, blocks down), and a row is `width` pixels long.";
    }
    return overflows(lab, subject)
               ? "an overflow: it is right on a dark image, and too low on a white one. Add up in "
                 "an int or a float, not in the type of the pixels."
               : NULL;
}
