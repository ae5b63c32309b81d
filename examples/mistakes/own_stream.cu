// WRONG ON PURPOSE: the kernel runs on a stream of its own. The events that time it lie on
// job->stream, with nothing between them. Waiting for the stream on the host changes nothing.
//   make test KERNEL=examples/mistakes/own_stream.cu
#include "right_blur.cuh"

static cudaStream_t mine;

static const char *setup(pb_job *) {
    PB_CUDA(cudaStreamCreate(&mine));
    return nullptr;
}

static const char *launch(const pb_job *job) {
    enqueue_blur(job, job->out, mine); // The mistake. This belongs on job->stream.
    PB_CUDA(cudaStreamSynchronize(mine));
    return nullptr;
}

static const char *teardown(pb_job *) {
    PB_CUDA(cudaStreamDestroy(mine));
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "own_stream", .idea = "wrong: runs on a stream of its own",
           .takes_block = true, .setup = setup, .launch = launch, .teardown = teardown)
