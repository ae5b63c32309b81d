/* The report's images of before and after each operation. */
#include "bench/cli/cli.h"

#include "bench/data/files/files.h"
#include "bench/data/operands.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_SIDE = 720 }; /* The report embeds every preview. */

static double mean_of_square(pb_image image, int left, int top, int side, int channel) {
    double sum = 0;
    int count = 0;
    for (int y = top; y < top + side && y < image.height; y++) {
        for (int x = left; x < left + side && x < image.width; x++, count++) {
            sum += pb_get_sample(image.type, pb_row_u8(image, y),
                                 (size_t)x * image.channels + channel);
        }
    }
    return count ? sum / count : 0;
}

/* By a whole factor, in place. */
static void shrink(pb_image *image) {
    const pb_image whole = *image;
    const int step =
        ((whole.width > whole.height ? whole.width : whole.height) - 1) / LONGEST_SIDE + 1;
    image->width = (whole.width + step - 1) / step;
    image->height = (whole.height + step - 1) / step;
    for (int y = 0; y < image->height; y++) {
        for (int i = 0; i < pb_row_samples(*image); i++) {
            pb_set_sample(whole.type, pb_row_u8(*image, y), (size_t)i,
                          mean_of_square(whole, i / whole.channels * step, y * step, step,
                                         i % whole.channels));
        }
    }
}

static bool copy(const pb_args *args) {
    pb_convert(args->in, args->out);
    return true;
}

static bool write_one(const char *folder, pb_problem problem, const pb_inputs *inputs,
                      pb_error *error) {
    const pb_op *op = problem.op;
    const pb_image *own = &inputs->image;
    problem.pattern = inputs->image_path ? PB_FROM_FILE : PB_PATTERN_testcard;
    problem.size =
        inputs->image_path ? (pb_extent){own->width, own->height} : (pb_extent){480, 270};
    problem.channels = op->rank && pb_takes(op, PB_CHANNELS, "3", error) ? 3 : problem.channels;
    problem.radius = op->mask && inputs->mask_path ? inputs->mask.radius
                     : op->radius.shown            ? op->radius.shown
                                                   : problem.radius;
    problem.batch = 1;
    if (pb_args_of(&problem).out.order == PB_TABLE) {
        return true;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.png", folder, op->name);
    pb_operands operands = {.inputs = inputs};
    const char *cause = pb_operands_load(&operands, &problem, false);
    const bool written =
        cause ? pb_fail(error, "%s", cause) : pb_image_write(path, operands.args.out, error);
    pb_operands_free(&operands);
    return written;
}

/* Its own first planned problem or, where only its stages are planned, its usual one. */
static bool find_problem(const pb_plan *plan, const pb_op *op, pb_problem *problem) {
    *problem = pb_usual_problem(op, (pb_extent){0});
    bool planned = false;
    for (size_t i = plan->count; i-- > 0;) {
        const pb_problem *each = &plan->cases[i].problem;
        planned |= strcmp(pb_command(each->op), pb_command(op)) == 0;
        *problem = each->op == op ? *each : *problem;
    }
    return planned;
}

bool pb_write_previews(const char *folder, const pb_plan *plan, pb_inputs *inputs,
                       pb_error *error) {
    static const pb_op before = {.name = "before", .channels = "3", .reference = copy};
    bool written = true;
    bool first = true;
    shrink(&inputs->image);
    for (int i = 0; pb_op_at(i) && written; i++) {
        const pb_op *op = pb_op_at(i);
        pb_problem problem;
        if (pb_has_images(op) && !op->stage && find_problem(plan, op, &problem)) {
            written = (!first || write_one(folder, pb_usual_problem(&before, (pb_extent){0}),
                                           inputs, error)) &&
                      write_one(folder, problem, inputs, error);
            first = false;
        }
    }
    return written;
}
