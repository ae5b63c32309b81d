// `shared`, with the mask in constant memory. All the lanes of a warp want the same weight at the
// same time, and the constant cache broadcasts it without the load/store unit, which the tile keeps
// busy: three loads a tap instead of four.
#include "kernels/common/scratch.cuh"
#include "kernels/conv/window.cuh"

static __constant__ float constant_mask[PB_MAX_MASK_WEIGHTS];

static __global__ PB_ANY_BLOCK void conv_constant(pb_image in, pb_image out, int radius) {
    convolve_tile(in, out, constant_mask, radius);
}

static const char *setup(pb_job *job) {
    PB_TRY(pb_upload_constant(job, constant_mask, job->host_mask, mask_bytes(job)));
    return pb_allow_shared(conv_constant, pb_tile_bytes(job));
}

static const char *launch(const pb_job *job) {
    conv_constant<<<pb_grid(job), pb_block(job), pb_tile_bytes(job), job->stream>>>(
        job->in, job->out, job->radius);
    return nullptr;
}

PB_VARIANT(.op = "conv", .name = "constant", .idea = "shared, with the mask in constant memory",
           .role = PB_LADDER, .rung = 4, .takes_block = true, .refuses = tile_refuses,
           .setup = setup, .launch = launch, .halo = pb_tile_halo, .follows = PB_ANY_LAYOUT)
