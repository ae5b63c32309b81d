// NPP's resize. It does not antialias, so it has the same result only for a reduction by `area`,
// and for `linear` like OpenCV's or enlarging. A batch is one tall image for `area`, whose windows
// do not cross from one image to the next.
#include "kernels/common/npp.cuh"

#include <algorithm>
#include <nppi_geometry_transforms.h>

static NppStreamContext context;

static bool has_filter(const pb_job *job, const char *name) {
    return strcmp(pb_value(job->params, "filter"), name) == 0;
}

static const char *refuses(const pb_job *job) {
    const pb_image in = job->in;
    const pb_image out = job->out;
    PB_TRY(pb_npp_refuses(job));
    if (in.type != out.type || in.order != out.order || pb_value(job->params, "boxes") != nullptr) {
        return "it neither converts nor takes boxes";
    }
    if (std::min({in.width, in.height, out.width, out.height}) < 16) {
        return "it is called for 16 pixels each way or more";
    }
    const bool reduces = in.width > out.width && in.height > out.height;
    const bool enlarges = in.width <= out.width && in.height <= out.height;
    return (has_filter(job, "area") && reduces) ||
                   (has_filter(job, "linear") && (enlarges || job->choices.like != 0))
               ? nullptr
               : "it has other weights, and does not antialias";
}

static const char *setup(pb_job *job) {
    return pb_npp_context(job, &context);
}

static const char *launch(const pb_job *job) {
    const bool area = has_filter(job, "area");
    const int together = area ? job->in.batch : 1;
    for (int i = 0; i < job->in.batch; i += together) {
        const pb_image in = pb_nth_image(job->in, i);
        const pb_image out = pb_nth_image(job->out, i);
        const NppiRect from = {0, 0, in.width, in.height * together};
        const NppiRect to = {0, 0, out.width, out.height * together};
        PB_NPP(PB_NPP_FOR_CHANNELS(nppiResize_8u, in)(
            (const Npp8u *)in.data, pb_npp_step(in), {from.width, from.height}, from,
            (Npp8u *)out.data, pb_npp_step(out), {to.width, to.height}, to,
            area ? NPPI_INTER_SUPER : NPPI_INTER_LINEAR, context));
    }
    return nullptr;
}

PB_VARIANT(.op = "resize", .name = "npp", .idea = "nppiResize", .role = PB_PEER, .refuses = refuses,
           .setup = setup, .launch = launch, .follows = PB_ANY_LAYOUT | PB_ANY_BATCH | PB_ANY_LIKE)
