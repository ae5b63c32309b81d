// Hopper's own instructions: the tensor memory accelerator (TMA), and the matrix products of a
// warpgroup (wgmma). Code that uses them is compiled only where HAS_WGMMA is true.
#pragma once

#include "ptx.cuh"

#include <cuda.h>

namespace pix {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool HAS_WGMMA = true;
#else
constexpr bool HAS_WGMMA = false;
#endif

// For a kernel's parameter that holds a tensor map. Pascal does not know the attribute.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define PIX_IN_PLACE
#else
#define PIX_IN_PLACE __grid_constant__
#endif

constexpr int WARPGROUP = 4 * WARP;

// TMA writes, and wgmma reads, panels of rows of 128 bytes. Within a row the vectors are swizzled,
// so that those of 8 rows in one column lie in different banks. A panel starts at a multiple of 8
// rows.
constexpr int PANEL_WIDTH = 128;
constexpr int SWIZZLE_ROWS = 8;

constexpr __device__ int swizzled(int row, int column) {
    return row * PANEL_WIDTH + (column ^ row % SWIZZLE_ROWS * VECTOR_BYTES);
}

// Addresses of shared memory are numbers here, as the instructions take them.
PIX_DEVICE uint32_t shared_address(const void *pointer) {
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

// A word of shared memory, by a load of its own.
PIX_DEVICE uint32_t load_anew(const uint32_t *word) {
    uint32_t value;
    asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(value) : "r"(shared_address(word)));
    return value;
}

// Lets TMA and wgmma see what this thread has written to shared memory. A barrier must follow.
PIX_DEVICE void fence_proxy_async() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// An mbarrier for one thread's copies. Its phase flips when the bytes that it expects have come.
PIX_DEVICE void mbarrier_init(uint32_t barrier) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
}

PIX_DEVICE void mbarrier_expect_tx(uint32_t barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

PIX_DEVICE void mbarrier_wait(uint32_t barrier, uint32_t phase) {
    asm volatile(
        "{ .reg .pred come; again: mbarrier.try_wait.parity.shared::cta.b64 come, [%0], %1;"
        "@!come bra again; }" ::"r"(barrier),
        "r"(phase)
        : "memory");
}

// Starts to copy the map's box at a byte, a row and an image. What lies outside comes as zeros.
PIX_DEVICE void copy_box(uint32_t to, const CUtensorMap &map, int x, int y, int image,
                         uint32_t barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
                 "l"(&map), "r"(x), "r"(y), "r"(image), "r"(barrier)
                 : "memory");
}

// The operand in shared memory: rows of 32 bytes. Adding n to it moves it on by n vectors.
struct SharedOperand {
    uint32_t low, high;

    __device__ SharedOperand operator+(int vectors) const {
        return {low + vectors, high};
    }
};

PIX_DEVICE SharedOperand operand_in_panel(uint32_t address) {
    return {address / VECTOR_BYTES | 1U << 16,
            SWIZZLE_ROWS * PANEL_WIDTH / VECTOR_BYTES | 1U << 30};
}

// The rows' first vectors lie one after the other, and so do their second ones, `apart` later.
PIX_DEVICE SharedOperand operand_in_columns(uint32_t address, int apart) {
    return {address / VECTOR_BYTES | apart << 16, SWIZZLE_ROWS};
}

// A thread's share of 64 by 8 PARTS sums. Warp w has rows 16w on, as results of mma_bytes side by
// side.
template <int PARTS> struct GroupSums {
    uint4 parts[PARTS];
};

// Comes before products whose registers other instructions have touched.
PIX_DEVICE void wgmma_fence() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

PIX_DEVICE void wgmma_commit_group() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Keeps the compiler from moving a use of these registers across the instructions around it.
PIX_DEVICE void pin(uint4 &words) {
    asm volatile("" : "+r"(words.x), "+r"(words.y), "+r"(words.z), "+r"(words.w)::"memory");
}

// Waits until only the newest PENDING groups are under way.
template <int PENDING> PIX_DEVICE void wgmma_wait_group() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// The same, where the result of an earlier group is needed next.
template <int PENDING, int PARTS> PIX_DEVICE void wgmma_wait_group(GroupSums<PARTS> &sums) {
    wgmma_wait_group<PENDING>();
#pragma unroll
    for (uint4 &part : sums.parts) {
        pin(part);
    }
}

#define PIX_FOUR(access, part)                                                                     \
    access((part).x), access((part).y), access((part).z), access((part).w)
#define PIX_WGMMA_32(access, types, rest)                                                          \
    asm volatile("{ .reg .b64 b; mov.b64 b, {%20, %21}; wgmma.mma_async.sync.aligned.m64n32" types \
                 " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15}, "       \
                 "{%16, %17, %18, %19}, b, " rest "; }"                                            \
                 : PIX_FOUR(access, c.parts[0]), PIX_FOUR(access, c.parts[1]),                     \
                   PIX_FOUR(access, c.parts[2]), PIX_FOUR(access, c.parts[3])                      \
                 : PIX_FOUR("r", a), "r"(b.low), "r"(b.high))
#define PIX_WGMMA_64(access, types, rest)                                                          \
    asm volatile("{ .reg .b64 b; mov.b64 b, {%36, %37}; wgmma.mma_async.sync.aligned.m64n64" types \
                 " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "   \
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "    \
                 "{%32, %33, %34, %35}, b, " rest "; }"                                            \
                 : PIX_FOUR(access, c.parts[0]), PIX_FOUR(access, c.parts[1]),                     \
                   PIX_FOUR(access, c.parts[2]), PIX_FOUR(access, c.parts[3]),                     \
                   PIX_FOUR(access, c.parts[4]), PIX_FOUR(access, c.parts[5]),                     \
                   PIX_FOUR(access, c.parts[6]), PIX_FOUR(access, c.parts[7])                      \
                 : PIX_FOUR("r", a), "r"(b.low), "r"(b.high))
#define PIX_WGMMA(...)                                                                             \
    if constexpr (PARTS == 4) {                                                                    \
        PIX_WGMMA_32(__VA_ARGS__);                                                                 \
    } else {                                                                                       \
        PIX_WGMMA_64(__VA_ARGS__);                                                                 \
    }

// Starts c = a * b, or with `adds`, c += a * b, for 32 or 64 rows of b. Each warp's `a` is as for
// mma_bytes or mma_fp16.
template <bool FP16, int PARTS>
PIX_DEVICE void wgmma_mma_async(GroupSums<PARTS> &c, uint4 a, SharedOperand b, bool adds) {
    static_assert(PARTS == 4 || PARTS == 8);
    // NOLINTBEGIN(bugprone-branch-clone): the instructions differ
    if (FP16 && adds) {
        PIX_WGMMA("+r", "k16.f32.f16.f16", "1, 1, 1, 0")
    } else if (FP16) {
        PIX_WGMMA("=r", "k16.f32.f16.f16", "0, 1, 1, 0")
    } else if (adds) {
        PIX_WGMMA("+r", "k32.s32.u8.u8", "1")
    } else {
        PIX_WGMMA("=r", "k32.s32.u8.u8", "0")
    }
    // NOLINTEND(bugprone-branch-clone)
}

// Starts c += a * b in FP16, for 48 rows of b.
PIX_DEVICE void wgmma_mma_async(GroupSums<6> &c, uint4 a, SharedOperand b) {
    asm volatile(
        "{ .reg .b64 b; mov.b64 b, {%28, %29}; wgmma.mma_async.sync.aligned.m64n48k16.f32.f16.f16 "
        "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
        "%19, %20, %21, %22, %23}, {%24, %25, %26, %27}, b, 1, 1, 1, 0; }"
        : PIX_FOUR("+r", c.parts[0]), PIX_FOUR("+r", c.parts[1]), PIX_FOUR("+r", c.parts[2]),
          PIX_FOUR("+r", c.parts[3]), PIX_FOUR("+r", c.parts[4]), PIX_FOUR("+r", c.parts[5])
        : PIX_FOUR("r", a), "r"(b.low), "r"(b.high));
}

#undef PIX_WGMMA
#undef PIX_WGMMA_32
#undef PIX_WGMMA_64
#undef PIX_FOUR

// The reverse of ldmatrix_trans.
PIX_DEVICE void stmatrix_trans(void *row, uint4 words) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};"
                 :
                 : "r"(shared_address(row)), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w)
                 : "memory");
}

} // namespace pix
