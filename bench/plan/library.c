#include "bench/plan/library.h"

enum { BATCH = 64 };
static const pb_extent odd_size = {7679, 4319};
static const pb_extent frame = {640, 480};
static const pb_extent all_frames = {5120, 3840}; /* as many pixels as the batch */

static void add(pb_case item, pb_extent size, pb_choices choices, const pb_values *radii,
                pb_plan *plan) {
    item.problem.size = size;
    item.problem.choices = choices;
    for (int r = 0; r < radii->count; r++) {
        item.problem.radius = radii->items[r].x;
        pb_plan_add(plan, item);
    }
}

/* In an order that shares inputs and references. */
static void add_cases(pb_case item, const pb_values *radii, pb_plan *plan) {
    const pb_op *op = item.problem.op;
    for (int r = 0; r < radii->count; r++) {
        const pb_values radius = {1, {radii->items[r]}};
        for (pb_layout layout = PB_PITCHED; layout <= PB_CROP; layout++) {
            add(item, odd_size, (pb_choices){.layout = layout}, &radius, plan);
        }
    }
    for (pb_border border = PB_BORDER_ZERO; op->border && border < PB_BORDER_CLIP; border++) {
        if (border != op->border) {
            add(item, odd_size, (pb_choices){.border = border}, radii, plan);
        }
    }
    if (op->choices & PB_ANY_BATCH) {
        add(item, all_frames, (pb_choices){0}, radii, plan);
        add(item, frame, (pb_choices){.batch = BATCH}, radii, plan);
    }
}

void pb_plan_library(const pb_selection *named, pb_plan *plan) {
    const pb_operation *operation = named->operation;
    const pb_values radii = named->values[PB_RADIUS].count
                                ? named->values[PB_RADIUS]
                                : pb_values_of(PB_RADIUS, operation->headline);
    const pb_values channels = named->values[PB_CHANNELS].count
                                   ? named->values[PB_CHANNELS]
                                   : pb_swept_values(PB_CHANNELS, operation);
    for (int v = 0; v < named->variants.count; v++) {
        for (int c = 0; c < channels.count && named->variants.items[v]->role == PB_TUNED; c++) {
            const pb_problem problem = {.op = operation->op, .channels = channels.items[c].x};
            add_cases((pb_case){.problem = problem, .variant = named->variants.items[v]}, &radii,
                      plan);
        }
    }
}
