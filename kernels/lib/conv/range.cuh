// The power of two that brings a strip's samples into FP16's range.
//
// Scaled samples from 2^-15 to 2^15 keep 21 bits or more in their two FP16 parts. Every sample but
// 0 must lie there, so a window of small ones is as accurate beside large ones as it is alone.
#pragma once

#include "../core/base.cuh"

namespace pix {

constexpr int EXPONENT_BIAS = 127;

// The nearest that is a normal float, and whose inverse is one too.
PIX_DEVICE float power_of_two(int exponent) {
    return __uint_as_float((uint32_t)min(max(EXPONENT_BIAS + exponent, 1), 2 * EXPONENT_BIAS - 1)
                           << 23);
}

// Magnitudes as their bits without the sign, which puts infinities and NaN above all numbers.
struct Range {
    uint32_t largest;
    uint32_t below_smallest; // one less than the smallest, so that zeros wrap around and drop out

    __device__ static Range empty() {
        return {0, UINT32_MAX};
    }

    __device__ void add(float sample) {
        const uint32_t magnitude = 2 * __float_as_uint(sample);
        largest = max(largest, magnitude);
        below_smallest = min(below_smallest, magnitude - 1);
    }

    __device__ void add_atomically(Range other) {
        atomicMax(&largest, other.largest);
        atomicMin(&below_smallest, other.below_smallest);
    }

    __device__ bool fits(float gain) const {
        return largest == 0 || (gain * __uint_as_float(largest / 2) < 0x1p15F &&
                                gain * __uint_as_float((below_smallest + 1) / 2) >= 0x1p-15F);
    }

    // For a few samples out of many: it leaves a factor of 32 above them and of 2^24 below. Zeros
    // are taken for part of an image in [0, 1].
    __device__ float likely_gain() const {
        return power_of_two(9 - (largest == 0 ? 0 : exponent_of(largest)));
    }

    // For all samples: it leaves as much room above as below.
    __device__ float centring_gain() const {
        return power_of_two((-1 - exponent_of(largest) - exponent_of(below_smallest + 1)) >> 1);
    }

    __device__ static int exponent_of(uint32_t magnitude) {
        return (int)(magnitude >> 24) - EXPONENT_BIAS;
    }
};

PIX_DEVICE float inverse_of_power(float power) {
    return __uint_as_float(2 * __float_as_uint(1.0F) - __float_as_uint(power));
}

} // namespace pix
