#include "bench/device/kernels.h"

#include <algorithm>

constexpr unsigned FLUSH_THREADS = 256;
constexpr unsigned FLUSH_LOADS = 4;
constexpr size_t LINE_BYTES = 128;
constexpr size_t LINES_A_THREAD = 4;
constexpr long long BLOCKER_CYCLES = 20000000;

static __global__ void flush_l2(uint4 *zeros) {
    uint4 *mine = zeros + (size_t)blockIdx.x * FLUSH_THREADS * FLUSH_LOADS + threadIdx.x;
    unsigned seen = 0;
#pragma unroll
    for (size_t i = 0; i < FLUSH_LOADS; i++) {
        const uint4 words = __ldcg(mine + i * FLUSH_THREADS);
        seen |= words.x | words.y | words.z | words.w;
    }
    if (seen != 0) { // Never, but the compiler cannot know, and so keeps the loads.
        mine->x = 0;
    }
}

// Cards before Ampere have no priorities.
static __global__ void demote_lines([[maybe_unused]] pb_image_set set) {
#if __CUDA_ARCH__ >= 800
    const size_t thread = (size_t)blockIdx.x * FLUSH_THREADS + threadIdx.x;
#pragma unroll
    for (const pb_image &image : set.images) {
        if (image.data == nullptr || pb_image_bytes(image) == 0) {
            continue;
        }
        const size_t start = __cvta_generic_to_global(image.data);
        const size_t end = start + (pb_row_count(image) - 1) * image.pitch + pb_row_bytes(image);
        for (size_t line = (start / LINE_BYTES + thread) * LINE_BYTES; line < end;
             line += LINE_BYTES * gridDim.x * FLUSH_THREADS) {
            asm volatile("applypriority.global.L2::evict_normal [%0], 128;"
                         :
                         : "l"(line)
                         : "memory");
        }
    }
#endif
}

static __global__ void block_stream(pb_gate *gate, int number) {
    const long long start = clock64();
    while (gate->released == 0 && clock64() - start < BLOCKER_CYCLES) {
    }
    gate->ended = number;
}

static __global__ void spin(int cycles) {
    const long long start = clock64();
    while (clock64() - start < cycles) {
    }
}

static __device__ unsigned long long now_ns() {
    unsigned long long ns = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
}

static __global__ void watch(int nanoseconds, pb_watched *watched) {
    const unsigned long long start = now_ns();
    const unsigned long long first_cycle = clock64();
    unsigned long long last = start;
    unsigned long long longest = 0;
    while (last < start + nanoseconds) {
        const unsigned long long now = max(now_ns(), last);
        longest = max(longest, now - last);
        last = now;
    }
    *watched = {last - start, clock64() - first_cycle, longest};
}

void pb_enqueue_flush(void *zeros, size_t bytes, cudaStream_t stream) {
    const auto blocks = (unsigned)(bytes / (sizeof(uint4) * FLUSH_THREADS * FLUSH_LOADS));
    flush_l2<<<blocks, FLUSH_THREADS, 0, stream>>>((uint4 *)zeros);
}

void pb_enqueue_demotion(pb_image_set set, cudaStream_t stream) {
    size_t largest = 0;
    for (const pb_image &image : set.images) {
        largest = std::max(largest, pb_image_bytes(image));
    }
    const auto blocks = (unsigned)(1 + largest / (LINE_BYTES * LINES_A_THREAD * FLUSH_THREADS));
    demote_lines<<<blocks, FLUSH_THREADS, 0, stream>>>(set);
}

void pb_enqueue_blocker(pb_gate *gate, int number, cudaStream_t stream) {
    block_stream<<<1, 1, 0, stream>>>(gate, number);
}

void pb_enqueue_spin(int cycles, cudaStream_t stream) {
    spin<<<1, 1, 0, stream>>>(cycles);
}

void pb_enqueue_watch(int nanoseconds, pb_watched *watched, cudaStream_t stream) {
    watch<<<1, 1, 0, stream>>>(nanoseconds, watched);
}
