#include "bench/plan/frames.h"

#include "kernels/registry.h"

#define NAMED(its_name, its_idea)                                                                  \
    {.op = "frames", .name = (its_name), .idea = (its_idea), .role = PB_FRAMES}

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

pb_variants pb_all_variants(const pb_operation *operation) {
    if (operation->op != &pb_op_frames) {
        return pb_variants_of(operation->op, pb_has_images(operation));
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

static pb_args stage_shapes(const pb_problem *problem, int stage) {
    return pb_stage_shapes(&problem->chain, stage, pb_problem_image(problem), problem->radius);
}

pb_problem pb_stage_problem(const pb_problem *problem, int stage) {
    const pb_args args = stage_shapes(problem, stage);
    return (pb_problem){.op = problem->chain.ops[stage],
                        .size = problem->size,
                        .channels = args.in.channels * args.in.planes,
                        .radius = args.radius};
}

pb_image pb_chain_result(const pb_problem *problem) {
    return stage_shapes(problem, problem->chain.count - 1).out;
}

pb_cost pb_case_cost(const pb_case *item) {
    const pb_problem *problem = &item->problem;
    if (problem->chain.count == 0) {
        return pb_problem_cost(problem);
    }
    pb_cost cost = {.read = pb_image_bytes(pb_problem_image(problem)),
                    .written = pb_image_bytes(pb_chain_result(problem))};
    cost.footprint = PB_MOST_FRAMES * (cost.read + cost.written);
    for (int stage = 0; stage < problem->chain.count; stage++) {
        const pb_problem own = pb_stage_problem(problem, stage);
        cost.bytes += pb_problem_cost(&own).bytes;
    }
    if (pb_technique_of(item)->source != PB_FROM_CARD) {
        cost.bytes = cost.read + cost.written;
    }
    return cost;
}

static const char *sizes_for(const pb_request *request, const pb_operation *operation) {
    if (request->mode == PB_MODE_CHECK) {
        return request->quick ? "97x21" : "1x1,97x61,1280x720";
    }
    return request->quick || request->showcase ? "4k" : operation->sizes;
}

void pb_plan_frames(const pb_selection *named, const pb_request *request, pb_plan *plan) {
    pb_selection all = *named;
    pb_error why;
    for (int axis = 0; axis < pb_axis_count; axis++) {
        if (all.values[axis].count == 0) {
            all.values[axis] = axis == PB_SIZE
                                   ? pb_values_of(axis, sizes_for(request, named->operation))
                                   : pb_swept_values(axis, named->operation);
        }
    }
    all.variants.count = request->library || request->range ? 0 : all.variants.count;
    pb_case item = {.problem = {.op = &pb_op_frames, .chain = request->chain}};
    for (size_t input = 0; pb_combine(&all, PB_INPUT, input, &item); input++) {
        if (!pb_chain_takes_channels(&request->chain, item.problem.channels, &why)) {
            item.problem.channels = 1; /* No flag named any, and the usual count does not fit. */
        }
        for (size_t nth = 0; pb_combine(&all, PB_REFERENCE, nth, &item); nth++) {
            for (int v = 0; v < all.variants.count; v++) {
                item.variant = all.variants.items[v];
                pb_plan_add(plan, item);
            }
        }
    }
}
