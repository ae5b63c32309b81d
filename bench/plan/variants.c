/* An operation's variants, and which problems each can be given. */
#include "bench/plan/case.h"

#include "kernels/registry.h"

#include <string.h>

const pb_variant pb_cpu_variant = {.name = "cpu",
                                   .idea = "the reference, on the host's cores",
                                   .role = PB_CPU,
                                   .follows = PB_EVERY_CASE};

pb_variants pb_variants_of(const pb_op *op) {
    pb_variants variants = {pb_has_images(op), {&pb_cpu_variant}};
    for (int i = 0; pb_variant_at(i) && variants.count < PB_MAX_ITEMS; i++) {
        if (strcmp(pb_variant_at(i)->op, op->name) == 0) {
            variants.items[variants.count++] = pb_variant_at(i);
        }
    }
    return variants;
}

pb_variant pb_tolerant(const pb_variant *variant, double tolerance) {
    pb_variant copy = *variant;
    if (tolerance > copy.differs.tolerance) {
        copy.differs.tolerance = tolerance;
        copy.differs.note = NULL; /* which would not mention it */
    }
    return copy;
}

bool pb_follows(const pb_variant *variant, const pb_problem *problem, pb_error *why) {
    const unsigned follows = pb_choices_followed(variant, pb_choices_of(problem->params));
    const pb_list common = pb_list_of(PB_KIND_WHOLE, problem->op->common_channels);
    if (common.count && !(follows & PB_ANY_TYPE) &&
        !pb_has_item(&common, pb_item("%d", problem->channels))) {
        return pb_fail(why, "it lacks --channels %d", problem->channels);
    }
    for (int axis = PB_CHOICES; axis < PB_AXES; axis++) {
        const pb_param a = pb_axis(problem->op, axis);
        if (a.choice & ~follows && pb_is_chosen(axis, problem)) {
            return pb_fail(why, "it lacks --%s %s", a.name, pb_problem_value(axis, problem));
        }
    }
    return true;
}

pb_list pb_last_radii(const pb_op *op, int channels) {
    const pb_variant *tuned = pb_find_variant(op->name, "tuned");
    pb_list radii = {0};
    for (int radius = 1; tuned && tuned->last_radius && radius < op->radius.most; radius++) {
        radius = tuned->last_radius(channels, radius);
        if (radius < op->radius.most) {
            pb_add_item(&radii, pb_item("%d", radius));
        }
    }
    return radii;
}
