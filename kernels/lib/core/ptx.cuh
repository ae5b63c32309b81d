// The instructions that CUDA C has no word for, each with its nearest equivalent on older cards.
#pragma once

#include "bytes.cuh"

namespace pix {

// The oldest architecture with ldmatrix and 8-bit matrix instructions. Code that uses them is
// compiled only where HAS_TENSOR_CORES is true.
constexpr int TENSOR_CORE_ARCH = 75;
constexpr bool HAS_TENSOR_CORES = CODE == 0 || CODE >= TENSOR_CORE_ARCH;
constexpr int TF32_ARCH = 80;

// Starts to copy `bytes` of 16 aligned bytes to shared memory, and zeroes the rest. With no bytes
// to copy, `from` may point anywhere.
PIX_DEVICE void copy_async(void *to, const void *from, int bytes) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"((uint32_t)__cvta_generic_to_shared(to)), "l"(from), "r"(bytes)
                 : "memory");
#else
    *(uint4 *)to = load_first((const uint8_t *)from, bytes);
#endif
}

// The same near `end`, where an allocation may end. compute-sanitizer takes a short copy for one of
// all 16 bytes, so a vector that passes `end` comes by plain loads.
PIX_DEVICE void copy_before(const uint8_t *end, void *to, const uint8_t *from, int bytes) {
    if ((uint32_t)(end - from) < VECTOR_BYTES) {
        *(uint4 *)to = {};
#pragma unroll 1
        while (bytes-- > 0) {
            ((uint8_t *)to)[bytes] = __ldg(from + bytes);
        }
    } else {
        copy_async(to, from, bytes);
    }
}

// The same for all 16 bytes or none, which takes fewer instructions.
PIX_DEVICE void copy_or_zero(void *to, const void *from, bool copy) {
#if __CUDA_ARCH__ >= 800
    asm volatile("{ .reg .pred zero; setp.eq.u32 zero, %2, 0;"
                 "cp.async.cg.shared.global [%0], [%1], 16, zero; }"
                 :
                 : "r"((uint32_t)__cvta_generic_to_shared(to)), "l"(from), "r"((uint32_t)copy)
                 : "memory");
#else
    *(uint4 *)to = copy ? __ldg((const uint4 *)from) : uint4{};
#endif
}

// The same for one aligned float.
PIX_DEVICE void copy_float_or_zero(float *to, const float *from, bool copy) {
#if __CUDA_ARCH__ >= 800
    asm volatile("{ .reg .pred zero; setp.eq.u32 zero, %2, 0;"
                 "cp.async.ca.shared.global [%0], [%1], 4, zero; }"
                 :
                 : "r"((uint32_t)__cvta_generic_to_shared(to)), "l"(from), "r"((uint32_t)copy)
                 : "memory");
#else
    *to = copy ? __ldg(from) : 0;
#endif
}

// Makes a group of the copies that this thread has started since the last group.
PIX_DEVICE void cp_async_commit_group() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until no more than this thread's newest PENDING groups are under way.
template <int PENDING> PIX_DEVICE void cp_async_wait_group() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

// Asks for a multiple of 16 aligned bytes to be brought into L2. Before Hopper it does nothing.
PIX_DEVICE void prefetch([[maybe_unused]] const void *from, [[maybe_unused]] uint32_t bytes) {
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes) : "memory");
#endif
}

// Asks for the line of one byte to be brought near.
PIX_DEVICE void prefetch_byte(const void *byte) {
    asm volatile("prefetch.global.L1 [%0];" ::"l"(byte));
}

// The same, only as far as L2.
PIX_DEVICE void prefetch_line(const void *byte) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(byte));
}

// A load that stays where it is written, though its value is needed much later or perhaps never.
PIX_DEVICE uint4 load_now(const uint4 *from) {
    uint4 words;
    asm volatile("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "l"(from));
    return words;
}

// The same for a value that is used once, and so leaves L1 to others.
PIX_DEVICE float load_once(const float *from) {
    float value;
    asm volatile("ld.global.nc.L1::no_allocate.f32 %0, [%1];" : "=f"(value) : "l"(from));
    return value;
}

// threadIdx.x, read anew. What a rare branch works out from this is not moved ahead of the loop
// around it, where it would hold registers throughout.
PIX_DEVICE unsigned thread_anew() {
    unsigned thread;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    return thread;
}

// The sum over a whole warp, in every lane.
PIX_DEVICE uint32_t warp_sum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(0xffffffffU, value);
#else
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        value += __shfl_xor_sync(0xffffffffU, value, distance);
    }
    return value;
#endif
}

// The sum over this lane and those before it.
PIX_DEVICE uint32_t warp_scan(uint32_t value) {
#pragma unroll
    for (unsigned distance = 1; distance < WARP; distance *= 2) {
        const uint32_t before = __shfl_up_sync(ALL_LANES, value, distance);
        value += threadIdx.x % WARP >= distance ? before : 0;
    }
    return value;
}

// As pix_scale_down in division.h, but rounded to nearest.
PIX_DEVICE uint32_t scale_nearest(uint32_t bits, float factor) {
    float product;
    asm("mul.rn.f32 %0, %1, %2;" : "=f"(product) : "f"(__uint_as_float(bits)), "f"(factor));
    return __float_as_uint(product);
}

// sum + weight * (byte `index` of `word`), for a weight that fits a signed byte.
PIX_DEVICE uint32_t add_byte(uint32_t sum, uint32_t word, int index, int weight) {
#if __CUDA_ARCH__ >= 610
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"((weight & 0xffU) << 8 * index));
    return sum;
#else
    return sum + weight * (word >> 8 * index & 0xff);
#endif
}

// sum + low * (the low half of `word`) + high * (its high half), for such weights.
PIX_DEVICE uint32_t add_half_words(uint32_t sum, uint32_t word, int low, int high) {
#if __CUDA_ARCH__ >= 610
    asm("dp2a.lo.u32.s32 %0, %1, %2, %0;"
        : "+r"(sum)
        : "r"(word), "r"((low & 0xff) | (high & 0xff) << 8));
    return sum;
#else
    return sum + low * (word & 0xffff) + high * (word >> 16);
#endif
}

// A warp loads four matrices of 8 rows by 16 bytes. Lane 8m + i names row i of matrix m, and lane
// 4i + w receives word w of row i of each.
PIX_DEVICE uint4 ldmatrix(const void *row) {
    uint4 words;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "r"((uint32_t)__cvta_generic_to_shared(row))
                 : "memory");
    return words;
}

// The same, transposed: lane 4i + w receives half word i of rows 2w and 2w + 1.
PIX_DEVICE uint4 ldmatrix_trans(const void *row) {
    uint4 words;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "r"((uint32_t)__cvta_generic_to_shared(row))
                 : "memory");
    return words;
}

// A warp's product of matrices, a * b + c, where c is 16 by 8. With lane = 4g + t:
//   a: x and z hold word t and word t + 4 of row g; y and w hold those of row g + 8.
//   b: x and y hold word t and word t + 4 of column g.
//   c: x and y hold columns 2t and 2t + 1 of row g; z and w hold those of row g + 8.
// Here a word is four unsigned bytes.
PIX_DEVICE uint4 mma_bytes(uint4 a, uint2 b, uint4 c) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, "
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(c.x), "+r"(c.y), "+r"(c.z), "+r"(c.w)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#else
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%4}, {%8}, {%0, %1};"
                 "mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%2, %3}, {%5}, {%8}, {%2, %3};"
                 "mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%6}, {%9}, {%0, %1};"
                 "mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%2, %3}, {%7}, {%9}, {%2, %3};"
                 : "+r"(c.x), "+r"(c.y), "+r"(c.z), "+r"(c.w)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
    return c;
}

// The same where a word of a or b is two FP16 numbers, and c holds the bits of floats: for rows of
// only four words,
PIX_DEVICE uint4 mma_fp16(uint2 a, uint32_t b, uint4 c) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                 "{%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(c.x), "+r"(c.y), "+r"(c.z), "+r"(c.w)
                 : "r"(a.x), "r"(a.y), "r"(b));
    return c;
}

// and of all eight.
PIX_DEVICE uint4 mma_fp16(uint4 a, uint2 b, uint4 c) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(c.x), "+r"(c.y), "+r"(c.z), "+r"(c.w)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
    return c;
#else
    return mma_fp16(uint2{a.z, a.w}, b.y, mma_fp16(uint2{a.x, a.y}, b.x, c));
#endif
}

// The same with c in floats, from TF32_ARCH on. A word is one float, of which the low 13 bits are
// ignored, or two numbers of FP16 or BF16.
#define PIX_MMA(instruction)                                                                       \
    asm(instruction " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"         \
        : "=f"(d.x), "=f"(d.y), "=f"(d.z), "=f"(d.w)                                               \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]), "f"(c.x), "f"(c.y),    \
          "f"(c.z), "f"(c.w))
template <int PER_WORD, bool BF16>
PIX_DEVICE float4 mma_floats(const uint32_t (&a)[4], const uint32_t (&b)[2], float4 c) {
    float4 d;
    if constexpr (PER_WORD == 1) { // NOLINT(bugprone-branch-clone): the instructions differ
        PIX_MMA("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32");
    } else if constexpr (BF16) {
        PIX_MMA("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32");
    } else {
        PIX_MMA("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32");
    }
    return d;
}
#undef PIX_MMA

// Of both FP16 numbers in a word.
PIX_DEVICE uint32_t times_256_fp16(uint32_t pair) {
    asm("mul.f16x2 %0, %0, %1;" : "+r"(pair) : "r"(0x5c005c00U));
    return pair;
}

} // namespace pix
