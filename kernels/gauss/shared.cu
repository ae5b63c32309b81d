// The block copies its pixels and their halo into shared memory once, repeating the edge pixels as
// it goes, so a tap needs no clamp and no 64-bit address. The weights stay in global memory.
#include "kernels/gauss/tiled.cuh"

template <int CHANNELS>
static __global__ PB_ANY_BLOCK void gauss_shared(pb_image in, pb_image out, const float *weights,
                                                 int radius) {
    blur_tile<CHANNELS>(in, out, weights, radius);
}

static const char *setup(pb_job *job) {
    PB_TRY(upload_weights(job, &job->state));
    return pb_allow_shared(PB_FOR_CHANNELS(gauss_shared, job->in), pb_tile_bytes(job));
}

static const char *launch(const pb_job *job) {
    const auto kernel = PB_FOR_CHANNELS(gauss_shared, job->in);
    kernel<<<pb_grid(job), pb_block(job), pb_tile_bytes(job), job->stream>>>(
        job->in, job->out, (const float *)job->state, job->radius);
    return nullptr;
}

PB_VARIANT(.op = "gauss", .name = "shared",
           .idea = "the block's tile and halo loaded once into shared memory", .role = PB_LADDER,
           .rung = 2, .takes_block = true, .refuses = pb_tile_refuses, .setup = setup,
           .launch = launch, .teardown = pb_free_state, .halo = pb_tile_halo,
           .follows = PB_ANY_LAYOUT)
