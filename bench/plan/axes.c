#include "bench/plan/axes.h"

#include "bench/plan/numbers.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *swept_sizes(const pb_operation *operation) {
    return operation->sizes ? operation->sizes : "720p,1080p,4k,8k";
}

static void size_of_file(const pb_request *request, const pb_operation *operation,
                         pb_values *sizes) {
    if (request->input && !operation->probe && sizes->count == 0) {
        *sizes = pb_one_value(request->input_shape.width, request->input_shape.height);
    }
}

static const char *swept_patterns(const pb_operation *operation) {
    return operation->patterns;
}

static void pattern_of_file(const pb_request *request, const pb_operation *operation,
                            pb_values *patterns) {
    if (request->input || operation->probe) {
        *patterns = pb_one_value(operation->probe ? PB_PATTERN_noise : PB_FROM_FILE, 0);
    }
}

static const char *swept_channels(const pb_operation *operation) {
    return operation->op->channels;
}

static bool takes_channels(const pb_request *request, const pb_op *op, pb_extent channels,
                           pb_error *why) {
    const pb_names taken = pb_all_channels(op);
    return pb_require_name(&taken, pb_label_number(channels).text, why) &&
           (op != &pb_op_frames || pb_chain_takes_channels(&request->chain, channels.x, why));
}

/* A file keeps its channels if it can, and else gets 3 if it can. */
static void channels_of_file(const pb_request *request, const pb_operation *operation,
                             pb_values *channels) {
    const pb_values taken = pb_swept_values(PB_CHANNELS, operation);
    const int own = request->input_shape.channels;
    if (operation->probe) {
        *channels = taken;
    } else if (request->input && request->named[PB_CHANNELS].count == 0) {
        const int other = pb_has_value(&taken, (pb_extent){3, 0}) ? 3 : taken.items[0].x;
        *channels = pb_one_value(pb_has_value(&taken, (pb_extent){own, 0}) ? own : other, 0);
    }
}

static const char *swept_radii(const pb_operation *operation) {
    return operation->radii;
}

static bool takes_radius(const pb_request *request, const pb_op *op, pb_extent radius,
                         pb_error *why) {
    const int largest =
        op == &pb_op_frames ? pb_chain_largest_radius(&request->chain) : pb_largest_radius(op);
    if (radius.x > largest) {
        return largest ? pb_fail(why, "%d is above the limit of %d", radius.x, largest)
                       : pb_fail(why, "this operation has no radius");
    }
    return !op->has_mask || !request->mask || radius.x == request->mask_radius ||
           pb_fail(why, "the mask in %s has radius %d, not %d", request->mask, request->mask_radius,
                   radius.x);
}

static void radius_of_window(const pb_request *request, const pb_operation *operation,
                             pb_values *radii) {
    if (operation->op == &pb_op_frames && pb_chain_largest_radius(&request->chain) == 0) {
        *radii = pb_one_value(0, 0);
    } else if (!operation->radii || (operation->op->has_mask && request->mask)) {
        *radii = pb_one_value(operation->radii ? request->mask_radius : 0, 0);
    } else if (operation->op->choices & PB_ANY_SIGMA && request->named[PB_SIGMA].count &&
               request->named[PB_RADIUS].count == 0) {
        *radii = pb_one_value(PB_RADIUS_OF_SIGMA, 0);
    }
}

static const char usual_blocks[] =
    "8x4,8x8,8x16,8x32,16x2,16x4,16x8,16x16,16x32,32x1,32x2,32x4,32x8,32x16,32x32,64x1,"
    "64x2,64x4,64x8,64x16,128x1,128x2,128x4,128x8,256x1,256x2,256x4,512x1,512x2,1024x1";

static const char *swept_blocks(const pb_operation *operation) {
    (void)operation;
    return "16x16,32x32";
}

static bool takes_cache(const pb_request *request, const pb_op *op, pb_extent warm, pb_error *why) {
    (void)request;
    return !warm.x || op != &pb_op_frames || pb_fail(why, "each frame of a stream is new, so cold");
}

static bool takes_border(const pb_request *request, const pb_op *op, pb_extent border,
                         pb_error *why) {
    (void)request;
    return border.x != PB_BORDER_CLIP || op->border == PB_BORDER_CLIP ||
           pb_fail(why, "only blur can clip its window");
}

static bool takes_sigma(const pb_request *request, const pb_op *op, pb_extent sigma,
                        pb_error *why) {
    return request->named[PB_RADIUS].count || 3 * pb_real_of(sigma) <= pb_largest_radius(op) ||
           pb_fail(why, "%s needs a radius above the limit of %d; give a --radius",
                   pb_label_real(sigma).text, pb_largest_radius(op));
}

#define AT(field) offsetof(pb_case, field), sizeof(((pb_case *)NULL)->field)
#define LISTED(name) "," #name

/* clang-format off */
const pb_axis pb_axes[] = {
    {"size", "720p, 1080p, 4k, 8k or WIDTHxHEIGHT", PB_INPUT, AT(problem.size),
     NULL, pb_parse_size, pb_label_size, swept_sizes, .override = size_of_file},
    {"pattern", "synthetic inputs", PB_INPUT, AT(problem.pattern),
     &PB_PATTERNS(LISTED)[1], .swept = swept_patterns, .override = pattern_of_file},
    {"channels", "channel counts", PB_INPUT, AT(problem.channels),
     NULL, pb_parse_number, pb_label_number, swept_channels, takes_channels,
     .override = channels_of_file},
    {"radius", "radii", PB_REFERENCE, AT(problem.radius),
     NULL, pb_parse_number, pb_label_number, swept_radii, takes_radius,
     .override = radius_of_window},
    {"block", "block shapes (16x16,32x32), or all", PB_LAUNCH, AT(block),
     NULL, pb_parse_block, pb_label_block, .swept = swept_blocks, .all = usual_blocks},
    {"cache", "cold, the default, flushes L2 for each sample", PB_LAUNCH, AT(warm),
     .names = "cold,warm", .takes = takes_cache},
    {"border", "what a window finds outside the image", PB_REFERENCE, AT(problem.choices.border),
     "zero,replicate,reflect,reflect101,clip", .takes = takes_border, .choice = PB_ANY_BORDER,
     .first = PB_BORDER_ZERO},
    {"rounding", "of blur and gray", PB_REFERENCE, AT(problem.choices.rounding),
     "down,nearest", .choice = PB_ANY_ROUNDING, .first = PB_ROUND_DOWN},
    {"sigma", "of gauss; without --radius, that is 3 sigma", PB_REFERENCE, AT(problem.choices.sigma),
     NULL, pb_parse_real, pb_label_real, .takes = takes_sigma, .choice = PB_ANY_SIGMA},
    {"weights", "of gray, each from 0 to 1", PB_REFERENCE, AT(problem.choices.weights),
     NULL, pb_parse_weights, pb_label_weights, .choice = PB_ANY_WEIGHTS, .form = "R,G,B"},
    {"clamp", "whether conv limits its results to [0, 1]", PB_REFERENCE, AT(problem.choices.clamp),
     "on,off", .choice = PB_ANY_CLAMP, .first = PB_CLAMP_ON},
    {"like", "take the defaults of another library", PB_REFERENCE, AT(problem.choices.like),
     "opencv", .choice = PB_ANY_LIKE, .first = PB_LIKE_OPENCV, .form = "NAME"},
    {"batch", "images in one call", PB_INPUT, AT(problem.choices.batch),
     NULL, pb_parse_batch, pb_label_number, .choice = PB_ANY_BATCH},
    {"layout", "of the rows on the card", PB_REFERENCE, AT(problem.choices.layout),
     "pitched,packed,crop", .choice = PB_ANY_LAYOUT},
};
/* clang-format on */

const int pb_axis_count = sizeof pb_axes / sizeof *pb_axes;
_Static_assert(sizeof pb_axes / sizeof *pb_axes <= PB_MAX_AXES, "raise PB_MAX_AXES");

bool pb_parse_values(int axis, const char *text, pb_values *values, pb_error *error) {
    const pb_axis *a = &pb_axes[axis];
    const pb_names known = pb_names_of(a->names);
    if (a->form && a->parse) {
        values->count = 1;
        return a->parse(text, &values->items[0], error);
    }
    pb_names items;
    if (!pb_parse_names(text, &items, error)) {
        return false;
    }
    const pb_names more = pb_names_of(pb_find_name(&items, "all") >= 0 ? a->all : NULL);
    for (int i = 0; i < more.count; i++) {
        if (!pb_add_name(&items, more.items[i])) {
            return pb_fail(error, "with `all`, that is more than %d items", PB_MAX_ITEMS);
        }
    }
    values->count = 0;
    for (int i = 0; i < items.count; i++) {
        if (a->all && strcmp(items.items[i], "all") == 0) {
            continue;
        }
        pb_extent value = {a->first + pb_find_name(&known, items.items[i]), 0};
        if (a->parse ? !a->parse(items.items[i], &value, error)
                     : !pb_require_name(&known, items.items[i], error)) {
            return false;
        }
        pb_add_value(values, value);
    }
    return true;
}

pb_values pb_values_of(int axis, const char *text) {
    pb_values values = {0};
    pb_error error;
    if (text && !pb_parse_values(axis, text, &values, &error)) {
        fprintf(stderr, "the built-in list '%s' is wrong: %s\n", text, error.text);
        abort();
    }
    return values;
}

pb_values pb_swept_values(int axis, const pb_operation *operation) {
    const char *list = pb_axes[axis].swept ? pb_axes[axis].swept(operation) : NULL;
    return list ? pb_values_of(axis, list) : pb_one_value(0, 0);
}

pb_label pb_label_value(int axis, pb_extent value) {
    if (!pb_axes[axis].names) {
        return pb_axes[axis].label(value);
    }
    const pb_names names = pb_names_of(pb_axes[axis].names);
    pb_label label;
    const int place = value.x - pb_axes[axis].first;
    snprintf(label.text, sizeof label.text, "%s", place < 0 ? "" : names.items[place]);
    return label;
}

pb_extent pb_value_in(int axis, const pb_case *item) {
    pb_extent value = {0};
    memcpy(&value, (const char *)item + pb_axes[axis].at, pb_axes[axis].bytes);
    return value;
}

void pb_set_value(int axis, pb_extent value, pb_case *item) {
    memcpy((char *)item + pb_axes[axis].at, &value, pb_axes[axis].bytes);
}

bool pb_takes(int axis, const pb_request *request, const pb_op *op, pb_extent value,
              pb_error *why) {
    const pb_axis *a = &pb_axes[axis];
    if (a->choice & ~op->choices) {
        return pb_fail(why, "this operation has no such choice");
    }
    return !a->takes || a->takes(request, op, value, why);
}

static bool same_up_to(pb_scope scope, const pb_problem *a, const pb_problem *b) {
    bool same = a->op == b->op;
    for (int axis = 0; axis < pb_axis_count && same; axis++) {
        same = pb_axes[axis].scope > scope ||
               pb_same_extent(pb_value_in(axis, &(pb_case){.problem = *a}),
                              pb_value_in(axis, &(pb_case){.problem = *b}));
    }
    return same;
}

bool pb_same_input(const pb_problem *a, const pb_problem *b) {
    return same_up_to(PB_INPUT, a, b);
}

bool pb_same_problem(const pb_problem *a, const pb_problem *b) {
    return same_up_to(PB_REFERENCE, a, b);
}

bool pb_combine(const pb_selection *selection, pb_scope scope, size_t nth, pb_case *item) {
    for (int axis = pb_axis_count - 1; axis >= 0; axis--) {
        const pb_values *values = &selection->values[axis];
        if (pb_axes[axis].scope == scope) {
            if (values->count == 0) {
                return false;
            }
            pb_set_value(axis, values->items[nth % (size_t)values->count], item);
            nth /= (size_t)values->count;
        }
    }
    return nth == 0;
}
