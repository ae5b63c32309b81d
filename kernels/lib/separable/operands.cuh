// The operands of engine.cuh's products. A word holds one TF32 number for FP32 samples, two BF16
// for BF16, and else two FP16. Where that has too few bits, a number is a head and a rest.
#pragma once

#include "../core/ptx.cuh"
#include "../core/samples.cuh"

namespace pix {

template <typename T> struct Precision {
    static constexpr int PER_WORD = sizeof(T) == 4 ? 1 : 2;
    static constexpr bool IS_BF16 = std::is_same_v<T, __nv_bfloat16>;
    // Whether weights and sums need a rest, and whether the samples do.
    static constexpr bool SPLITS = sizeof(T) > 1;
    static constexpr bool SPLITS_SAMPLES = sizeof(T) == 4 || std::is_same_v<T, uint16_t>;
    // A byte that is read as FP16 is that number times 2^-24, which the weights make up for.
    static constexpr float ACROSS_GAIN = std::is_integral_v<T> ? 0x1p14F : 1;
    static constexpr float DOWN_GAIN = std::is_integral_v<T> ? 0x1p10F : 1;
};

// A lane's share of an operand.
template <typename T, int WORDS> struct Operand {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t,
                                    std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>;
    static constexpr uint32_t TF32_BITS = 0xffffe000; // the instruction ignores the others

    uint32_t heads[WORDS], rests[WORDS];

    // TF32 takes only the first number.
    __device__ void set(int word, float first, float second) {
        if constexpr (sizeof(T) == 4) {
            heads[word] = __float_as_uint(first) + ~TF32_BITS / 2;
            rests[word] = __float_as_uint(first - __uint_as_float(heads[word] & TF32_BITS));
        } else if constexpr (Precision<T>::IS_BF16) {
            heads[word] = __byte_perm(__float_as_uint(first), __float_as_uint(second), 0x7632);
            const __nv_bfloat162_raw rest =
                __floats2bfloat162_rn(first - __uint_as_float(heads[word] << 16),
                                      second - __uint_as_float(heads[word] & 0xffff0000));
            rests[word] = rest.x | (uint32_t)rest.y << 16;
        } else {
            heads[word] = pack_fp16(first, second);
            const float2 rounded = unpack_fp16(heads[word]);
            rests[word] = pack_fp16(first - rounded.x, second - rounded.y);
        }
    }

    // The same from the bits of samples.
    __device__ void set_samples(int word, uint32_t bits) {
        heads[word] = bits;
        if constexpr (sizeof(T) == 4) {
            rests[word] =
                __float_as_uint(__uint_as_float(bits) - __uint_as_float(bits & TF32_BITS));
        } else if constexpr (std::is_same_v<T, uint16_t>) {
            rests[word] = heads[word] & 0x00ff00ff;
            heads[word] = times_256_fp16(__byte_perm(heads[word], 0, 0x4341));
        }
    }
};

// sums + a * b. The tensor cores round toward zero, which over many products adds up too far for
// FP32. APART keeps that to this one.
template <bool B_SPLIT, bool APART, typename T>
PIX_DEVICE float4 multiply_add(const Operand<T, 4> &a, const Operand<T, 2> &b, float4 sums) {
    const auto mma = [](const uint32_t (&left)[4], const uint32_t (&right)[2], float4 c) {
        return mma_floats<Precision<T>::PER_WORD, Precision<T>::IS_BF16>(left, right, c);
    };
    float4 part = APART ? float4{} : sums;
    part = Precision<T>::SPLITS ? mma(a.rests, b.heads, part) : part;
    part = B_SPLIT ? mma(a.heads, b.rests, part) : part;
    part = mma(a.heads, b.heads, part);
    return APART ? float4{sums.x + part.x, sums.y + part.y, sums.z + part.z, sums.w + part.w}
                 : part;
}

} // namespace pix
