// WRONG ON PURPOSE: setup, which is not timed, computes the result, and launch only copies it.
//   make test KERNEL=examples/mistakes/work_in_setup.cu
#include "right_blur.cuh"

static const char *setup(pb_job *job) {
    PB_TRY(allocate_spare(job));
    enqueue_blur(job, spare(job), job->stream); // The mistake. This belongs in launch.
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "work_in_setup", .idea = "wrong: computes the result in setup",
           .takes_block = true, .setup = setup, .launch = copy_spare_to_output,
           .teardown = pb_free_state)
