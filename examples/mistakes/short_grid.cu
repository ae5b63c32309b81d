// WRONG ON PURPOSE: the grid is rounded down. Where the block does not divide the image, a strip on
// the right and one at the bottom are never written. An image smaller than a block gets no grid.
//   make test KERNEL=examples/mistakes/short_grid.cu
#include "right_blur.cuh"

static const char *launch(const pb_job *job) {
    // The mistake. pb_grid(job) rounds up.
    const dim3 grid(job->in.width / job->block_x, job->in.height / job->block_y);
    right_blur<<<grid, pb_block(job), 0, job->stream>>>(job->in, job->out, job->radius);
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "short_grid", .idea = "wrong: rounds the grid down",
           .takes_block = true, .launch = launch)
