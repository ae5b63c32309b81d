// A `tuned` variant is a plan of libpixbench, through its public header alone.
#pragma once

#include "kernels/lib/pixbench.h"
#include "kernels/variant.h"

static_assert((int)PB_BORDER_CLIP == PIX_BORDER_CLIP &&
                  (int)PB_ROUND_NEAREST == PIX_ROUND_NEAREST &&
                  (int)PB_CLAMP_OFF == PIX_CLAMP_OFF && (int)PB_LIKE_OPENCV == PIX_LIKE_OPENCV,
              "both headers list their choices in the same order");

static inline const char *pb_library_message(pix_status status) {
    return status == PIX_OK ? nullptr : pix_last_message();
}

template <pix_op OP> static const char *pb_library_setup(pb_job *job) {
    const pb_choices &choices = job->choices;
    float weights[3];
    for (int c = 0; c < 3; c++) {
        weights[c] = (float)pb_weight(choices.weights, c) / (float)PB_WEIGHT_PARTS;
    }
    const pix_desc desc = {.size = sizeof desc,
                           .op = OP,
                           .width = job->in.width,
                           .height = job->in.height,
                           .channels = OP == PIX_HSV2RGB ? job->out.channels : job->in.channels,
                           .batch = choices.batch,
                           .type = job->in.type == PB_F32 ? PIX_F32 : PIX_U8,
                           .radius = job->radius,
                           .border = (pix_border)choices.border,
                           .rounding = (pix_rounding)choices.rounding,
                           .clamp = (pix_clamp)choices.clamp,
                           .like = (pix_like)choices.like,
                           .sigma = job->radius > 0 ? choices.sigma : 0,
                           .weights = choices.weights != 0 ? weights : job->host_mask};
    pix_plan *plan = nullptr;
    const pix_status status = pix_plan_create(&plan, &desc);
    job->state = plan;
    return pb_library_message(status);
}

static inline const char *pb_library_launch(const pb_job *job) {
    return pb_library_message(pix_run((const pix_plan *)job->state, job->in.data, job->in.pitch,
                                      job->out.data, job->out.pitch, job->stream));
}

static inline const char *pb_library_teardown(pb_job *job) {
    pix_plan_destroy((pix_plan *)job->state);
    return nullptr;
}

static inline double pb_library_halo(const pb_job *job) {
    return pix_plan_halo((const pix_plan *)job->state);
}

#define PB_TUNED_VARIANT(op_name, library_op, its_idea, its_halo)                                  \
    PB_VARIANT(.op = (op_name), .name = "tuned", .idea = (its_idea), .role = PB_TUNED,             \
               .setup = pb_library_setup<library_op>, .launch = pb_library_launch,                 \
               .teardown = pb_library_teardown, .halo = (its_halo), .follows = PB_ALL_CHOICES)
