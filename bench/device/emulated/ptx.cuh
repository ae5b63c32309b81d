// The PTX instructions of inline assembly. Each is a function of its operands in the order of their
// writing, named as it is with _ for each dot, less .sync, .aligned and hints to the caches. Code
// that reaches any other instruction does not link.
#pragma once

#include "bench/device/emulated/intrinsics.cuh"

namespace emulated {

// A lane's share of a * b + c, where a has `rows` rows of `words` words.
enum Factors : uint8_t { U8, F16, BF16, TF32 };
uint4 multiply_matrices(Factors factors, int rows, int words, uint4 a, uint2 b, uint4 c);

template <typename T> void unpack(uint4 words, T &x, T &y, T &z, T &w) {
    x = bits_as<T>(words.x), y = bits_as<T>(words.y);
    z = bits_as<T>(words.z), w = bits_as<T>(words.w);
}

// Of the low half of each word.
uint32_t multiply_fp16(uint32_t a, uint32_t b);

// `row` is an address in shared memory.
uint4 load_matrices(uint32_t row, bool transposed);

// Reads `read` of the bytes, and takes zeros for the rest.
void copy_async(uint32_t to, const void *from, int bytes, int read);

namespace ptx {

using Word = uint32_t;

inline void cp_async_shared_global(Word to, const void *from, int bytes, int read = 16) {
    copy_async(to, from, bytes, read);
}
inline void cp_async_shared_global(Word to, const void *from, int bytes, bool ignore) {
    copy_async(to, from, bytes, ignore ? 0 : bytes);
}
inline void cp_async_commit_group() { commit_copies(); }
inline void cp_async_wait_group(int pending) { wait_for_copies(pending); }
inline void cp_async_wait_all() { commit_copies(), wait_for_copies(0); }
inline void prefetch_global(const void * /*unused*/) {}
inline void applypriority_global(size_t /*unused*/, int /*unused*/) {}

inline void ld_global_f32(float &to, const float *from) { to = *from; }
inline void ld_global_v4_u32(Word &x, Word &y, Word &z, Word &w, const void *from) {
    unpack(*(const uint4 *)from, x, y, z, w);
}
inline void ldmatrix_m8n8_x4_shared_b16(Word &x, Word &y, Word &z, Word &w, Word row) {
    unpack(load_matrices(row, false), x, y, z, w);
}
inline void ldmatrix_m8n8_x4_trans_shared_b16(Word &x, Word &y, Word &z, Word &w, Word row) {
    unpack(load_matrices(row, true), x, y, z, w);
}

inline void mma_m8n8k16_row_col_s32_u8_u8_s32(Word &x, Word &y, Word a, Word b, Word c0, Word c1) {
    unpack(multiply_matrices(U8, 8, 4, {a}, {b}, {c0, c1}), x, y, c0, c1);
}
template <typename... C>
void mma_m16n8k32_row_col_s32_u8_u8_s32(Word &x, Word &y, Word &z, Word &w, Word a0, Word a1,
                                        Word a2, Word a3, Word b0, Word b1, C... c) {
    unpack(multiply_matrices(U8, 16, 8, {a0, a1, a2, a3}, {b0, b1}, {c...}), x, y, z, w);
}
template <typename D, typename... C>
void mma_m16n8k8_row_col_f32_f16_f16_f32(D &x, D &y, D &z, D &w, Word a0, Word a1, Word b, C... c) {
    unpack(multiply_matrices(F16, 16, 4, {a0, a1}, {b}, {bits_as<Word>(c)...}), x, y, z, w);
}
template <typename D, typename... C>
void mma_m16n8k16_row_col_f32_f16_f16_f32(D &x, D &y, D &z, D &w, Word a0, Word a1, Word a2,
                                          Word a3, Word b0, Word b1, C... c) {
    unpack(multiply_matrices(F16, 16, 8, {a0, a1, a2, a3}, {b0, b1}, {bits_as<Word>(c)...}), x, y,
           z, w);
}
template <typename... C>
void mma_m16n8k8_row_col_f32_tf32_tf32_f32(float &x, float &y, float &z, float &w, Word a0, Word a1,
                                           Word a2, Word a3, Word b0, Word b1, C... c) {
    unpack(multiply_matrices(TF32, 16, 8, {a0, a1, a2, a3}, {b0, b1}, {bits_as<Word>(c)...}), x, y,
           z, w);
}
template <typename... C>
void mma_m16n8k16_row_col_f32_bf16_bf16_f32(float &x, float &y, float &z, float &w, Word a0,
                                            Word a1, Word a2, Word a3, Word b0, Word b1, C... c) {
    unpack(multiply_matrices(BF16, 16, 8, {a0, a1, a2, a3}, {b0, b1}, {bits_as<Word>(c)...}), x, y,
           z, w);
}
inline void mul_f16x2(Word &to, Word a, Word b) {
    to = multiply_fp16(a, b) | multiply_fp16(a >> 16, b >> 16) << 16;
}

template <typename T> void mov_u32(T &to, Word from) { to = from; }
template <typename T> void mov_u64(T &to, uint64_t from) { to = from; }
inline void setp_eq_u32(bool &to, Word a, Word b) { to = a == b; }
inline void mul_rn_f32(float &to, float a, float b) { to = a * b; }
inline void fma_rz_f32(float &to, float a, float b, float c) {
    to = sum_toward(0, (double)a * b, c);
}
inline void dp2a_lo_u32_s32(Word &to, Word a, Word b, Word c) {
    to = c + (a & 0xffff) * (int8_t)b + (a >> 16) * (int8_t)(b >> 8);
}
inline void dp4a_u32_s32(Word &to, Word a, Word b, Word c) {
    dp2a_lo_u32_s32(c, __byte_perm(a, 0, 0x4140), b, c),
        dp2a_lo_u32_s32(to, __byte_perm(a, 0, 0x4342), b >> 16, c);
}

} // namespace ptx
} // namespace emulated
