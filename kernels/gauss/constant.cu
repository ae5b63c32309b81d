// `shared`, with the weights in constant memory. All the lanes of a warp want the same weight at
// the same time, and the constant cache broadcasts it without the load/store unit. With one channel
// that halves the loads of a tap.
#include "kernels/gauss/tiled.cuh"

static __constant__ float constant_weights[PB_MAX_GAUSS_TAPS];

template <int CHANNELS>
static __global__ PB_ANY_BLOCK void gauss_constant(pb_image in, pb_image out, int radius) {
    blur_tile<CHANNELS>(in, out, constant_weights, radius);
}

static const char *setup(pb_job *job) {
    PB_TRY(upload_constant_weights(job, constant_weights));
    return pb_allow_shared(PB_FOR_CHANNELS(gauss_constant, job->in), pb_tile_bytes(job));
}

static const char *launch(const pb_job *job) {
    const auto kernel = PB_FOR_CHANNELS(gauss_constant, job->in);
    kernel<<<pb_grid(job), pb_block(job), pb_tile_bytes(job), job->stream>>>(job->in, job->out,
                                                                             job->radius);
    return nullptr;
}

PB_VARIANT(.op = "gauss", .name = "constant", .idea = "shared, with the weights in constant memory",
           .role = PB_LADDER, .rung = 4, .takes_block = true, .refuses = pb_tile_refuses,
           .setup = setup, .launch = launch, .halo = pb_tile_halo, .follows = PB_ANY_LAYOUT)
