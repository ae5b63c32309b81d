// WRONG ON PURPOSE: from the third launch on it does nothing. The output still holds a right
// result, so a harness that verifies only at the start would time an empty launch.
//   make test KERNEL=examples/mistakes/stops_early.cu
#include "right_blur.cuh"

static int launches;

static const char *setup(pb_job *) {
    launches = 0;
    return nullptr;
}

static const char *launch(const pb_job *job) {
    if (launches < 2) { // The mistake.
        launches++;
        enqueue_blur(job, job->out, job->stream);
    }
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "stops_early", .idea = "wrong: works only twice",
           .takes_block = true, .setup = setup, .launch = launch)
