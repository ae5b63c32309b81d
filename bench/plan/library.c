/* The library's two sweeps. */
#include "bench/plan/plan.h"

static const pb_extent odd_size = {7679, 4319};
static const int batched_sides[] = {224, 32, 28};

/* Unless they are named, the first two, since a third teaches nothing more. */
static pb_list channels_of(const pb_selection *named) {
    pb_list channels = pb_selected(named, PB_CHANNELS);
    channels.count = named->values[PB_CHANNELS].count || channels.count < 2 ? channels.count : 2;
    return channels;
}

static void add_radii(pb_case item, pb_extent size, int axis, const char *value,
                      const pb_list *radii, pb_plan *plan) {
    item.problem.size = size;
    pb_set_value(axis, value, &item);
    for (int r = 0; r < radii->count; r++) {
        item.problem.radius = pb_whole_of(radii->items[r]);
        pb_plan_add(plan, item);
    }
}

/* In an order that shares inputs and references. */
static void add_buffers(pb_case item, const pb_list *radii, pb_plan *plan) {
    const pb_op *op = item.problem.op;
    const pb_list layouts = pb_names_of(pb_axis(op, PB_LAYOUT).values);
    for (int i = 0; i < radii->count * layouts.count; i++) {
        const pb_list radius = pb_one_item(radii->items[i / layouts.count]);
        add_radii(item, odd_size, PB_LAYOUT, layouts.items[i % layouts.count], &radius, plan);
    }
    /* Edges cost most in the widest window. */
    const pb_list widest = pb_one_item(radii->items[radii->count - 1]);
    for (int axis = PB_PARAMS; axis < PB_BATCH; axis++) {
        const pb_param param = pb_axis(op, axis);
        const pb_list values = pb_list_of(param.kind, param.at_edges ? param.suspects : NULL);
        for (int i = 0; i < values.count; i++) {
            if (!param.usual || pb_find_item(&values, param.usual) != i) {
                add_radii(item, odd_size, axis, values.items[i], &widest, plan);
            }
        }
    }
    /* Each batch has as many pixels as the one image, and takes the middle radius. */
    const pb_list radius = pb_one_item(radii->items[(radii->count - 1) / 2]);
    pb_set_value(PB_LAYOUT, "packed", &item);
    for (size_t i = 0; op->batches && i < sizeof batched_sides / sizeof *batched_sides; i++) {
        const pb_extent size = {batched_sides[i], batched_sides[i]};
        add_radii(item, size, PB_BATCH, pb_item("%d", (int)(pb_area(odd_size) / pb_area(size))),
                  &radius, plan);
    }
}

void pb_plan_library(const pb_selection *named, pb_plan *plan) {
    const pb_list radii = named->values[PB_RADIUS].count
                              ? named->values[PB_RADIUS]
                              : pb_list_of(PB_KIND_WHOLE, named->op->headline);
    const pb_list channels = channels_of(named);
    for (int v = 0; v < named->variants.count; v++) {
        pb_case item = {pb_usual_problem(named->op, odd_size), .variant = named->variants.items[v]};
        for (int c = 0; c < channels.count && item.variant->role == PB_TUNED; c++) {
            item.problem.channels = pb_whole_of(channels.items[c]);
            add_buffers(item, &radii, plan);
        }
    }
}

static pb_list radii_in_range(const pb_op *op, int channels) {
    const pb_list lasts = pb_last_radii(op, channels);
    pb_list radii = pb_one_item("1");
    for (int i = 0; i < lasts.count; i++) {
        pb_add_item(&radii, lasts.items[i]);
        pb_add_item(&radii, pb_item("%d", pb_whole_of(lasts.items[i]) + 1));
    }
    pb_add_item(&radii, pb_item("%d", op->radius.most));
    return radii;
}

void pb_plan_range(const pb_selection *named, pb_plan *plan) {
    const pb_list sizes = named->values[PB_SIZE].count ? named->values[PB_SIZE] : pb_one_item("4k");
    const pb_list channels = channels_of(named);
    for (int i = 0; named->op->radius.most && i < sizes.count * channels.count; i++) {
        pb_case item = {
            .problem = pb_usual_problem(named->op, pb_extent_of(sizes.items[i / channels.count]))};
        item.problem.channels = pb_whole_of(channels.items[i % channels.count]);
        const pb_list radii = radii_in_range(named->op, item.problem.channels);
        for (int n = 0; n < radii.count * named->variants.count; n++) {
            item.problem.radius = pb_whole_of(radii.items[n / named->variants.count]);
            item.variant = named->variants.items[n % named->variants.count];
            if (item.variant->role == PB_TUNED ||
                (item.variant->role == PB_PEER && !pb_is_costly(item.variant))) {
                pb_plan_add(plan, item);
            }
        }
    }
}
