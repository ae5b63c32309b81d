// The tensor cores' ceilings, in FP16 with sums in FP32, and in INT8. All operands are small whole
// numbers, so the sums are exact. On Hopper only wgmma reaches them.
#include "kernels/launch.cuh"
#include "ref/probes.h"

#include <cuda_fp16.h>

constexpr int THREADS = 128, SUMS = 32;
template <bool INT8> constexpr int STEPS = PB_TENSOR_MADDS / ((INT8 ? 32 : 16) * SUMS);

// A kernel's launch bound tells the host whether the card's code has the instruction.
#if __CUDA_ARCH__ >= 750
#define MMA_BOUND THREADS
#else
#define MMA_BOUND 1
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define WGMMA_BOUND THREADS
#else
#define WGMMA_BOUND 1
#endif

// A register of FP16 pairs or of four bytes, all of this value.
template <bool INT8> static __device__ __forceinline__ uint32_t filled_with(unsigned value) {
    return INT8 ? value * 0x01010101U : __half_raw(__uint2half_rn(value)).x * 0x10001U;
}

static __device__ __forceinline__ unsigned seed() {
    return 1 + blockIdx.x * THREADS / PB_PROBE_WORDS % PB_TENSOR_SEEDS;
}

// The sums are the bits of floats, or for INT8 integers.
template <bool INT8>
static __device__ __forceinline__ void store_total(float *out, const uint32_t (&sums)[SUMS]) {
    float total = 0;
#pragma unroll
    for (const uint32_t sum : sums) {
        total += INT8 ? (float)sum : __uint_as_float(sum);
    }
    out[(size_t)blockIdx.x * THREADS + threadIdx.x] = total;
}

#define FOUR(i) "+r"(sums[i]), "+r"(sums[(i) + 1]), "+r"(sums[(i) + 2]), "+r"(sums[(i) + 3])
#define ALL_SUMS FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)

// Turing's shapes are smaller, so it takes two instructions for FP16 and four for INT8.
#if __CUDA_ARCH__ >= 800
#define MMA(shape, types)                                                                          \
    "mma.sync.aligned." shape ".row.col." types                                                    \
    " {%0, %1, %2, %3}, {%4, %4, %4, %4}, {%5, %5}, {%0, %1, %2, %3};"
#define MMA_FP16 MMA("m16n8k16", "f32.f16.f16.f32")
#define MMA_INT8 MMA("m16n8k32", "s32.s8.s8.s32")
#elif __CUDA_ARCH__ >= 750
#define M16N8K8                                                                                    \
    "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4}, {%5}, "          \
    "{%0, %1, %2, %3};"
#define M8N8K16(d) "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 " d ", {%4}, {%5}, " d ";"
#define MMA_FP16 M16N8K8 M16N8K8
#define MMA_INT8 M8N8K16("{%0, %1}") M8N8K16("{%2, %3}") M8N8K16("{%0, %1}") M8N8K16("{%2, %3}")
#else
#define MMA_FP16 ""
#define MMA_INT8 ""
#endif

// `zero` keeps the compiler from seeing that the chains are alike.
template <bool INT8>
static __global__ void __launch_bounds__(MMA_BOUND) run_mma(float *out, unsigned zero) {
    const uint32_t a = filled_with<INT8>(seed());
    const uint32_t b = filled_with<INT8>(1);
    uint32_t sums[SUMS];
#pragma unroll
    for (int i = 0; i < SUMS; i++) {
        sums[i] = zero * i;
    }
#pragma unroll 8
    for (int step = 0; step < STEPS<INT8>; step++) {
#pragma unroll
        for (int i = 0; i < SUMS; i += 4) {
            if constexpr (INT8) { // NOLINT(bugprone-branch-clone): the host sees no instruction
                asm volatile(MMA_INT8 : FOUR(i) : "r"(a), "r"(b));
            } else {
                asm volatile(MMA_FP16 : FOUR(i) : "r"(a), "r"(b));
            }
        }
    }
    store_total<INT8>(out, sums);
}

#define WGMMA(shape_and_types, scales)                                                             \
    asm volatile("wgmma.mma_async.sync.aligned." shape_and_types                                   \
                 " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "   \
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "    \
                 "{%32, %33, %34, %35}, %36, " scales ";"                                          \
                 : ALL_SUMS                                                                        \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b))

// Both operands are in registers or in the first 2 KB of shared memory, whose layout does not
// matter since it holds only ones.
template <bool INT8>
static __global__ void __launch_bounds__(WGMMA_BOUND) run_wgmma(float *out, unsigned zero) {
    __shared__ uint4 ones[THREADS];
    const uint32_t one = filled_with<INT8>(1);
    ones[threadIdx.x] = {one, one, one, one};
    uint32_t sums[SUMS];
#pragma unroll
    for (int i = 0; i < SUMS; i++) {
        sums[i] = zero * i;
    }
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    const uint64_t b = __cvta_generic_to_shared(ones) / 16 | 64 << 16 | (uint64_t)8 << 32;
    uint32_t a[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        a[i] = filled_with<INT8>(seed()) + i * zero;
        asm volatile("" : "+r"(a[i]));
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
#pragma unroll 1
    for (int done = 0; done < STEPS<INT8>; done += 16) {
        asm volatile("wgmma.fence.sync.aligned;" : ALL_SUMS);
#pragma unroll
        for (int step = 0; step < 16; step++) {
            if constexpr (INT8) {
                WGMMA("m64n64k32.s32.s8.s8", "1");
            } else {
                WGMMA("m64n64k16.f32.f16.f16", "1, 1, 1, 0");
            }
        }
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                     : ALL_SUMS);
    }
#else
    sums[0] += ones[0].x;
#endif
    store_total<INT8>(out, sums);
}

template <void KERNEL(float *, unsigned)> static const char *setup(pb_job * /*job*/) {
    cudaFuncAttributes built;
    PB_CUDA(cudaFuncGetAttributes(&built, KERNEL));
    return built.maxThreadsPerBlock == THREADS ? nullptr
                                               : PB_SKIP
               "the code for this card lacks the instruction";
}

template <void KERNEL(float *, unsigned)> static const char *launch(const pb_job *job) {
    const int blocks = job->out.height * (PB_PROBE_WORDS / THREADS);
    KERNEL<<<blocks, THREADS, 0, job->stream>>>((float *)job->out.data, 0);
    return nullptr;
}

#define PRODUCTS(op_, name_, int8, idea_)                                                          \
    PB_VARIANT_NAMED(op_##_##name_, .op = #op_, .name = #name_, .idea = (idea_), .role = PB_PROBE, \
                     .setup = setup<run_##name_<int8>>, .launch = launch<run_##name_<int8>>)

PRODUCTS(tensor, mma, false, "eight independent products a warp")
PRODUCTS(tensor, wgmma, false, "products of four warps, on Hopper")
PRODUCTS(int8, mma, true, "eight independent products a warp")
PRODUCTS(int8, wgmma, true, "products of four warps, on Hopper")
