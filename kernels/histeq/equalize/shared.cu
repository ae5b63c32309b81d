// Each block turns the ranks into a table of results in shared memory. To earn that back, a thread
// takes eight values, in two 16-byte loads that are under way while the table is made.
#include "kernels/common/strip.cuh"
#include "kernels/histeq/scan.cuh"
#include "ref/hsv.h"

constexpr int RUN = 4;
constexpr int DEPTH = 2;

// `out` may be `in`: a value is read once, by the thread that replaces it.
static __global__ void equalize_shared(pb_image in, const uint32_t *ranks, float scale,
                                       pb_image out) {
    __shared__ float table[PB_BINS];
    const int top = pb_thread_y() * DEPTH;
    pb_run<RUN> runs[DEPTH];
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
        runs[d] = pb_load_run<RUN, PB_STREAM>(pb_strip_at<4>(in, top + d));
    }
    table[own_bin()] = scale * (float)ranks[own_bin()];
    __syncthreads();
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
#pragma unroll
        for (uint32_t &word : runs[d].words) {
            word = __float_as_uint(table[pb_value_level(__uint_as_float(word))]);
        }
        pb_store_run(pb_strip_at<4>(out, top + d), runs[d]);
    }
}

static const char *launch(const pb_job *job) {
    const dim3 grid = pb_strip_grid(job->in, RUN, SCAN_WARPS * DEPTH);
    equalize_shared<<<grid, dim3(PB_WARP, SCAN_WARPS), 0, job->stream>>>(
        job->in, (const uint32_t *)job->aux.data, (float)pb_rank_scale(job->in), job->out);
    return nullptr;
}

PB_VARIANT(.op = "equalize", .name = "shared",
           .idea = "the table in shared memory, eight values a thread", .role = PB_LADDER,
           .rung = 2, .launch = launch)
