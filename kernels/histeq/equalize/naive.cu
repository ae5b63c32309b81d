// A thread for each value looks its rank up in global memory. The table stays in L1, but the
// look-up has to wait for the value, and each thread has only those four bytes in flight.
#include "kernels/launch.cuh"
#include "ref/histeq.h"
#include "ref/hsv.h"

static __global__ void equalize_naive(pb_image in, const uint32_t *ranks, float scale,
                                      pb_image out) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x < in.width && y < in.height) {
        pb_row_f32(out, y)[x] = scale * (float)ranks[pb_value_level(pb_row_f32(in, y)[x])];
    }
}

static const char *launch(const pb_job *job) {
    equalize_naive<<<pb_grid(job), pb_block(job), 0, job->stream>>>(
        job->in, (const uint32_t *)job->aux.data, (float)pb_rank_scale(job->in), job->out);
    return nullptr;
}

PB_VARIANT(.op = "equalize", .name = "naive",
           .idea = "one thread a value, its rank read from global memory", .role = PB_LADDER,
           .rung = 1, .takes_block = true, .launch = launch, .follows = PB_ALL_CHOICES)
