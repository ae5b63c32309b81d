#include "bench/plan/choices.h"

static pb_extent settled_value(int axis, const pb_op *op, pb_choices choices) {
    return pb_value_in(axis, &(pb_case){.problem.choices = pb_settled(op, choices)});
}

pb_label pb_label_choice(int axis, const pb_problem *problem) {
    return problem->op->choices & pb_axes[axis].choice
               ? pb_label_value(axis, settled_value(axis, problem->op, problem->choices))
               : (pb_label){""};
}

bool pb_is_chosen(int axis, const pb_problem *problem) {
    return !pb_same_extent(settled_value(axis, problem->op, problem->choices),
                           settled_value(axis, problem->op, (pb_choices){0}));
}

static bool is_in_usual_range(const pb_problem *problem, pb_error *why) {
    const pb_names more = pb_names_of(problem->op->more_channels);
    if (pb_find_name(&more, pb_label_number((pb_extent){problem->channels, 0}).text) >= 0) {
        return pb_fail(why, "it lacks --channels %d", problem->channels);
    }
    return problem->radius <= problem->op->max_radius ||
           pb_fail(why, "it lacks radii above %d", problem->op->max_radius);
}

bool pb_follows(const pb_variant *variant, const pb_problem *problem, pb_error *why) {
    unsigned follows = variant->role == PB_USER ? PB_ALL_CHOICES : variant->follows;
    if (variant->own_border &&
        !pb_border_differs(variant, pb_settled(problem->op, problem->choices))) {
        follows |= PB_ANY_BORDER;
    }
    for (int axis = PB_CHOICES; axis < pb_axis_count; axis++) {
        if (pb_axes[axis].choice & ~follows && pb_is_chosen(axis, problem)) {
            return pb_fail(why, "it lacks --%s %s", pb_axes[axis].name,
                           pb_label_choice(axis, problem).text);
        }
    }
    return follows & PB_ANY_RANGE || is_in_usual_range(problem, why);
}

bool pb_border_differs(const pb_variant *variant, pb_choices settled) {
    return variant->differs.border &&
           !(variant->own_border && variant->own_border == settled.border);
}
