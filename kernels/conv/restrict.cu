// `shared`, with the mask behind a `const __restrict__` pointer. That promises that nothing writes
// the mask while the kernel runs, so the compiler may load it through the read-only cache. The gain
// is largest on cards whose ordinary loads skip L1; since Volta the two are one cache.
#include "kernels/conv/window.cuh"

static __global__ PB_ANY_BLOCK void conv_restrict(pb_image in, pb_image out,
                                                  const float *__restrict__ mask, int radius) {
    convolve_tile(in, out, mask, radius);
}

static const char *setup(pb_job *job) {
    return pb_allow_shared(conv_restrict, pb_tile_bytes(job));
}

static const char *launch(const pb_job *job) {
    conv_restrict<<<pb_grid(job), pb_block(job), pb_tile_bytes(job), job->stream>>>(
        job->in, job->out, job->mask, job->radius);
    return nullptr;
}

PB_VARIANT(.op = "conv", .name = "restrict",
           .idea = "shared, with the mask behind a const __restrict__ pointer", .role = PB_LADDER,
           .rung = 3, .takes_block = true, .refuses = tile_refuses, .setup = setup,
           .launch = launch, .halo = pb_tile_halo, .follows = PB_ANY_LAYOUT)
