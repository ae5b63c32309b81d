// Writes a resize's tables: once for a plan or, with boxes, before each run.
#pragma once

#include "job.cuh"

namespace pix {

constexpr int TABLE_WARPS = 4;

constexpr __host__ __device__ int table_warps(const Table &table) {
    return table.runs > 0 ? table.groups * table.runs : ceil_div(table.results, 8);
}

// With lane = 4g + t, a warp has 8 results, and a lane has pixels 2t, 2t + 1, 2t + 8 and 2t + 9 of
// each chunk for result g.
static __global__ void __launch_bounds__(TABLE_WARPS *WARP) write_tables(const ResizeJob job) {
    const bool down = blockIdx.y % 2 != 0;
    const bool is_uv = blockIdx.y >= 2;
    const Table table = down    ? (is_uv ? job.down[1] : job.down[0])
                        : is_uv ? job.across[1]
                                : job.across[0];
    const int warp = (int)(blockIdx.x * TABLE_WARPS + threadIdx.x / WARP);
    const int lane = (int)(threadIdx.x % WARP);
    if (warp >= table_warps(table)) {
        return;
    }
    const int run = table.runs == 2 ? warp % 2 : 0;
    const int group =
        table.runs == 0 ? min(8 * warp + lane / 4, table.groups - 1) : warp / table.runs;
    const int first = group * table.group;
    const int last = min(first + table.group, table.results) - 1;
    const int nth = table.interleaves ? lane / 8 * 4 + 2 * run + lane / 4 % 2 : 8 * run + lane / 4;
    const Span side = job.side_of_box((int)blockIdx.z, down, is_uv ? 1 : 0);
    const Axis axis(job.filter, side.count, table.per_result);
    const Centre centre = axis.centre(min(first + nth, last));
    const int begin = axis.begin(axis.centre(first));
    const int count = axis.end(axis.centre(last)) - begin;
    const auto tap = [&](int chunk, int i) {
        return chunk * CHUNK + lane % 4 * 2 + i % 2 + i / 2 * 8;
    };
    const auto weight = [&](int chunk, int i) {
        return tap(chunk, i) < count ? axis.weight(centre, begin + tap(chunk, i)) : 0;
    };
    double total = 0;
    for (int chunk = 0; chunk * CHUNK < count; chunk++) {
        total += (weight(chunk, 0) + weight(chunk, 1)) + (weight(chunk, 2) + weight(chunk, 3));
    }
    float sum = (float)total + __shfl_xor_sync(ALL_LANES, (float)total, 1);
    const float gain = __fdividef(table.gain, sum + __shfl_xor_sync(ALL_LANES, sum, 2));
    uint8_t *set = job.tables + blockIdx.z * job.set_bytes;
    const bool is_own = table.runs > 0 || 8 * warp + lane / 4 < table.groups;
    if (table.runs > 0 ? lane + run == 0 : is_own && lane % 4 == 0) {
        ((int2 *)(set + table.windows))[group] = {side.first + begin, count};
    }
    for (int chunk = 0; chunk * CHUNK < count && is_own; chunk++) {
        float weights[4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            weights[i] = gain * weight(chunk, i);
            if (table.runs == 0 && tap(chunk, i) < count) {
                ((float *)(set + table.weights))[(size_t)tap(chunk, i) * table.results + group] =
                    weights[i];
            }
        }
        if (table.runs > 0) {
            const size_t at =
                (((size_t)group * table.chunks + chunk) * WARP + lane) * table.runs + run;
            ((uint2 *)(set + table.weights))[at] = {pack_fp16(weights[0], weights[1]),
                                                    pack_fp16(weights[2], weights[3])};
        }
    }
}

} // namespace pix
