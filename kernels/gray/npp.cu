// NPP's conversions: one with the usual weights, and one for any. They round their own way.
#include "kernels/common/npp.cuh"

#include <nppi_color_conversion.h>

static NppStreamContext context;

static const char *setup(pb_job *job) {
    return pb_npp_context(job, &context);
}

static const char *launch(const pb_job *job) {
    if (job->choices.weights != 0) {
        const auto weight = [job](int c) {
            return (float)pb_weight(job->choices.weights, c) / (float)PB_WEIGHT_PARTS;
        };
        const float weights[] = {weight(0), weight(1), weight(2)};
        PB_NPP(nppiColorToGray_8u_C3C1R_Ctx((const Npp8u *)job->in.data, pb_npp_step(job->in),
                                            (Npp8u *)job->out.data, pb_npp_step(job->out),
                                            pb_npp_size(job->in), weights, context));
        return nullptr;
    }
    PB_NPP(nppiRGBToGray_8u_C3C1R_Ctx((const Npp8u *)job->in.data, pb_npp_step(job->in),
                                      (Npp8u *)job->out.data, pb_npp_step(job->out),
                                      pb_npp_size(job->in), context));
    return nullptr;
}

PB_VARIANT(.op = "gray", .name = "npp", .idea = "nppiRGBToGray", .role = PB_PEER,
           .refuses = pb_npp_refuses, .setup = setup, .launch = launch,
           .differs = {.note = "rounds differently: within 1 level", .tolerance = 1},
           .follows = PB_ANY_LAYOUT | PB_ANY_ROUNDING | PB_ANY_WEIGHTS | PB_ANY_LIKE)
