// WRONG ON PURPOSE: a second stream is forked from job->stream and never joined again, so the stop
// event does not wait for the kernel.
//   make test KERNEL=examples/mistakes/missing_join.cu
#include "right_blur.cuh"

static cudaStream_t side;
static cudaEvent_t forked;

static const char *setup(pb_job *) {
    PB_CUDA(cudaStreamCreate(&side));
    PB_CUDA(cudaEventCreateWithFlags(&forked, cudaEventDisableTiming));
    return nullptr;
}

static const char *launch(const pb_job *job) {
    PB_CUDA(cudaEventRecord(forked, job->stream));
    PB_CUDA(cudaStreamWaitEvent(side, forked));
    enqueue_blur(job, job->out, side);
    return nullptr; // The mistake. job->stream must first wait for an event recorded on `side`.
}

static const char *teardown(pb_job *) {
    PB_CUDA(cudaEventDestroy(forked));
    PB_CUDA(cudaStreamDestroy(side));
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "missing_join", .idea = "wrong: forks a stream and never joins it",
           .takes_block = true, .setup = setup, .launch = launch, .teardown = teardown)
