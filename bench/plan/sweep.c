#include "bench/plan/sweep.h"

#include <string.h>

static const pb_extent full_hd = {1920, 1080};
static const pb_extent mapped_size = {3840, 2160};
static const pb_extent largest = {7680, 4320};
static const pb_extent odd_size = {7679, 4319};

typedef struct {
    const pb_selection *named;
    pb_selection all; /* with the defaults filled in */
    const pb_request *request;
    pb_plan *plan;
} sweep;

/* `tuned` or, where the operation has none, the top of its ladder. */
static const pb_variant *showpiece(const pb_variants *variants) {
    const pb_variant *chosen = variants->items[0];
    for (int i = 0; i < variants->count && chosen->role != PB_TUNED; i++) {
        const pb_variant *variant = variants->items[i];
        if (variant->role == PB_TUNED ||
            (variant->role == PB_LADDER && !variant->differs.min_psnr)) {
            chosen = variant;
        }
    }
    return chosen;
}

static void narrow_to_one(pb_selection *all, bool showcase) {
    pb_values *sizes = &all->values[PB_SIZE];
    while (sizes->count > 1 && pb_area(sizes->items[sizes->count - 1]) > pb_area(largest)) {
        sizes->count--;
    }
    sizes->items[0] = showcase ? sizes->items[sizes->count - 1] : full_hd;
    all->values[PB_RADIUS].items[0].x =
        showcase ? all->operation->showcase_radius : all->operation->radius;
    for (int axis = 0; axis < pb_axis_count; axis++) {
        all->values[axis].count = 1;
    }
}

static void narrow_to_quick(pb_selection *all) {
    pb_values *sizes = &all->values[PB_SIZE];
    pb_values *radii = &all->values[PB_RADIUS];
    if (!all->operation->sizes) {
        sizes->count--;
    } else if (sizes->count > 2) {
        *sizes = (pb_values){2, {sizes->items[0], sizes->items[sizes->count - 1]}};
    }
    radii->count = (radii->count + 1) / 2;
    for (int i = 0; i < radii->count; i++) {
        radii->items[i] = radii->items[2 * i];
    }
    all->values[PB_CHANNELS].count = 1;
}

static pb_selection with_defaults(const pb_selection *named, const pb_request *request) {
    pb_selection all = *named;
    for (int axis = 0; axis < pb_axis_count; axis++) {
        all.values[axis] = pb_swept_values(axis, named->operation);
    }
    if (request->output || request->showcase) {
        narrow_to_one(&all, request->showcase);
    } else if (request->quick) {
        narrow_to_quick(&all);
    }
    if (request->output && request->variants.count == 0) {
        all.variants = (pb_variants){1, {showpiece(&named->variants)}};
    }
    for (int axis = 0; axis < pb_axis_count; axis++) {
        all.values[axis] = named->values[axis].count ? named->values[axis] : all.values[axis];
    }
    return all;
}

static bool is_named(const sweep *s, int axis) {
    return s->named->values[axis].count > 0;
}

static bool is_open(const sweep *s, int axis) {
    return !is_named(s, axis) && s->all.values[axis].count > 1;
}

/* The cases of the README's table. */
static bool is_headline(const sweep *s, const pb_problem *problem) {
    const pb_values *sizes = &s->all.values[PB_SIZE];
    const pb_values radii = pb_values_of(PB_RADIUS, s->all.operation->headline);
    return (!is_open(s, PB_SIZE) ||
            pb_same_extent(problem->size, sizes->items[sizes->count - 1])) &&
           (!is_open(s, PB_RADIUS) || pb_has_value(&radii, (pb_extent){problem->radius, 0})) &&
           (!is_open(s, PB_CHANNELS) ||
            problem->channels == s->all.values[PB_CHANNELS].items[0].x) &&
           (!is_open(s, PB_PATTERN) || problem->pattern == PB_PATTERN_noise);
}

/* Slow variants are spared the defaults that would teach nothing more. */
static bool is_thinned_out(const sweep *s, const pb_problem *problem, const pb_variant *variant) {
    if (pb_is_costly(variant)) {
        return !is_headline(s, problem);
    }
    if (is_named(s, PB_SIZE)) {
        return false;
    }
    if (variant->role == PB_CPU) {
        return pb_area(problem->size) > pb_area(full_hd) &&
               !pb_same_extent(problem->size, s->all.values[PB_SIZE].items[0]);
    }
    const bool more_colour = s->all.operation->radii && problem->channels > 1 &&
                             !is_named(s, PB_CHANNELS) &&
                             pb_has_value(&s->all.values[PB_CHANNELS], (pb_extent){1, 0});
    return variant->role == PB_LADDER && more_colour && !pb_same_extent(problem->size, full_hd);
}

/* A user's kernel may take seconds a frame at the largest radius, so it gets one channel count. */
static bool takes_extra(const sweep *s, const pb_problem *problem, const pb_variant *variant) {
    return variant->role == PB_TUNED || (variant->role == PB_PEER && !pb_is_costly(variant)) ||
           (variant->role == PB_USER && problem->channels == s->all.values[PB_CHANNELS].items[0].x);
}

/* A full run of the project's own kernels, on any image. */
static bool is_default_run(const sweep *s) {
    const pb_request *request = s->request;
    return !request->quick && !request->output && !request->showcase && !request->yours &&
           request->mode == PB_MODE_TIME && request->variants.count == 0 &&
           request->named[PB_SIZE].count == 0 && request->named[PB_RADIUS].count == 0;
}

static bool is_mapped(const sweep *s, const pb_case *item) {
    const pb_names steps = pb_names_of("naive,shared,constant");
    const pb_problem *problem = &item->problem;
    return is_default_run(s) && s->all.operation->maps_blocks && !is_named(s, PB_BLOCK) &&
           pb_find_name(&steps, item->variant->name) >= 0 &&
           (!is_open(s, PB_SIZE) || pb_same_extent(problem->size, mapped_size)) &&
           (!is_open(s, PB_RADIUS) || problem->radius == s->all.operation->showcase_radius) &&
           problem->channels == s->all.values[PB_CHANNELS].items[0].x;
}

static void add_launches(const sweep *s, pb_case item) {
    pb_selection own = s->all;
    if (!item.variant->takes_block) {
        own.values[PB_BLOCK] = pb_one_value(0, 0);
    } else if (is_mapped(s, &item)) {
        own.values[PB_BLOCK] = pb_values_of(PB_BLOCK, "16x16,32x32,all");
    }
    if (item.variant->role == PB_CPU) {
        own.values[PB_CACHE] = pb_values_of(PB_CACHE, "warm");
    }
    for (size_t nth = 0; pb_combine(&own, PB_LAUNCH, nth, &item); nth++) {
        pb_plan_add(s->plan, item);
    }
}

static void add_problems(const sweep *s, const pb_selection *from, pb_case item, bool extra) {
    for (size_t nth = 0; pb_combine(from, PB_REFERENCE, nth, &item); nth++) {
        for (int v = 0; v < from->variants.count; v++) {
            item.variant = from->variants.items[v];
            if (extra ? takes_extra(s, &item.problem, item.variant)
                      : !is_thinned_out(s, &item.problem, item.variant)) {
                add_launches(s, item);
            }
        }
    }
}

static bool wants_extras(const sweep *s) {
    const pb_request *request = s->request;
    return !request->quick && !request->output && !request->showcase && !s->all.operation->sizes &&
           !is_named(s, PB_SIZE) && !is_named(s, PB_PATTERN) && !is_named(s, PB_CHANNELS) &&
           (!is_named(s, PB_RADIUS) || !s->all.operation->radii);
}

void pb_plan_sweep(const pb_selection *named, const pb_request *request, pb_plan *plan) {
    const sweep s = {named, with_defaults(named, request), request, plan};
    const bool extras = wants_extras(&s);
    pb_selection more_radii = s.all;
    more_radii.values[PB_RADIUS] = pb_values_of(PB_RADIUS, named->operation->extra_radii);
    pb_case item = {.problem.op = named->operation->op};
    for (size_t nth = 0; pb_combine(&s.all, PB_INPUT, nth, &item); nth++) {
        add_problems(&s, &s.all, item, false);
        if (extras && pb_same_extent(item.problem.size, largest)) {
            add_problems(&s, &more_radii, item, true);
        }
    }
    pb_selection odd = s.all;
    odd.values[PB_SIZE] = (pb_values){extras, {odd_size}};
    for (size_t nth = 0; pb_combine(&odd, PB_INPUT, nth, &item); nth++) {
        add_problems(&s, &odd, item, true);
    }
}
