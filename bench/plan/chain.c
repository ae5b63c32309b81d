#include "bench/plan/chain.h"

#include "bench/plan/operations.h"

#include <stdio.h>
#include <string.h>

static bool add_stage(const char *name, void *list, pb_error *error) {
    pb_chain *chain = list;
    pb_names known = {0};
    const pb_op *found = NULL;
    PB_FOR_EACH_OPERATION(each, NULL) {
        if (pb_has_images(each)) {
            pb_add_name(&known, each->op->name);
            found = strcmp(each->op->name, name) == 0 ? each->op : found;
        }
    }
    if (chain->count == PB_MAX_STAGES) {
        return pb_fail(error, "a chain has at most %d stages", PB_MAX_STAGES);
    }
    chain->ops[chain->count++] = found;
    return pb_require_name(&known, name, error);
}

bool pb_parse_chain(const char *text, pb_chain *chain, pb_error *error) {
    pb_error why;
    *chain = (pb_chain){0};
    return pb_take_items(text, add_stage, chain, error) &&
           (pb_chain_takes_channels(chain, 1, &why) || pb_chain_takes_channels(chain, 3, error));
}

pb_label pb_label_chain(const pb_chain *chain) {
    pb_label label = {""};
    for (int stage = 0; stage < chain->count; stage++) {
        const size_t used = strlen(label.text);
        snprintf(label.text + used, sizeof label.text - used, "%s%s", stage ? "," : "",
                 chain->ops[stage]->name);
    }
    return label;
}

/* Three planes of floats stand for an image of three channels. */
static pb_args shapes_after(pb_image before, const pb_op *op, int radius) {
    const pb_image image =
        pb_shape(PB_U8, before.width, before.height, before.channels * before.planes);
    pb_args args = {.in = image,
                    .out = image,
                    .radius = op->max_radius ? radius : 0,
                    .choices = pb_settled(op, (pb_choices){.layout = PB_PACKED})};
    if (op->shapes) {
        op->shapes(image, &args);
    }
    return args;
}

pb_args pb_stage_shapes(const pb_chain *chain, int stage, pb_image frame, int radius) {
    pb_args args = {.out = frame};
    for (int i = 0; i <= stage; i++) {
        args = shapes_after(args.out, chain->ops[i], radius);
    }
    return args;
}

bool pb_chain_takes_channels(const pb_chain *chain, int channels, pb_error *why) {
    pb_image given = pb_shape(PB_U8, 1, 1, channels);
    for (int stage = 0; stage < chain->count; stage++) {
        const pb_op *op = chain->ops[stage];
        const pb_names counts = pb_all_channels(op);
        const pb_label count = pb_label_number((pb_extent){given.channels * given.planes, 0});
        const pb_args args = shapes_after(given, op, 0);
        if (pb_find_name(&counts, count.text) < 0 || args.aux.height ||
            args.in.type != given.type || args.in.channels != given.channels ||
            args.in.planes != given.planes) {
            return pb_fail(why, "%s cannot take %s%s, which is %s channel%s of %s", op->name,
                           stage ? "the result of " : "a frame",
                           stage ? chain->ops[stage - 1]->name : "", count.text,
                           given.channels * given.planes == 1 ? "" : "s",
                           given.type == PB_U8    ? "bytes"
                           : given.type == PB_F32 ? "floats"
                                                  : "counts");
        }
        given = args.out;
    }
    return true;
}

int pb_chain_largest_radius(const pb_chain *chain) {
    int largest = 0;
    for (int stage = 0; stage < chain->count; stage++) {
        const int own = pb_largest_radius(chain->ops[stage]);
        largest = own && (!largest || own < largest) ? own : largest;
    }
    return largest;
}
