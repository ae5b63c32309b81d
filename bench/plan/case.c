#include "bench/plan/case.h"

#include <stdlib.h>
#include <string.h>

pb_image pb_problem_image(const pb_problem *problem) {
    return pb_packed((pb_image){.width = problem->size.x,
                                .height = problem->size.y,
                                .channels = problem->channels,
                                .type = problem->type,
                                .order = problem->order,
                                .batch = problem->batch > 1 ? problem->batch : 1});
}

void pb_settle(pb_problem *problem) {
    const pb_param *param = problem->op->params;
    for (pb_setting *own = problem->params; param && param->name; own++, param++) {
        own->name = param->name;
    }
    param = problem->op->params;
    for (pb_setting *own = problem->params; param && param->name; own++, param++) {
        const char *usual = own->value ? NULL : pb_usual_value(param, problem->params);
        own->value = usual ? pb_list_of(param->kind, usual).items[0] : own->value;
        if (problem->radius == PB_IMPLIED_RADIUS && param->radius && own->value) {
            problem->radius = param->radius(own->value);
        }
    }
}

static const char *fault_in(pb_image out) {
    if (out.width < 1 || out.height < 1 || out.channels < 1) {
        return "this image is too small to have a result";
    }
    const double planes = (double)out.batch * (out.order == PB_CHW ? out.channels : 1);
    return (double)out.width * pb_pixel_samples(out) > INT32_MAX ||
                   planes * out.height > INT32_MAX / 2.0
               ? "its result has too many rows, or too long ones"
               : NULL;
}

const char *pb_problem_args(const pb_problem *problem, pb_args *args) {
    const pb_op *op = problem->op;
    const pb_image image = pb_problem_image(problem);
    pb_problem settled = *problem;
    pb_settle(&settled);
    *args = (pb_args){.in = image,
                      .out = image,
                      .radius = settled.radius,
                      .choices = pb_choices_of(settled.params),
                      .op = op,
                      .noise = problem->pattern == PB_PATTERN_noise};
    memcpy(args->params, settled.params, sizeof args->params);
    args->choices.layout = problem->layout;
    args->choices.batch = op->batches ? image.batch : 0;
    const char *cause = op->formats ? op->formats(args) : NULL;
    args->out.batch = op->probe || args->out.batch > image.batch ? args->out.batch : image.batch;
    cause = cause ? cause : fault_in(args->out);
    args->in = op->derive ? pb_packed(args->in) : image;
    args->aux = pb_packed(op->derive ? args->aux : (pb_image){0});
    args->out = pb_packed(cause ? (pb_image){0} : args->out);
    return cause;
}

pb_args pb_args_of(const pb_problem *problem) {
    pb_args args;
    (void)pb_problem_args(problem, &args);
    return args;
}

pb_cost pb_problem_cost(const pb_problem *problem) {
    const pb_args args = pb_args_of(problem);
    pb_cost cost = {.read = pb_image_bytes(args.in) + pb_image_bytes(args.aux),
                    .written = pb_image_bytes(args.out)};
    cost.footprint = cost.read + cost.written;
    cost.bytes = problem->op->crosses_pcie ? cost.written : cost.footprint;
    if (problem->op->cost) {
        problem->op->cost(&args, &cost);
    }
    return cost;
}

void pb_plan_add(pb_plan *plan, pb_case item) {
    if (plan->count == plan->capacity && !plan->out_of_memory) {
        const size_t capacity = plan->capacity ? 2 * plan->capacity : 256;
        pb_case *cases = realloc(plan->cases, capacity * sizeof *cases);
        plan->out_of_memory = !cases;
        if (cases) {
            plan->cases = cases;
            plan->capacity = capacity;
        }
    }
    if (!plan->out_of_memory) {
        pb_settle(&item.problem);
        plan->cases[plan->count++] = item;
    }
}

void pb_plan_free(pb_plan *plan) {
    free(plan->cases);
    free(plan->tolerant);
    *plan = (pb_plan){0};
}
