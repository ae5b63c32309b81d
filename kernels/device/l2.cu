// Bandwidth against working set. The input is read from end to end, over and over, by loads that
// bypass L1. Blocks are small and run in order, so those that run together read different lines.
#include "kernels/launch.cuh"
#include "ref/units.h"

constexpr int WARPS = 8;
constexpr int PIECE_VECTORS = PB_L2_PIECE_BYTES / sizeof(uint4);

// A warp adds up a piece.
static __global__ void read_pieces(const uint4 *in, unsigned *out, unsigned pieces) {
    const unsigned piece = blockIdx.x * WARPS + threadIdx.y;
    const uint4 *mine = in + (size_t)(piece % pieces) * PIECE_VECTORS + threadIdx.x;
    unsigned sum = 0;
#pragma unroll
    for (int i = 0; i < PIECE_VECTORS; i += PB_WARP) {
        const uint4 words = __ldcg(mine + i);
        sum += words.x + words.y + words.z + words.w;
    }
    for (int distance = PB_WARP / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(PB_ALL_LANES, sum, distance);
    }
    __shared__ unsigned sums[WARPS];
    if (threadIdx.x == 0) {
        sums[threadIdx.y] = sum;
    }
    __syncthreads();
    if (threadIdx.y == 0 && threadIdx.x < WARPS) { // One request to L2 for the whole block.
        atomicAdd(&out[(piece + threadIdx.x) % PB_PROBE_WORDS], sums[threadIdx.x]);
    }
}

static const char *launch(const pb_job *job) {
    PB_CUDA(cudaMemsetAsync(job->out.data, 0, PB_PROBE_ROW_BYTES, job->stream));
    read_pieces<<<pb_l2_readings(job->in) / WARPS, dim3(PB_WARP, WARPS), 0, job->stream>>>(
        (const uint4 *)job->in.data, (unsigned *)job->out.data,
        job->in.height * (PB_PROBE_ROW_BYTES / PB_L2_PIECE_BYTES));
    return nullptr;
}

PB_VARIANT(.op = "l2", .name = "loads", .idea = "16-byte loads that bypass L1", .role = PB_PROBE,
           .launch = launch)
