#include "bench/case.h"

#include <stdio.h>
#include <string.h>

const pb_variant pb_cpu_variant = {
    .name = "cpu", .idea = "the C reference, on the host's cores", .role = PB_CPU};

bool pb_same_input(const pb_problem *a, const pb_problem *b) {
    return a->op == b->op && a->pattern == b->pattern && pb_same_extent(a->size, b->size) &&
           a->channels == b->channels;
}

bool pb_same_problem(const pb_problem *a, const pb_problem *b) {
    return pb_same_input(a, b) && a->radius == b->radius;
}

pb_args pb_problem_shapes(const pb_problem *problem) {
    const pb_image picture = pb_shape(PB_U8, problem->size.x, problem->size.y, problem->channels);
    pb_args args = {.in = picture, .out = picture, .radius = problem->radius};
    if (problem->op->shapes) {
        problem->op->shapes(picture, &args);
    }
    return args;
}

pb_cost pb_problem_cost(const pb_problem *problem) {
    const pb_op *op = problem->op;
    const pb_args args = pb_problem_shapes(problem);
    const size_t inputs = pb_image_bytes(args.in) + pb_image_bytes(args.aux);
    pb_cost cost = {.read = op->reads_twice ? 2 * inputs : inputs,
                    .written = pb_image_bytes(args.out),
                    .flops = op->flops ? op->flops(&args) : 0};
    cost.bytes = op->crosses_bus ? cost.written : cost.read + cost.written;
    cost.held = inputs + cost.written;
    return cost;
}

pb_label pb_label_block(pb_extent block) {
    pb_label label = {"auto"};
    if (block.x) {
        snprintf(label.text, sizeof label.text, "%dx%d", block.x, block.y);
    }
    return label;
}

pb_label pb_label_problem(const pb_problem *problem) {
    char radius[32] = "";
    if (problem->op->radii) {
        snprintf(radius, sizeof radius, ", radius %d", problem->radius);
    }
    pb_label label;
    snprintf(label.text, sizeof label.text, "%s, %d channel%s%s", pb_label_size(problem->size).text,
             problem->channels, problem->channels == 1 ? "" : "s", radius);
    return label;
}

pb_label pb_label_case(const pb_case *item) {
    pb_label label;
    snprintf(label.text, sizeof label.text, "%.48s %.64s%s%.24s, %.96s", item->problem.op->name,
             item->variant->name, item->block.x ? " " : "",
             item->block.x ? pb_label_block(item->block).text : "",
             pb_label_problem(&item->problem).text);
    return label;
}

pb_label pb_label_deviation(const pb_variant *variant) {
    const pb_deviation *differs = &variant->differs;
    char within[48] = "";
    if (differs->min_psnr > 0) {
        snprintf(within, sizeof within, "; approximate, to %g dB", differs->min_psnr);
    } else if (differs->tolerance > 0) {
        snprintf(within, sizeof within, "; may be off by %g", differs->tolerance);
    }
    char ours[128] = {0};
    snprintf(ours, sizeof ours, "%s%s%s", differs->border ? "; has another border rule" : "",
             differs->unclamped ? "; does not clamp" : "", within);
    pb_label label;
    snprintf(label.text, sizeof label.text, "%s",
             differs->note && *differs->note ? differs->note : ours + strlen("; "));
    return label;
}

pb_label pb_label_range(const pb_case *item) {
    const pb_problem *problem = &item->problem;
    pb_label label;
    snprintf(label.text, sizeof label.text, "%.48s_%.64s_%.24s_r%d_%dx%d_c%d", problem->op->name,
             item->variant->name, pb_label_block(item->block).text, problem->radius,
             problem->size.x, problem->size.y, problem->channels);
    return label;
}

const char *pb_role_name(pb_role role) {
    static const char *const names[] = {[PB_USER] = "user",   [PB_LADDER] = "ladder",
                                        [PB_TUNED] = "tuned", [PB_PEER] = "peer",
                                        [PB_CPU] = "cpu",     [PB_PROBE] = "probe"};
    return names[role];
}
