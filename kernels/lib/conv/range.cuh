// The power of two that brings a strip's samples into FP16's range.
//
// Scaled samples from 2^-15 to 2^15 keep 21 bits or more in their two FP16 parts. Every sample but
// 0 must lie there, so a window of small ones is as accurate beside large ones as it is alone.
#pragma once

#include "../core/base.cuh"

namespace pix {

// It suits samples from 2^-22 to 256, and so most images.
constexpr float USUAL_GAIN = 128;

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

    // It leaves as much room above as below.
    __device__ float centring_gain() const {
        constexpr int BIAS = 127;
        const int exponents = (int)(largest >> 24) + (int)((below_smallest + 1) >> 24);
        return __uint_as_float((uint32_t)min(max((4 * BIAS - 1 - exponents) / 2, 1), 2 * BIAS - 1)
                               << 23);
    }
};

PIX_DEVICE float inverse_of_power(float power_of_two) {
    return __uint_as_float(2 * __float_as_uint(1.0F) - __float_as_uint(power_of_two));
}

} // namespace pix
