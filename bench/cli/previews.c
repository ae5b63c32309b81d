#include "bench/cli/previews.h"

#include "bench/data/files/image_file.h"
#include "bench/data/operands.h"
#include "bench/plan/axes.h"
#include "ref/blur.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_SIDE = 720 }; /* The report embeds every preview. */

/* By a whole factor: a box blur, and then every nth pixel. */
static bool shrink(pb_image *image) {
    const int step =
        ((image->width > image->height ? image->width : image->height) - 1) / LONGEST_SIDE + 1;
    pb_args args = {.in = *image, .out = *image, .radius = step / 2};
    args.radius = args.radius < PB_MAX_BLUR_RADIUS ? args.radius : PB_MAX_BLUR_RADIUS;
    const bool blurred = pb_image_alloc(&args.out) && pb_op_blur.reference(&args);
    const size_t channels = (size_t)image->channels;
    image->width = (image->width + step - 1) / step;
    image->height = (image->height + step - 1) / step;
    for (int y = 0; blurred && y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            memcpy(pb_row_u8(*image, y) + x * channels,
                   pb_row_u8(args.out, y * step) + x * channels * step, channels);
        }
    }
    pb_image_free(&args.out);
    return blurred;
}

static bool write_one(const char *folder, const char *name, const pb_op *op, int radius,
                      pb_choices choices, const pb_inputs *inputs, pb_error *error) {
    choices.batch = 0;
    const pb_values channels = pb_values_of(PB_CHANNELS, op->channels);
    const pb_image *own = &inputs->image;
    const pb_problem problem = {
        .op = op,
        .pattern = inputs->image_path ? PB_FROM_FILE : PB_PATTERN_testcard,
        .size = inputs->image_path ? (pb_extent){own->width, own->height} : (pb_extent){480, 270},
        .channels = pb_has_value(&channels, (pb_extent){3, 0}) ? 3 : channels.items[0].x,
        .radius = op->has_mask && inputs->mask_path ? inputs->mask.radius : radius,
        .choices = choices};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.png", folder, name);
    pb_operands operands = {.inputs = inputs};
    const char *cause = pb_operands_load(&operands, &problem, false);
    const bool written =
        cause ? pb_fail(error, "%s", cause) : pb_image_write(path, operands.args.out, error);
    pb_operands_free(&operands);
    return written;
}

static bool has_cases(const pb_plan *plan, const char *command) {
    for (size_t i = 0; i < plan->count; i++) {
        if (strcmp(pb_operation_of(plan->cases[i].problem.op)->command, command) == 0) {
            return true;
        }
    }
    return false;
}

static pb_choices first_choices(const pb_plan *plan, const pb_op *op) {
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->cases[i].problem.op == op) {
            return plan->cases[i].problem.choices;
        }
    }
    return (pb_choices){0};
}

bool pb_write_previews(const char *folder, const pb_plan *plan, pb_inputs *inputs,
                       pb_error *error) {
    bool written =
        !inputs->image_path || shrink(&inputs->image) || pb_fail(error, PB_OUT_OF_MEMORY);
    bool first = true;
    PB_FOR_EACH_OPERATION(each, NULL) {
        if (written && pb_has_images(each) && !each->stage && has_cases(plan, each->command)) {
            written = (!first || write_one(folder, "before", &pb_op_blur, 0, (pb_choices){0},
                                           inputs, error)) &&
                      write_one(folder, each->op->name, each->op, each->showcase_radius,
                                first_choices(plan, each->op), inputs, error);
            first = false;
        }
    }
    return written;
}
