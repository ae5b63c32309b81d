// A `tuned` variant is a plan of libpixbench, through its public header alone. The plan chooses its
// algorithm by measuring. A check tries every one instead, each as a `way` of the variant.
#pragma once

#include "kernels/common/scratch.cuh"
#include "kernels/lib/pixbench.h"
#include "kernels/variant.h"

#include <algorithm>
#include <cuda_runtime.h>
#include <string>
#include <vector>

static_assert((int)PB_BORDER_VALID == PIX_BORDER_VALID &&
                  (int)PB_ROUND_NEAREST == PIX_ROUND_NEAREST &&
                  (int)PB_CLAMP_OFF == PIX_CLAMP_OFF && (int)PB_LIKE_OPENCV == PIX_LIKE_OPENCV,
              "both headers list their choices in the same order");

static inline const char *pb_library_message(pix_status status) {
    return status == PIX_OK ? nullptr : pix_last_message();
}

struct pb_library_way {
    pix_plan *plan;
    void *scratch;
    std::string name;
};
struct pb_library_ways : std::vector<pb_library_way> {
    void *each = nullptr; // on the card: the sigmas of a range, or boxes
};

static inline const pb_library_way &pb_library_way_of(const pb_job *job, int way) {
    return (*(const pb_library_ways *)job->state)[way];
}

// On unaligned rows several plans come to the same algorithm, which is kept once.
static inline const char *pb_library_plan(pb_job *job, const pix_desc &desc, int *choices) {
    auto &ways = *(pb_library_ways *)job->state;
    pix_plan *plan = nullptr;
    PB_TRY(pb_library_message(pix_plan_create(&plan, &desc)));
    *choices = pix_plan_choices(plan);
    const pix_buffers buffers = {sizeof buffers, job->in.data,  job->in.pitch, 0,
                                 job->out.data,  job->out.pitch};
    std::string name = pix_plan_method_for(plan, &buffers);
    if (*pix_plan_remark(plan) != '\0') {
        name = name + " (" + pix_plan_remark(plan) + ")";
    }
    for (const pb_library_way &way : ways) {
        if (way.name == name) {
            pix_plan_destroy(plan);
            return nullptr;
        }
    }
    ways.push_back({plan, nullptr, name});
    if (pix_plan_scratch(plan) > 0) {
        constexpr int DIRT = 0xa5; // a kernel must not count on what its scratch memory holds
        PB_CUDA(cudaMalloc(&ways.back().scratch, pix_plan_scratch(plan)));
        PB_CUDA(cudaMemsetAsync(ways.back().scratch, DIRT, pix_plan_scratch(plan), job->stream));
    }
    return nullptr;
}

// `each` is what a run brings for each image, if anything.
template <typename T>
static const char *pb_library_start(pb_job *job, pix_desc desc, const std::vector<T> &each) {
    auto *ways = new pb_library_ways;
    job->state = ways;
    if (!each.empty()) {
        PB_CUDA(cudaMalloc(&ways->each, sizeof(T) * each.size()));
        PB_TRY(pb_upload(job, ways->each, each.data(), sizeof(T) * each.size()));
    }
    int count = 0;
    do {
        desc.choice += job->checking ? 1 : 0;
        PB_TRY(pb_library_plan(job, desc, &count));
    } while (job->checking && desc.choice < count);
    return nullptr;
}

static inline pix_type pb_library_type(pb_image image) {
    const pix_type types[] = {PIX_U8, PIX_F32, PIX_I32, PIX_U16, PIX_F16, PIX_BF16}; // by pb_type
    return types[image.type];
}

static inline pix_order pb_library_order(pb_image image) {
    return image.order == PB_CHW ? PIX_CHW : image.order == PB_NV12 ? PIX_NV12 : PIX_HWC;
}

static inline pix_desc pb_library_desc(const pb_job *job, pix_op op) {
    const pb_choices &choices = job->choices;
    const bool ranged = choices.last_sigma > 0;
    return {.size = sizeof(pix_desc),
            .op = op,
            .width = job->in.width,
            .height = job->in.height,
            .channels = op == PIX_HSV2RGB ? job->out.channels : job->in.channels,
            .batch = choices.batch,
            .type = pb_library_type(job->in),
            .radius = job->radius,
            .border = (pix_border)choices.border,
            .rounding = job->in.type == PB_U8 ? (pix_rounding)choices.rounding : PIX_ROUND_DEFAULT,
            .clamp = (pix_clamp)choices.clamp,
            .like = (pix_like)choices.like,
            .sigma = job->radius > 0 && !ranged ? choices.sigma : 0,
            .weights = job->host_mask,
            .planning = PIX_PLAN_MEASURE,
            .scratch = PIX_SCRATCH_PER_RUN,
            .order = op == PIX_HSV2RGB || op == PIX_HISTOGRAM ? PIX_HWC : pb_library_order(job->in),
            .per_image = ranged};
}

template <pix_op OP> static const char *pb_library_setup(pb_job *job) {
    pix_desc desc = pb_library_desc(job, OP);
    float weights[3];
    for (int c = 0; c < 3; c++) {
        weights[c] = (float)pb_weight(job->choices.weights, c) / (float)PB_WEIGHT_PARTS;
    }
    desc.weights = job->choices.weights != 0 ? weights : desc.weights;
    std::vector<float> sigmas(desc.per_image * job->in.batch);
    for (int i = 0; i < (int)sigmas.size(); i++) {
        sigmas[i] = (float)pb_nth_choices(job->choices, i).sigma;
    }
    return pb_library_start(job, desc, sigmas);
}

static inline const char *pb_library_launch(const pb_job *job) {
    const pb_library_way &way = pb_library_way_of(job, job->way);
    const pix_buffers buffers = {.size = sizeof buffers,
                                 .in = job->in.data,
                                 .in_pitch = job->in.pitch,
                                 .out = job->out.data,
                                 .out_pitch = job->out.pitch,
                                 .scratch = way.scratch,
                                 .scratch_bytes = pix_plan_scratch(way.plan),
                                 .each = ((const pb_library_ways *)job->state)->each};
    return pb_library_message(pix_run_buffers(way.plan, &buffers, job->stream));
}

static inline const char *pb_library_teardown(pb_job *job) {
    const auto *ways = (const pb_library_ways *)job->state;
    for (const pb_library_way &way : *ways) {
        pix_plan_destroy(way.plan);
        cudaFree(way.scratch);
    }
    cudaFree(ways->each);
    delete ways;
    return nullptr;
}

static inline const char *pb_library_way_name(const pb_job *job, int way) {
    return way < (int)((const pb_library_ways *)job->state)->size()
               ? pb_library_way_of(job, way).name.c_str()
               : nullptr;
}

static inline double pb_library_halo(const pb_job *job) {
    return pix_plan_halo(pb_library_way_of(job, job->way).plan);
}

template <pix_op OP> static int pb_library_last_radius(int channels, int radius) {
    const pix_desc desc = {.size = sizeof desc,
                           .op = OP,
                           .width = 3840,
                           .height = 2160,
                           .channels = channels,
                           .radius = radius};
    return std::max(pix_last_radius(&desc), radius);
}

#define PB_TUNED_VARIANT(op_name, library_op, its_idea, its_halo)                                  \
    PB_VARIANT(.op = (op_name), .name = "tuned", .idea = (its_idea), .role = PB_TUNED,             \
               .setup = pb_library_setup<library_op>, .launch = pb_library_launch,                 \
               .teardown = pb_library_teardown, .halo = (its_halo),                                \
               .way_name = pb_library_way_name, .follows = PB_EVERY_CASE,                          \
               .last_radius = pb_library_last_radius<library_op>)
