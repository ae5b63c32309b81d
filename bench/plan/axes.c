/* The axes of a case: the harness's own, and its operation's parameters. Flags, help, sweeps, rows
 * and the scripts all follow from them. */
#include "bench/plan/case.h"

#include <stddef.h>
#include <string.h>

enum { MAX_BATCH = 65535 };

#define AT(field) offsetof(pb_case, field)
#define LISTED(name) "," #name
#define TYPE_LISTED(constant, name, ...) "," #name

/* The harness's own. A name is kept in the case as its place among the values. */
/* clang-format off */
static const struct {
    pb_param param;
    size_t at;
} own_axes[PB_AXES] = {
    [PB_SIZE] = {{"size", "720p, 1080p, 4k, 8k or WIDTHxHEIGHT", PB_KIND_SIZE,
                  .swept = "720p,1080p,4k,8k"}, AT(problem.size)},
    [PB_PATTERN] = {{"pattern", "synthetic inputs", .values = &PB_PATTERNS(LISTED)[1],
                     .swept = "noise"}, AT(problem.pattern)},
    [PB_CHANNELS] = {{"channels", "channel counts", PB_KIND_WHOLE, .most = INT32_MAX,
                      .swept = "1"}, AT(problem.channels)},
    [PB_RADIUS] = {{"radius", "radii", PB_KIND_WHOLE, .most = INT32_MAX, .swept = "0"},
                   AT(problem.radius)},
    [PB_BLOCK] = {{"block", "block shapes (16x16,32x32), or all", PB_KIND_BLOCK,
                   .swept = "16x16,32x32"}, AT(block)},
    [PB_CACHE] = {{"cache", "cold, the default, flushes L2 for each sample", .values = "cold,warm",
                   .usual = "cold"}, AT(warm)},
    [PB_TYPE] = {{"type", "of the image's samples", .values = &PB_TYPES(TYPE_LISTED)[1],
                  .choice = PB_ANY_TYPE}, AT(problem.type)},
    [PB_ORDER] = {{"order", "of the channels: interleaved, or in planes", .values = "hwc,chw,nv12",
                   .choice = PB_ANY_ORDER}, AT(problem.order)},
    [PB_BATCH] = {{"batch", "images in one call", PB_KIND_WHOLE, .least = 1, .most = MAX_BATCH,
                   .usual = "1", .checked = "2,9", .choice = PB_ANY_BATCH}, AT(problem.batch)},
    [PB_LAYOUT] = {{"layout", "of the rows on the card", .values = "pitched,packed,crop",
                    .usual = "pitched", .choice = PB_ANY_LAYOUT}, AT(problem.layout)},
};
/* clang-format on */

static bool is_param(int axis) {
    return axis >= PB_PARAMS && axis < PB_BATCH;
}

pb_scope pb_scope_of(int axis) {
    if (axis == PB_BLOCK || axis == PB_CACHE) {
        return PB_LAUNCH;
    }
    return is_param(axis) || axis == PB_RADIUS || axis == PB_LAYOUT ? PB_REFERENCE : PB_INPUT;
}

static pb_param param_of(const pb_op *op, int nth) {
    const pb_param *param = op->params;
    for (; param && param->name && nth > 0; nth--) {
        param++;
    }
    return param ? *param : (pb_param){0};
}

static const char *either(const char *own, const char *otherwise) {
    return own ? own : otherwise;
}

pb_param pb_axis(const pb_op *op, int axis) {
    pb_param a = own_axes[axis].param;
    if (!op) {
        return a;
    }
    switch (axis) {
    case PB_SIZE:
        a.swept = either(op->sizes, a.swept);
        return a;
    case PB_PATTERN:
        a.swept = either(op->patterns, a.swept);
        return a;
    case PB_CHANNELS:
        a.values = either(op->channels, "1");
        a.swept = either(op->swept_channels, a.values);
        return a;
    case PB_RADIUS:
        a.swept = either(op->radius.swept, pb_item("%d", op->radius.usual));
        return a;
    case PB_BLOCK:
        return a;
    case PB_CACHE:
        a.values = op->stages ? "cold" : a.values; /* Each frame of a stream is new. */
        return a;
    case PB_TYPE:
    case PB_ORDER:
        a.values = a.checked =
            axis == PB_TYPE ? either(op->types, "u8") : either(op->orders, "hwc");
        a.usual = pb_item("%.*s", (int)strcspn(a.values, ", "), a.values);
        return op->derive ? (pb_param){0} : a;
    case PB_BATCH:
        return op->batches ? a : (pb_param){0};
    case PB_LAYOUT:
        return op->probe || op->stages ? (pb_param){0} : a;
    default:
        return param_of(op, axis - PB_PARAMS);
    }
}

int pb_find_axis(const pb_op *op, const char *name) {
    int axis = PB_AXES - 1;
    while (axis >= 0 && strcmp(either(pb_axis(op, axis).name, ""), name) != 0) {
        axis--;
    }
    return axis;
}

pb_list pb_axis_names(int first) {
    pb_list names = {0};
    for (int axis = first; axis < PB_AXES; axis++) {
        for (int i = 0; pb_op_at(i); i++) {
            const char *name = pb_axis(pb_op_at(i), axis).name;
            if (name) {
                pb_add_item(&names, name);
            }
        }
    }
    return names;
}

bool pb_takes(const pb_op *op, int axis, const char *value, pb_error *why) {
    const pb_param a = pb_axis(op, axis);
    const pb_list taken = pb_list_of(a.kind, a.values);
    pb_list parsed;
    if (!pb_parse_list(a.kind, value, false, &parsed, why)) {
        return false;
    }
    for (int i = 0; i < (a.kind == PB_KIND_TRIPLE ? 3 : 1) && a.least < a.most; i++) {
        const double number = pb_nth_number(value, i);
        if (number < a.least || number > a.most) {
            return number < 0 && a.least == 0
                       ? pb_fail(why, "'%s' is negative", value)
                       : pb_fail(why, "'%s' is not from %.15g to %.15g", value, a.least, a.most);
        }
    }
    if (op && axis == PB_RADIUS && pb_whole_of(value) > op->radius.most) {
        return op->radius.most ? pb_fail(why, "%s is above the limit of %d", value, op->radius.most)
                               : pb_fail(why, "this operation has no radius");
    }
    const char *refusal = a.refuses ? a.refuses(value) : NULL;
    return refusal ? pb_fail(why, "'%s' %s", value, refusal)
                   : !a.values || pb_require_item(&taken, value, why);
}

pb_list pb_swept_values(const pb_op *op, int axis) {
    const pb_param a = pb_axis(op, axis);
    const char *list = a.swept || is_param(axis) ? a.swept : a.usual;
    return list ? pb_list_of(a.kind, list) : pb_one_item("");
}

/* The names of one of the harness's own axes, which are needed for every case. */
static const pb_list *names_of(int axis) {
    static pb_list names[PB_AXES];
    if (names[axis].count == 0) {
        names[axis] = pb_names_of(own_axes[axis].param.values);
    }
    return &names[axis];
}

const char *pb_value_in(int axis, const pb_case *item) {
    const int *field = (const int *)((const char *)item + own_axes[axis].at);
    if (is_param(axis) || !pb_axis(item->problem.op, axis).name) {
        return is_param(axis) ? either(item->problem.params[axis - PB_PARAMS].value, "") : "";
    }
    switch (own_axes[axis].param.kind) {
    case PB_KIND_NAME:
        return *field < 0 ? "file" : names_of(axis)->items[*field];
    case PB_KIND_WHOLE:
        return pb_item("%d", *field);
    default:
        return axis == PB_SIZE ? pb_size_item(item->problem.size) : pb_block_item(item->block);
    }
}

const char *pb_problem_value(int axis, const pb_problem *problem) {
    return pb_value_in(axis, &(pb_case){.problem = *problem});
}

void pb_set_value(int axis, const char *value, pb_case *item) {
    int *field = (int *)((char *)item + own_axes[axis].at);
    if (is_param(axis)) {
        item->problem.params[axis - PB_PARAMS].value = *value ? value : NULL;
    } else if (own_axes[axis].param.kind == PB_KIND_NAME) {
        *field = *value ? pb_find_item(names_of(axis), value) : 0;
    } else if (own_axes[axis].param.kind == PB_KIND_WHOLE) {
        *field = pb_whole_of(value);
    } else {
        *(axis == PB_SIZE ? &item->problem.size : &item->block) = pb_extent_of(value);
    }
}

void pb_choose(pb_problem *problem, int axis, const char *value) {
    pb_case item = {.problem = *problem};
    pb_set_value(axis, value, &item);
    *problem = item.problem;
}

bool pb_is_chosen(int axis, const pb_problem *problem) {
    const pb_param a = pb_axis(problem->op, axis);
    const char *value = a.name ? pb_problem_value(axis, problem) : "";
    return *value && (!a.usual || strcmp(value, pb_list_of(a.kind, a.usual).items[0]) != 0);
}

pb_problem pb_usual_problem(const pb_op *op, pb_extent size) {
    pb_problem problem = {.op = op, .size = size, .radius = op->radius.usual};
    for (int axis = PB_CHANNELS; axis < PB_AXES; axis++) {
        if (axis == PB_CHANNELS || axis >= PB_CHOICES) {
            pb_choose(&problem, axis, pb_swept_values(op, axis).items[0]);
        }
    }
    return problem;
}

bool pb_same_input(const pb_problem *a, const pb_problem *b) {
    return a->op == b->op && pb_same_extent(a->size, b->size) && a->pattern == b->pattern &&
           a->channels == b->channels && a->type == b->type && a->order == b->order &&
           a->batch == b->batch;
}

bool pb_same_problem(const pb_problem *a, const pb_problem *b) {
    bool same = pb_same_input(a, b) && a->radius == b->radius && a->layout == b->layout;
    for (int i = 0; i < PB_MAX_PARAMS && same; i++) {
        same = strcmp(either(a->params[i].value, ""), either(b->params[i].value, "")) == 0;
    }
    return same;
}

bool pb_combine(const pb_list lists[PB_AXES], pb_scope scope, size_t nth, pb_case *item) {
    for (int axis = PB_AXES - 1; axis >= 0; axis--) {
        const size_t count = (size_t)lists[axis].count;
        if (pb_scope_of(axis) == scope) {
            if (count == 0) {
                return false;
            }
            pb_set_value(axis, lists[axis].items[nth % count], item);
            nth /= count;
        }
    }
    return nth == 0;
}
