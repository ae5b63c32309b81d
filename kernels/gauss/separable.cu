// A Gaussian's weight is a row factor times a column factor, so a pass along the rows and a pass
// down the columns give the same result from 2(2r+1) taps instead of (2r+1)^2. The price is a trip
// through memory for the image between them, kept as floats so that it is rounded only once.
#include "kernels/gauss/passes.cuh"

static const char *setup(pb_job *job) {
    PB_CUDA(cudaMalloc(&job->state, pb_span_bytes(pb_between_passes(job, PB_F32))));
    return upload_constant_weights(job, pass_weights);
}

template <int CHANNELS> static void blur(const pb_job *job) {
    launch_passes<CHANNELS, uint8_t>(job, job->in, pb_between_passes(job, PB_F32), job->out,
                                     job->radius);
}

static const char *launch(const pb_job *job) {
    PB_FOR_CHANNELS(blur, job->in)(job);
    return nullptr;
}

PB_VARIANT(.op = "gauss", .name = "separable",
           .idea = "a pass along the rows, then a pass down the columns", .role = PB_LADDER,
           .rung = 5, .takes_block = true, .setup = setup, .launch = launch,
           .teardown = pb_free_state, .follows = PB_ANY_LAYOUT)
