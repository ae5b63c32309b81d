// The latency of a load, against working set: each load gives the address of the next. One chain
// would take too long to go round a large set, so a few hundred do it together, far too few to
// queue. Each is one lane of a warp, and the time is that of the slowest.
#include "kernels/launch.cuh"
#include "ref/units.h"

constexpr int WARPS = 4, BLOCKS = PB_LATENCY_CHAINS / WARPS;
constexpr size_t LINE = PB_LATENCY_LINE, MOST_SHARED_BYTES = 48 << 10;

static size_t lines_of(const pb_job *job) {
    return job->in.height * (PB_PROBE_ROW_BYTES / LINE);
}

static __device__ size_t offset_after(size_t line, size_t lines) {
    return (line + PB_LATENCY_STRIDE) % lines * LINE;
}

// The chains of a block lie far apart on the cycle, so that none loads a line into L1 for another.
static __device__ size_t chain() {
    return threadIdx.y * BLOCKS + blockIdx.x;
}

static __device__ size_t first_offset(size_t lines) {
    return chain() * lines / PB_LATENCY_CHAINS * PB_LATENCY_STRIDE % lines * LINE;
}

static __global__ void link_lines(char *set, size_t lines) {
    const size_t line = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    *(char **)(set + line * LINE) = set + offset_after(line, lines);
}

static __global__ void chase_global(const char *set, size_t lines, unsigned *out) {
    if (threadIdx.x == 0) {
        const char *at = set + first_offset(lines);
#pragma unroll 32
        for (int step = 0; step < PB_LATENCY_STEPS; step++) {
            asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(at));
        }
        out[chain()] = (at - set) / LINE;
    }
}

static __global__ void chase_shared(size_t lines, unsigned *out) {
    extern __shared__ unsigned tile[];
    const auto base = (unsigned)__cvta_generic_to_shared(tile);
    for (size_t line = threadIdx.y * PB_WARP + threadIdx.x; line < lines; line += WARPS * PB_WARP) {
        tile[line * LINE / sizeof *tile] = base + offset_after(line, lines);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        unsigned at = base + first_offset(lines);
#pragma unroll 32
        for (int step = 0; step < PB_LATENCY_STEPS; step++) {
            asm volatile("ld.shared.u32 %0, [%0];" : "+r"(at)::"memory");
        }
        out[chain()] = (at - base) / LINE;
    }
}

static const char *make_cycle(pb_job *job) {
    PB_CUDA(cudaMalloc(&job->state, lines_of(job) * LINE));
    link_lines<<<job->in.height, PB_PROBE_ROW_BYTES / LINE, 0, job->stream>>>((char *)job->state,
                                                                              lines_of(job));
    return nullptr;
}

static const char *launch_global(const pb_job *job) {
    chase_global<<<BLOCKS, dim3(PB_WARP, WARPS), 0, job->stream>>>(
        (const char *)job->state, lines_of(job), (unsigned *)job->out.data);
    return nullptr;
}

static const char *refuses_shared(const pb_job *job) {
    return lines_of(job) * LINE > MOST_SHARED_BYTES ? "the working set is over 48 KB" : nullptr;
}

static const char *launch_shared(const pb_job *job) {
    chase_shared<<<BLOCKS, dim3(PB_WARP, WARPS), lines_of(job) * LINE, job->stream>>>(
        lines_of(job), (unsigned *)job->out.data);
    return nullptr;
}

PB_VARIANT_NAMED(in_global, .op = "latency", .name = "global",
                 .idea = "dependent loads through L1, L2 and DRAM", .role = PB_PROBE,
                 .setup = make_cycle, .launch = launch_global, .teardown = pb_free_state)
PB_VARIANT_NAMED(in_shared, .op = "latency", .name = "shared",
                 .idea = "dependent loads from shared memory", .role = PB_PROBE,
                 .refuses = refuses_shared, .launch = launch_shared)
