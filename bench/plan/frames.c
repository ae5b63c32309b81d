/* The cases of the runner `frames`, which streams different frames through a chain of `tuned`
 * kernels. */
#include "bench/plan/plan.h"

#include "kernels/registry.h"

#define NAMED(its_name, its_idea)                                                                  \
    {.op = PB_FRAMES_NAME, .name = (its_name), .idea = (its_idea), .role = PB_FRAMES}

static const pb_technique techniques[] = {
    {NAMED("pageable", "upload, compute and download in turn, from malloc"),
     .source = PB_FROM_PAGEABLE},
    {NAMED("pinned", "the same, from pinned memory"), .source = PB_FROM_PINNED},
    {NAMED("overlapped", "three frames in flight, each on a stream of its own"),
     .source = PB_FROM_PINNED, .overlaps = true},
    {NAMED("graph", "the same, with each frame launched as a CUDA graph"), .source = PB_FROM_PINNED,
     .overlaps = true, .graph = true},
    {NAMED("resident", "frames that stay on the card, as after a hardware decoder"),
     .source = PB_FROM_CARD},
};

enum { TECHNIQUES = sizeof techniques / sizeof *techniques };

pb_variants pb_all_variants(const pb_op *op) {
    if (!op->stages) {
        return pb_variants_of(op);
    }
    pb_variants variants = {0};
    for (int i = 0; pb_variant_at(i); i++) {
        variants.count = pb_variant_at(i)->role == PB_TUNED ? TECHNIQUES : variants.count;
    }
    for (int i = 0; i < variants.count; i++) {
        variants.items[i] = &techniques[i].variant;
    }
    return variants;
}

const pb_technique *pb_technique_of(const pb_case *item) {
    return (const pb_technique *)item->variant;
}

pb_cost pb_case_cost(const pb_case *item) {
    const pb_problem *problem = &item->problem;
    pb_cost cost = pb_problem_cost(problem);
    if (problem->op->stages && pb_technique_of(item)->source == PB_FROM_CARD) {
        cost.bytes = 0;
        for (int stage = 0; stage < pb_stage_count(problem->op); stage++) {
            const pb_problem own = pb_stage_problem(problem, stage);
            cost.bytes += pb_problem_cost(&own).bytes;
        }
    }
    cost.footprint *= problem->op->stages ? PB_MOST_FRAMES : 1;
    return cost;
}

static const char *sizes_for(const pb_request *request, const pb_op *op) {
    if (request->mode == PB_MODE_CHECK) {
        return request->quick ? "97x21" : "1x1,97x61,1280x720";
    }
    return request->quick || request->showcase ? "4k" : op->sizes;
}

void pb_plan_frames(const pb_selection *named, const pb_request *request, pb_plan *plan) {
    pb_list all[PB_AXES];
    for (int axis = 0; axis < PB_AXES; axis++) {
        all[axis] = pb_selected(named, axis);
    }
    if (named->values[PB_SIZE].count == 0) {
        all[PB_SIZE] = pb_list_of(PB_KIND_SIZE, sizes_for(request, named->op));
    }
    pb_case item = {.problem.op = named->op};
    for (size_t input = 0; pb_combine(all, PB_INPUT, input, &item); input++) {
        for (size_t nth = 0; pb_combine(all, PB_REFERENCE, nth, &item); nth++) {
            for (int v = 0; v < named->variants.count; v++) {
                item.variant = named->variants.items[v];
                pb_plan_add(plan, item);
            }
        }
    }
}
