// NPP's conversion, which has the same weights and rounds its own way.
#include "kernels/common/npp.cuh"

#include <nppi_color_conversion.h>

static NppStreamContext context;

static const char *setup(pb_job *job) {
    return pb_npp_context(job, &context);
}

static const char *launch(const pb_job *job) {
    PB_NPP(nppiRGBToGray_8u_C3C1R_Ctx((const Npp8u *)job->in.data, pb_npp_step(job->in),
                                      (Npp8u *)job->out.data, pb_npp_step(job->out),
                                      pb_npp_size(job->in), context));
    return nullptr;
}

PB_VARIANT(.op = "gray", .name = "npp", .idea = "nppiRGBToGray", .role = PB_PEER,
           .refuses = pb_npp_refuses, .setup = setup, .launch = launch,
           .differs = {.note = "rounds differently: within 1 level", .tolerance = 1})
