// FP16 numbers as the bits that the matrix instructions take.
#pragma once

#include "base.cuh"

#include <cuda_fp16.h>

namespace pix {

static inline uint32_t fp16_bits(float value) {
    return __half_raw(__float2half_rn(value)).x;
}

// The two nearest FP16 numbers, in one word.
PIX_DEVICE uint32_t pack_fp16(float low, float high) {
    const __half2_raw pair = __floats2half2_rn(low, high);
    return pair.x | (uint32_t)pair.y << 16;
}

PIX_DEVICE float2 unpack_fp16(uint32_t word) {
    return {__half2float(__ushort_as_half((uint16_t)word)),
            __half2float(__ushort_as_half((uint16_t)(word >> 16)))};
}

} // namespace pix
