// The tensor cores' ceiling, in halves with sums in FP32. All operands are small whole numbers, so
// the sums are exact. On Hopper only wgmma reaches it.
#include "kernels/launch.cuh"
#include "ref/probes.h"

#include <cuda_fp16.h>

constexpr int THREADS = 128, SUMS = 32;
constexpr int STEPS = PB_TENSOR_MADDS / (16 * SUMS);
constexpr uint32_t ONES = 0x3c003c00; // two halves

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

static __device__ __forceinline__ uint32_t seeds() {
    return __half_raw(__uint2half_rn(1 + blockIdx.x * THREADS / PB_PROBE_WORDS % PB_TENSOR_SEEDS))
               .x *
           0x10001U;
}

static __device__ __forceinline__ void store_total(float *out, const float (&sums)[SUMS]) {
    float total = 0;
#pragma unroll
    for (const float sum : sums) {
        total += sum;
    }
    out[(size_t)blockIdx.x * THREADS + threadIdx.x] = total;
}

#define FOUR(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])

// `zero` keeps the compiler from seeing that the chains are alike.
static __global__ void __launch_bounds__(MMA_BOUND) run_mma(float *out, float zero) {
    [[maybe_unused]] const uint32_t a = seeds();
    float sums[SUMS];
#pragma unroll
    for (int i = 0; i < SUMS; i++) {
        sums[i] = zero * (float)i;
    }
#pragma unroll 8
    for (int step = 0; step < STEPS; step++) {
#pragma unroll
        for (int i = 0; i < SUMS; i += 4) {
#if __CUDA_ARCH__ >= 800
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                         "{%4, %4, %4, %4}, {%5, %5}, {%0, %1, %2, %3};"
                         : FOUR(i)
                         : "r"(a), "r"(ONES));
#elif __CUDA_ARCH__ >= 750
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                         "{%4, %4}, {%5}, {%0, %1, %2, %3};"
                         "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                         "{%4, %4}, {%5}, {%0, %1, %2, %3};"
                         : FOUR(i)
                         : "r"(a), "r"(ONES));
#endif
        }
    }
    store_total(out, sums);
}

// Both operands are in registers or in the first 2 KB of shared memory, whose layout does not
// matter since it holds only ones.
static __global__ void __launch_bounds__(WGMMA_BOUND) run_wgmma(float *out, float zero) {
    __shared__ uint4 ones[THREADS];
    ones[threadIdx.x] = {ONES, ONES, ONES, ONES};
    float sums[SUMS];
#pragma unroll
    for (int i = 0; i < SUMS; i++) {
        sums[i] = zero * (float)i;
    }
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    const uint64_t b = __cvta_generic_to_shared(ones) / 16 | 64 << 16 | (uint64_t)8 << 32;
    uint32_t a[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        a[i] = seeds() + i * __float_as_uint(zero);
        asm volatile("" : "+r"(a[i]));
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
#pragma unroll 1
    for (int done = 0; done < STEPS; done += 16) {
        asm volatile("wgmma.fence.sync.aligned;"
                     : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28));
#pragma unroll
        for (int step = 0; step < 16; step++) {
            asm volatile(
                "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, "
                "%7, "
                "%8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, "
                "%24, "
                "%25, %26, %27, %28, %29, %30, %31}, {%32, %33, %34, %35}, %36, 1, 1, 1, 0;"
                : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
                : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));
        }
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                     : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28));
    }
#else
    sums[0] += (float)ones[0].x;
#endif
    store_total(out, sums);
}

template <void KERNEL(float *, float)> static const char *setup(pb_job * /*job*/) {
    cudaFuncAttributes built;
    PB_CUDA(cudaFuncGetAttributes(&built, KERNEL));
    return built.maxThreadsPerBlock == THREADS ? nullptr
                                               : PB_SKIP
               "the code for this card lacks the instruction";
}

template <void KERNEL(float *, float)> static const char *launch(const pb_job *job) {
    const int blocks = job->out.height * (PB_PROBE_WORDS / THREADS);
    KERNEL<<<blocks, THREADS, 0, job->stream>>>((float *)job->out.data, 0);
    return nullptr;
}

PB_VARIANT_NAMED(by_mma, .op = "tensor", .name = "mma", .idea = "eight independent products a warp",
                 .role = PB_PROBE, .setup = setup<run_mma>, .launch = launch<run_mma>)
PB_VARIANT_NAMED(by_wgmma, .op = "tensor", .name = "wgmma",
                 .idea = "products of four warps, on Hopper", .role = PB_PROBE,
                 .setup = setup<run_wgmma>, .launch = launch<run_wgmma>)
