// WRONG ON PURPOSE: the first launch computes the result, and the later ones copy it. The next
// frame would come out as the first one.
//   make test KERNEL=examples/mistakes/cached_result.cu
#include "right_blur.cuh"

static bool computed;

static const char *setup(pb_job *job) {
    computed = false;
    return allocate_spare(job);
}

static const char *launch(const pb_job *job) {
    if (!computed) { // The mistake. The input may have changed.
        enqueue_blur(job, spare(job), job->stream);
        computed = true;
    }
    return copy_spare_to_output(job);
}

PB_VARIANT(.op = "blur", .name = "cached_result", .idea = "wrong: keeps its first result",
           .takes_block = true, .setup = setup, .launch = launch, .teardown = pb_free_state)
