// The block copies its pixels and their halo into shared memory once, and every window is added up
// from there. A tap is then one load with a short address and no bounds test. The price is the copy
// and a barrier, which a small window barely earns back.
#include "kernels/blur/window.cuh"

template <int CHANNELS>
static __global__ PB_ANY_BLOCK void blur_shared(pb_image in, pb_image out, int radius) {
    extern __shared__ uint8_t tile[];
    pb_load_tile<CHANNELS, PB_BORDER_ZERO>(tile, in, radius);
    blur_from_tile<CHANNELS>(out, tile, radius);
}

static const char *setup(pb_job *job) {
    return pb_allow_shared(PB_FOR_CHANNELS(blur_shared, job->in), pb_tile_bytes(job));
}

static const char *launch(const pb_job *job) {
    const auto kernel = PB_FOR_CHANNELS(blur_shared, job->in);
    kernel<<<pb_grid(job), pb_block(job), pb_tile_bytes(job), job->stream>>>(job->in, job->out,
                                                                             job->radius);
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "shared",
           .idea = "the block's tile and halo loaded once into shared memory", .role = PB_LADDER,
           .rung = 2, .takes_block = true, .refuses = pb_tile_refuses, .setup = setup,
           .launch = launch, .halo = pb_tile_halo, .follows = PB_ANY_LAYOUT)
