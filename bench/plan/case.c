#include "bench/plan/case.h"

#include "kernels/registry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const pb_variant pb_cpu_variant = {.name = "cpu",
                                   .idea = "the C reference, on the host's cores",
                                   .role = PB_CPU,
                                   .follows = PB_ALL_CHOICES};

pb_variants pb_variants_of(const pb_op *op, bool with_cpu) {
    pb_variants variants = {with_cpu, {&pb_cpu_variant}};
    for (int i = 0; pb_variant_at(i) && variants.count < PB_MAX_ITEMS; i++) {
        if (strcmp(pb_variant_at(i)->op, op->name) == 0) {
            variants.items[variants.count++] = pb_variant_at(i);
        }
    }
    return variants;
}

pb_variant pb_tolerant(const pb_variant *variant, double tolerance) {
    pb_variant copy = *variant;
    if (tolerance > copy.differs.tolerance) {
        copy.differs.tolerance = tolerance;
        copy.differs.note = NULL; /* which would not mention it */
    }
    return copy;
}

void pb_settle(pb_problem *problem) {
    problem->choices = pb_settled(problem->op, problem->choices);
    if (problem->radius == PB_RADIUS_OF_SIGMA) {
        problem->radius = (int)ceil(3 * problem->choices.sigma);
    }
}

pb_image pb_problem_image(const pb_problem *problem) {
    pb_image image = pb_shape(PB_U8, problem->size.x, problem->size.y, problem->channels);
    image.planes = problem->choices.batch > 1 ? problem->choices.batch : 1;
    return image;
}

pb_args pb_problem_shapes(const pb_problem *problem) {
    const pb_image image = pb_problem_image(problem);
    pb_args args = {.in = image,
                    .out = image,
                    .radius = problem->radius,
                    .choices = pb_settled(problem->op, problem->choices)};
    if (problem->op->shapes) {
        problem->op->shapes(image, &args);
    }
    if (image.planes > 1) {
        args.in.planes = args.out.planes = image.planes;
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
    cost.footprint = inputs + cost.written;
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
