#include "bench/plan/range.h"

static pb_values radii_of(const pb_operation *operation, int channels) {
    const pb_values lasts = pb_values_of(PB_RADIUS, operation->last_radii[channels]);
    pb_values radii = pb_one_value(1, 0);
    for (int i = 0; i < lasts.count; i++) {
        pb_add_value(&radii, lasts.items[i]);
        pb_add_value(&radii, (pb_extent){lasts.items[i].x + 1, 0});
    }
    pb_add_value(&radii, (pb_extent){pb_largest_radius(operation->op), 0});
    return radii;
}

static void add_rivals(const pb_selection *named, pb_problem problem, pb_plan *plan) {
    for (int v = 0; v < named->variants.count; v++) {
        const pb_variant *variant = named->variants.items[v];
        if (variant->role == PB_TUNED || (variant->role == PB_PEER && !pb_is_costly(variant))) {
            pb_plan_add(plan, (pb_case){.problem = problem, .variant = variant});
        }
    }
}

void pb_plan_range(const pb_selection *named, pb_plan *plan) {
    const pb_operation *operation = named->operation;
    const pb_values sizes =
        named->values[PB_SIZE].count ? named->values[PB_SIZE] : pb_values_of(PB_SIZE, "4k");
    const pb_values channels = named->values[PB_CHANNELS].count
                                   ? named->values[PB_CHANNELS]
                                   : pb_swept_values(PB_CHANNELS, operation);
    for (int i = 0; operation->radii && i < sizes.count * channels.count; i++) {
        pb_problem problem = {.op = operation->op,
                              .size = sizes.items[i / channels.count],
                              .channels = channels.items[i % channels.count].x};
        const pb_values radii = radii_of(operation, problem.channels);
        for (int r = 0; r < radii.count; r++) {
            problem.radius = radii.items[r].x;
            add_rivals(named, problem, plan);
        }
    }
}
