/* Exact division by multiplication. This is C, and the same on the host as on a card, so that
 * tests/lib/test_division.c can try it over its whole range. */
#ifndef PIX_DIVISION_H
#define PIX_DIVISION_H

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define PIX_ANYWHERE static __host__ __device__ __forceinline__
#else
#define PIX_ANYWHERE static inline
#endif

/* The bits of a whole number below 2^24, read as a float, are that number times 2^-149. So one
 * instruction gives whole * factor + addend, rounded down, with no conversion either way. It is PTX
 * so that no compiler flag can flush such floats to zero. A double holds the product exactly. */
PIX_ANYWHERE uint32_t pix_scale_down(uint32_t whole, float factor, uint32_t addend) {
#ifdef __CUDA_ARCH__
    float result;
    asm("fma.rz.f32 %0, %1, %2, %3;"
        : "=f"(result)
        : "f"(__uint_as_float(whole)), "f"(factor), "f"(__uint_as_float(addend)));
    return __float_as_uint(result);
#else
    return (uint32_t)((double)whole * factor) + addend;
#endif
}

/* 1 / count, rounded up. */
PIX_ANYWHERE float pix_reciprocal(int count) {
#ifdef __CUDA_ARCH__
    return __frcp_ru((float)count);
#else
    const float nearest = 1 / (float)count;
    return (double)nearest * count < 1 ? nextafterf(nearest, 1) : nearest;
#endif
}

/* A mean is worked out in 256ths of a level, so that rounding it is an addend: 0 for down and
 * PIX_HALF_LEVEL for nearest. The level is then byte 1 of the result. That is exact for bytes whose
 * count is below 2^14. */
enum { PIX_LEVEL = 256, PIX_HALF_LEVEL = 128, PIX_LEVEL_BYTE = 1 };

PIX_ANYWHERE float pix_mean_factor(int count) {
    return PIX_LEVEL * pix_reciprocal(count);
}

/* Scales the sum of a window that has only `rows` of its `side` rows up to the full height. Divided
 * by the full count it then gives the same level, if it stays below 2^22: such a sum gains less
 * than 1 from the rounding of this factor. To round to nearest it must be an even multiple of the
 * pixels' sum, so that every half level is a whole number. */
PIX_ANYWHERE float pix_full_height_factor(int side, int rows) {
#ifdef __CUDA_ARCH__
    return __fmul_ru((float)side, pix_reciprocal(rows));
#else
    const double exact = (double)side * pix_reciprocal(rows);
    return (float)exact < exact ? nextafterf((float)exact, INFINITY) : (float)exact;
#endif
}

/* Divides any number below 2^31 by a count that is known ahead. */
typedef struct {
    int shift;
    uint32_t multiplier;
} pix_divisor;

PIX_ANYWHERE pix_divisor pix_divisor_of(int count) {
    pix_divisor divisor;
#ifdef __CUDA_ARCH__
    divisor.shift = 32 - __clz(count - 1);
#else
    divisor.shift = count > 1 ? 32 - __builtin_clz((unsigned)count - 1) : 0;
#endif
    divisor.multiplier =
        (uint32_t)(((1ULL << (31 + divisor.shift)) + (unsigned)count - 1) / (unsigned)count);
    return divisor;
}

/* Takes twice the number, which a caller can often have for nothing. */
PIX_ANYWHERE uint32_t pix_divide(uint32_t twice, pix_divisor divisor) {
#ifdef __CUDA_ARCH__
    return __umulhi(twice, divisor.multiplier) >> divisor.shift;
#else
    return (uint32_t)((uint64_t)twice * divisor.multiplier >> 32) >> divisor.shift;
#endif
}

#endif
