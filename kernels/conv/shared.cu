// The block copies its pixels and their halo into shared memory once, with zeros for what lies
// outside the image, so a tap needs no bounds test and no 64-bit address. The mask stays in global
// memory behind a plain pointer.
#include "kernels/conv/window.cuh"

static __global__ PB_ANY_BLOCK void conv_shared(pb_image in, pb_image out, const float *mask,
                                                int radius) {
    convolve_tile(in, out, mask, radius);
}

static const char *setup(pb_job *job) {
    return pb_allow_shared(conv_shared, pb_tile_bytes(job));
}

static const char *launch(const pb_job *job) {
    conv_shared<<<pb_grid(job), pb_block(job), pb_tile_bytes(job), job->stream>>>(
        job->in, job->out, job->mask, job->radius);
    return nullptr;
}

PB_VARIANT(.op = "conv", .name = "shared",
           .idea = "the block's tile and halo loaded once into shared memory", .role = PB_LADDER,
           .rung = 2, .takes_block = true, .refuses = tile_refuses, .setup = setup,
           .launch = launch, .halo = pb_tile_halo, .follows = PB_ANY_LAYOUT)
