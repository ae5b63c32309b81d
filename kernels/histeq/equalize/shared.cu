// Each block turns the ranks into a table of results in shared memory. To earn that back, a thread
// takes eight values, in two 16-byte loads that are under way while the table is made.
#include "kernels/launch.cuh"
#include "ref/histeq.h"
#include "ref/hsv.h"

constexpr int RUN = 4;
constexpr int DEPTH = 2;
constexpr int WARPS = PB_BINS / PB_WARP;

// `out` may be `in`: a value is read once, by the thread that replaces it. A row's last load may
// take in its padding.
static __global__ void equalize_shared(pb_image in, const uint32_t *ranks, float scale,
                                       pb_image out) {
    __shared__ float table[PB_BINS];
    const int x = pb_thread_x() * RUN;
    const int top = pb_thread_y() * DEPTH;
    const auto values_in = [&](int d) { return top + d < in.height ? in.width - x : 0; };
    float4 runs[DEPTH];
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
        runs[d] =
            values_in(d) > 0 ? __ldcs((const float4 *)(pb_row_f32(in, top + d) + x)) : float4{};
    }
    const unsigned bin = threadIdx.y * PB_WARP + threadIdx.x;
    table[bin] = scale * (float)ranks[bin];
    __syncthreads();
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
        const float results[] = {table[pb_value_level(runs[d].x)], table[pb_value_level(runs[d].y)],
                                 table[pb_value_level(runs[d].z)],
                                 table[pb_value_level(runs[d].w)]};
        float *to = pb_row_f32(out, top + d) + x;
        if (values_in(d) >= RUN) {
            *(float4 *)to = {results[0], results[1], results[2], results[3]};
            continue;
        }
#pragma unroll
        for (int i = 0; i < RUN - 1; i++) {
            if (i < values_in(d)) {
                to[i] = results[i];
            }
        }
    }
}

static const char *launch(const pb_job *job) {
    const dim3 grid = pb_folded_grid(pb_ceil_div(job->in.width, PB_WARP * RUN),
                                     pb_ceil_div(job->in.height, WARPS * DEPTH));
    equalize_shared<<<grid, dim3(PB_WARP, WARPS), 0, job->stream>>>(
        job->in, (const uint32_t *)job->aux.data, (float)pb_rank_scale(job->in), job->out);
    return nullptr;
}

PB_VARIANT(.op = "equalize", .name = "shared",
           .idea = "the table in shared memory, eight values a thread", .role = PB_LADDER,
           .rung = 2, .launch = launch)
