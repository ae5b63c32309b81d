/* The cases of a sweep, and the one case of --output or --showcase. */
#include "bench/plan/plan.h"

#include <stdio.h>
#include <string.h>

static const pb_extent full_hd = {1920, 1080};
static const pb_extent mapped_size = {3840, 2160};
static const pb_extent largest = {7680, 4320};

/* So many sizes draw a curve, which its two ends would not show. */
enum { CURVE_SIZES = 8 };

typedef struct {
    const pb_selection *named;
    pb_selection all; /* with the defaults filled in */
    const pb_request *request;
    pb_plan *plan;
} sweep;

/* Whether a variant gets a problem. */
typedef bool (*filter)(const sweep *s, const pb_problem *problem, const pb_variant *variant);

static const char *last_of(const pb_list *list) {
    return list->items[list->count - 1];
}

/* `tuned` or, where the operation has none, the top of its ladder or the user's kernel. */
static const pb_variant *showpiece(const pb_variants *variants) {
    const pb_variant *chosen = variants->items[0];
    for (int i = 0; i < variants->count && chosen->role != PB_TUNED; i++) {
        const pb_variant *variant = variants->items[i];
        if (variant->role == PB_TUNED || (variant->role == PB_USER && chosen->role == PB_CPU) ||
            (variant->role == PB_LADDER && !variant->differs.min_psnr)) {
            chosen = variant;
        }
    }
    return chosen;
}

static void narrow_to_one(pb_selection *all, bool showcase) {
    const pb_radii *radius = &all->op->radius;
    pb_list *sizes = &all->values[PB_SIZE];
    while (sizes->count > 1 && pb_area(pb_extent_of(last_of(sizes))) > pb_area(largest)) {
        sizes->count--;
    }
    sizes->items[0] = showcase ? last_of(sizes) : "1080p";
    all->values[PB_RADIUS].items[0] =
        pb_item("%d", showcase && radius->shown ? radius->shown : radius->usual);
    for (int axis = 0; axis < PB_AXES; axis++) {
        all->values[axis].count = 1;
    }
}

static void keep_every_other(pb_list *list) {
    list->count = (list->count + 1) / 2;
    for (ptrdiff_t i = 0; i < list->count; i++) {
        list->items[i] = list->items[2 * i];
    }
}

static void narrow_to_quick(pb_selection *all) {
    pb_list *sizes = &all->values[PB_SIZE];
    if (!all->op->sizes) {
        sizes->count--;
    } else if (sizes->count >= CURVE_SIZES) {
        keep_every_other(sizes);
    } else if (sizes->count > 2) {
        *sizes = (pb_list){2, {sizes->items[0], last_of(sizes)}};
    }
    keep_every_other(&all->values[PB_RADIUS]);
    all->values[PB_CHANNELS].count = 1;
}

static pb_selection with_defaults(const pb_selection *named, const pb_request *request) {
    pb_selection all = *named;
    for (int axis = 0; axis < PB_AXES; axis++) {
        all.values[axis] = pb_swept_values(named->op, axis);
    }
    if (request->output || request->showcase) {
        narrow_to_one(&all, request->showcase);
    } else if (request->quick) {
        narrow_to_quick(&all);
    }
    if (request->output && request->variants.count == 0) {
        all.variants = (pb_variants){1, {showpiece(&named->variants)}};
    }
    for (int axis = 0; axis < PB_AXES; axis++) {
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

static bool is_in(const pb_list *list, int axis, const pb_problem *problem) {
    return pb_has_item(list, pb_problem_value(axis, problem));
}

static bool has_first_channels(const sweep *s, const pb_problem *problem) {
    return problem->channels == pb_whole_of(s->all.values[PB_CHANNELS].items[0]);
}

static bool has_last_size(const sweep *s, const pb_problem *problem) {
    return pb_same_extent(problem->size, pb_extent_of(last_of(&s->all.values[PB_SIZE])));
}

static bool has_headline_radius(const sweep *s, const pb_problem *problem) {
    const pb_list radii = pb_list_of(PB_KIND_WHOLE, s->all.op->headline);
    return !is_open(s, PB_RADIUS) || is_in(&radii, PB_RADIUS, problem);
}

/* The cases of the README's table. */
static bool is_headline(const sweep *s, const pb_problem *problem) {
    return (!is_open(s, PB_SIZE) || has_last_size(s, problem)) && has_headline_radius(s, problem) &&
           (!is_open(s, PB_CHANNELS) || has_first_channels(s, problem)) &&
           (!is_open(s, PB_PATTERN) || problem->pattern == PB_PATTERN_noise);
}

/* Slow variants are spared the defaults that would teach nothing more. */
static bool takes_default(const sweep *s, const pb_problem *problem, const pb_variant *variant) {
    if (pb_is_costly(variant)) {
        return is_headline(s, problem);
    }
    if (is_named(s, PB_SIZE)) {
        return true;
    }
    if (variant->role == PB_CPU) {
        return (is_named(s, PB_CHANNELS) || has_first_channels(s, problem)) &&
               (pb_area(problem->size) <= pb_area(full_hd) ||
                pb_same_extent(problem->size, pb_extent_of(s->all.values[PB_SIZE].items[0])));
    }
    if (variant->role != PB_LADDER) {
        return true;
    }
    const bool more_colour = s->all.op->radius.most && problem->channels > 1 &&
                             !is_named(s, PB_CHANNELS) &&
                             pb_has_item(&s->all.values[PB_CHANNELS], "1");
    return more_colour ? has_headline_radius(s, problem) && pb_same_extent(problem->size, full_hd)
                       : has_headline_radius(s, problem) || has_last_size(s, problem);
}

static bool is_fast(const pb_variant *variant) {
    return variant->role == PB_TUNED || (variant->role == PB_PEER && !pb_is_costly(variant));
}

/* A user's kernel may take seconds a frame at the largest radius, so it gets one channel count. */
static bool takes_extra(const sweep *s, const pb_problem *problem, const pb_variant *variant) {
    return is_fast(variant) || (variant->role == PB_USER && has_first_channels(s, problem));
}

/* For the headline cases that a quick sweep lacks. Those are what cards are compared by. */
static bool takes_headline(const sweep *s, const pb_problem *problem, const pb_variant *variant) {
    return (!is_in(&s->all.values[PB_SIZE], PB_SIZE, problem) ||
            !is_in(&s->all.values[PB_RADIUS], PB_RADIUS, problem)) &&
           (is_fast(variant) || strcmp(variant->name, pb_baseline_of(problem->op)) == 0);
}

/* A full run of the project's own kernels, on any image. */
static bool is_default_run(const pb_request *request) {
    return !request->quick && !request->output && !request->showcase && !request->yours &&
           request->mode == PB_MODE_TIME && request->variants.count == 0 &&
           !pb_is_named(request, PB_SIZE) && !pb_is_named(request, PB_RADIUS);
}

static bool is_mapped(const sweep *s, const pb_case *item) {
    const pb_list steps = pb_names_of("naive,shared,constant");
    const pb_problem *problem = &item->problem;
    return is_default_run(s->request) && problem->op->maps_blocks && !is_named(s, PB_BLOCK) &&
           pb_has_item(&steps, item->variant->name) &&
           (!is_open(s, PB_SIZE) || pb_same_extent(problem->size, mapped_size)) &&
           (!is_open(s, PB_RADIUS) || problem->radius == problem->op->radius.shown) &&
           has_first_channels(s, problem);
}

/* Users' kernels, and the headline cases in all channels. A named size or radius counts as theirs.
 */
static bool finds_limit(const sweep *s, const pb_case *item) {
    const pb_problem *problem = &item->problem;
    const pb_list sizes = pb_swept_values(problem->op, PB_SIZE);
    const pb_list radii = pb_list_of(PB_KIND_WHOLE, problem->op->headline);
    const bool headline =
        radii.count > 0 &&
        (is_named(s, PB_SIZE) || pb_same_extent(problem->size, pb_extent_of(last_of(&sizes)))) &&
        (is_named(s, PB_RADIUS) || is_in(&radii, PB_RADIUS, problem));
    return pb_has_images(problem->op) && !pb_is_costly(item->variant) && !s->request->output &&
           (headline || s->request->showcase || item->variant->role == PB_USER);
}

static void add_launches(const sweep *s, pb_case item) {
    pb_selection own = s->all;
    item.finds_limit = finds_limit(s, &item);
    if (!item.variant->takes_block) {
        own.values[PB_BLOCK] = pb_one_item("auto");
    } else if (is_mapped(s, &item)) {
        own.values[PB_BLOCK] = pb_list_of(PB_KIND_BLOCK, "16x16,32x32," PB_ALL_BLOCKS);
    }
    if (item.variant->role == PB_CPU) {
        own.values[PB_CACHE] = pb_one_item("warm");
    }
    for (size_t nth = 0; pb_combine(own.values, PB_LAUNCH, nth, &item); nth++) {
        pb_plan_add(s->plan, item);
    }
}

static void add_problems(const sweep *s, const pb_selection *from, pb_case item, filter takes) {
    for (size_t nth = 0; pb_combine(from->values, PB_REFERENCE, nth, &item); nth++) {
        for (int v = 0; v < from->variants.count; v++) {
            item.variant = from->variants.items[v];
            if (takes(s, &item.problem, item.variant)) {
                add_launches(s, item);
            }
        }
    }
}

static void add_inputs(const sweep *s, const pb_selection *from, filter takes) {
    pb_case item = {.problem.op = from->op};
    for (size_t nth = 0; pb_combine(from->values, PB_INPUT, nth, &item); nth++) {
        add_problems(s, from, item, takes);
    }
}

static void add_headline(const sweep *s) {
    const pb_list sizes = pb_swept_values(s->all.op, PB_SIZE);
    pb_selection headline = s->all;
    headline.values[PB_SIZE] = pb_one_item(last_of(&sizes));
    headline.values[PB_PATTERN].count = 1;
    headline.values[PB_RADIUS] = pb_list_of(PB_KIND_WHOLE, s->all.op->headline);
    add_inputs(s, &headline, takes_headline);
}

static bool takes_more(const sweep *s, const pb_problem *problem, const pb_variant *variant) {
    pb_problem settled = *problem;
    pb_error why;
    (void)s;
    pb_settle(&settled);
    return (variant->role == PB_TUNED || variant->role == PB_PEER) &&
           pb_follows(variant, &settled, &why);
}

/* At the largest size and in the first channels, unless the text names others. */
static void add_more(const sweep *s, const char *text) {
    pb_selection more = s->all;
    more.values[PB_SIZE] = pb_one_item(last_of(&more.values[PB_SIZE]));
    more.values[PB_CHANNELS].count = 1;
    char name[PB_ITEM_BYTES];
    char list[PB_ITEM_BYTES];
    for (int used = 0; sscanf(text, " %79[^=]=%79s%n", name, list, &used) == 2; text += used) {
        const int axis = pb_find_axis(more.op, name);
        more.values[axis] = pb_list_of(pb_axis(more.op, axis).kind, list);
    }
    add_inputs(s, &more, takes_more);
}

static bool names_a_choice(const sweep *s) {
    int axis = PB_CHOICES;
    while (axis < PB_AXES && !is_named(s, axis)) {
        axis++;
    }
    return axis < PB_AXES;
}

void pb_plan_sweep(const pb_selection *named, const pb_request *request, pb_plan *plan) {
    const sweep s = {named, with_defaults(named, request), request, plan};
    const pb_op *op = named->op;
    const bool open = !request->output && !request->showcase && !is_named(&s, PB_SIZE) &&
                      !is_named(&s, PB_PATTERN) && !is_named(&s, PB_CHANNELS) &&
                      (!is_named(&s, PB_RADIUS) || !op->radius.most);
    const bool extras = open && !request->quick && !op->sizes;
    pb_selection more = s.all;
    more.values[PB_RADIUS] = pb_list_of(PB_KIND_WHOLE, op->radius.extra);
    pb_case item = {.problem.op = op};
    for (size_t nth = 0; pb_combine(s.all.values, PB_INPUT, nth, &item); nth++) {
        add_problems(&s, &s.all, item, takes_default);
        if (extras && pb_same_extent(item.problem.size, largest)) {
            add_problems(&s, &more, item, takes_extra);
        }
    }
    if (extras) {
        more = s.all;
        more.values[PB_SIZE] = pb_one_item("7679x4319");
        more.values[PB_CHANNELS].count = 1;
        more.values[PB_RADIUS] =
            op->headline ? pb_list_of(PB_KIND_WHOLE, op->headline) : more.values[PB_RADIUS];
        add_inputs(&s, &more, takes_extra);
        for (const char *const *text = op->more_cases; text && *text && !names_a_choice(&s);
             text++) {
            add_more(&s, *text);
        }
    } else if (open && request->quick && !request->yours) {
        add_headline(&s);
    }
}
