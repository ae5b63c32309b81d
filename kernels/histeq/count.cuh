// A histogram in one launch, at a speed that does not depend on the image.
//
// A block keeps a copy of the bins for each lane, laid out so that a lane only ever touches its own
// bank. Blocks stay resident and stride down the image, so there are few copies to merge. The
// result is cleared by the same launch: one warp of each block, the keeper, counts nothing and sees
// to that while the others read.
#pragma once

#include "kernels/common/dot.cuh"
#include "kernels/common/ptx.cuh"
#include "kernels/common/strip.cuh"
#include "ref/histeq.h"

#include <algorithm>

constexpr int COUNT_WARPS = 32;
constexpr int COUNTING_WARPS = COUNT_WARPS - 1;
constexpr int COUNT_BLOCKS_PER_SM = 1;
constexpr uint32_t BIN_BYTES = PB_WARP * sizeof(uint32_t);

// The kinds of pixel. A lane has DEPTH runs in flight. `offset` is `base` plus BIN_BYTES times the
// bin of pixel i.
struct byte_pixels {
    static constexpr int BYTES = 1, RUN = 16, WORDS = 4, DEPTH = 4;

    static __device__ uint32_t offset(const pb_run<WORDS> &run, int i, uint32_t base) {
        return pb_dot1(BIN_BYTES, run.words[i / 4], i % 4, base);
    }
};

struct value_pixels {
    static constexpr int BYTES = 4, RUN = 4, WORDS = 4, DEPTH = 4;

    // Adding 2^23 leaves the nearest whole number in the low byte.
    static __device__ uint32_t offset(const pb_run<WORDS> &run, int i, uint32_t base) {
        const float level = fmaf(__saturatef(__uint_as_float(run.words[i])), 255, 0x1p23F);
        return pb_dot1(BIN_BYTES, __float_as_uint(level), 0, base);
    }
};

struct rgb_pixels {
    static constexpr int BYTES = 3, RUN = 16, WORDS = 12, DEPTH = 2;

    static __device__ uint32_t level(const pb_run<WORDS> &run, int i) {
        return max(max(run.byte(3 * i), run.byte(3 * i + 1)), run.byte(3 * i + 2));
    }

    static __device__ uint32_t offset(const pb_run<WORDS> &run, int i, uint32_t base) {
        return base + BIN_BYTES * level(run, i);
    }
};

// Zero before the first launch, and good for any number of launches of one grid size.
struct count_gate {
    unsigned arrivals; // blocks so far, modulo two grids
    unsigned cleared;  // 1 or 2, by turns, once this launch's bins are clear
};

// For the keeper: returns once the bins are clear. The first block to arrive clears them, so no
// block waits for one that has yet to start.
static __device__ __forceinline__ void await_clear_bins(count_gate *gate, uint32_t *bins) {
    unsigned ticket = 0;
    if (pb_lane() == 0) {
        ticket = atomicInc(&gate->arrivals, 2 * gridDim.x - 1);
    }
    ticket = __shfl_sync(PB_ALL_LANES, ticket, 0);
    const unsigned turn = ticket < gridDim.x ? 1 : 2;
    if (ticket == 0 || ticket == gridDim.x) {
#pragma unroll
        for (int bin = 0; bin < PB_BINS; bin += PB_WARP) {
            bins[bin + pb_lane()] = 0;
        }
        __threadfence();
        __syncwarp();
        if (pb_lane() == 0) {
            atomicExch(&gate->cleared, turn);
        }
    } else if (pb_lane() == 0) {
        while (*(volatile unsigned *)&gate->cleared != turn) {
        }
        __threadfence();
    }
}

// A lane keeps to one column of runs, and takes every so many rows of it.
struct walk {
    uint8_t *next;
    size_t stride;
    int bytes; // from its run to the end of the row
    int rows;  // from `next` to the end of the image
    int step;  // rows in a stride
};

// The warps lie over the first `step` rows, `across` to a row. Any others, and the keepers, get
// none.
template <typename Pixels>
static __device__ __forceinline__ walk begin_walk(pb_image in, unsigned across, int step) {
    const unsigned warp = blockIdx.x * COUNTING_WARPS + threadIdx.y;
    const int y = (int)(warp / across);
    const pb_strip own =
        pb_strip_at<Pixels::WORDS>(in, y, warp % across).from(pb_lane() * 4 * Pixels::WORDS);
    const bool counts = threadIdx.y < COUNTING_WARPS && y < step && own.bytes > 0;
    return {own.start, step * in.pitch, own.bytes, counts ? in.height - y : 0, step};
}

template <typename Pixels> struct batch {
    pb_run<Pixels::WORDS> runs[Pixels::DEPTH];
};

template <typename Pixels, pb_reuse REUSE>
static __device__ __forceinline__ void load_batch(batch<Pixels> &loaded, walk &own) {
#pragma unroll
    for (int d = 0; d < Pixels::DEPTH; d++, own.next += own.stride) {
        const pb_strip run = {own.next, d * own.step < own.rows ? own.bytes : 0};
        loaded.runs[d] = pb_load_words<Pixels::WORDS, REUSE>(run);
    }
}

// What a run holds beyond the end of its row is counted as black, and taken from bin 0 beforehand.
template <typename Pixels>
static __device__ __forceinline__ void count_run(uint4 *copies, pb_run<Pixels::WORDS> run,
                                                 int bytes) {
    if (bytes < 4 * Pixels::WORDS) {
#pragma unroll
        for (int w = 0; w < Pixels::WORDS; w++) {
            run.words[w] &= pb_first_bytes(bytes - 4 * w);
        }
        atomicSub((uint32_t *)copies + pb_lane(), Pixels::RUN - (unsigned)bytes / Pixels::BYTES);
    }
#pragma unroll
    for (int i = 0; i < Pixels::RUN; i++) {
        const uint32_t offset = Pixels::offset(run, i, pb_lane() * sizeof(uint32_t));
        atomicAdd((uint32_t *)((char *)copies + offset), 1U);
    }
}

template <typename Pixels>
static __device__ __forceinline__ void count_batch(uint4 *copies, const batch<Pixels> &loaded,
                                                   walk &own) {
#pragma unroll
    for (int d = 0; d < Pixels::DEPTH; d++, own.rows -= own.step) {
        if (own.rows > 0) {
            count_run<Pixels>(copies, loaded.runs[d], own.bytes);
        }
    }
}

constexpr int BIN_VECTORS = BIN_BYTES / PB_VECTOR;

// In a kernel with fences the compiler makes atomicAdd wait for a reply, which this does not.
static __device__ __forceinline__ void send_sum(uint32_t *to, uint32_t sum) {
    asm volatile("red.global.add.u32 [%0], %1;"
                 :
                 : "l"(__cvta_generic_to_global(to)), "r"(sum)
                 : "memory");
}

// Each thread starts at another vector of its bin, so that no banks conflict.
static __device__ __forceinline__ void merge_bin(const uint4 *copies, unsigned bin,
                                                 uint32_t *bins) {
    uint32_t sum = 0;
#pragma unroll
    for (int v = 0; v < BIN_VECTORS; v++) {
        const uint4 four = copies[bin * BIN_VECTORS + (bin + v) % BIN_VECTORS];
        sum += four.x + four.y + four.z + four.w;
    }
    if (sum != 0) {
        send_sum(&bins[bin], sum);
    }
}

template <typename Pixels, pb_reuse REUSE>
static __global__ void __launch_bounds__(COUNT_WARPS *PB_WARP, COUNT_BLOCKS_PER_SM)
    count_levels(pb_image in, unsigned across, int step, count_gate *gate, uint32_t *bins) {
    __shared__ uint4 copies[PB_BINS * BIN_VECTORS];
    const unsigned thread = threadIdx.y * PB_WARP + threadIdx.x;
    walk own = begin_walk<Pixels>(in, across, step);
    batch<Pixels> loaded;
    load_batch<Pixels, REUSE>(loaded, own);
#pragma unroll
    for (int v = 0; v < PB_BINS * BIN_VECTORS; v += COUNT_WARPS * PB_WARP) {
        copies[v + thread] = make_uint4(0, 0, 0, 0);
    }
    __syncthreads();
    if (threadIdx.y == COUNTING_WARPS) {
        await_clear_bins(gate, bins);
    }
#pragma unroll 1
    while (own.rows > 0) {
        count_batch(copies, loaded, own);
        load_batch<Pixels, REUSE>(loaded, own);
    }
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    __syncthreads();
    if (thread < PB_BINS) {
        merge_bin(copies, thread, bins);
    }
}

// For pb_variant.setup: zeroed device memory in job->state, for a State that holds a count_gate.
template <typename State> static const char *allocate_zeroed(pb_job *job) {
    job->state = nullptr;
    PB_CUDA(cudaMalloc(&job->state, sizeof(State)));
    PB_CUDA(cudaMemsetAsync(job->state, 0, sizeof(State), job->stream));
    return nullptr;
}

template <typename Pixels, pb_reuse REUSE>
static void launch_count(const pb_job *job, count_gate *gate, uint32_t *bins) {
    const int across = pb_ceil_div(job->in.width, PB_WARP * Pixels::RUN);
    const int resident = job->card.multiprocessors * COUNT_BLOCKS_PER_SM * COUNTING_WARPS;
    const int step = std::clamp(resident / across, 1, job->in.height);
    count_levels<Pixels, REUSE>
        <<<pb_ceil_div(across * step, COUNTING_WARPS), dim3(PB_WARP, COUNT_WARPS), 0,
           job->stream>>>(job->in, across, step, gate, bins);
}
