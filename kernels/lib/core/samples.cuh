// The types of samples, to floats and back.
#pragma once

#include "../pixbench.h"
#include "fp16.cuh"

#include <cuda_bf16.h>
#include <type_traits>

namespace pix {

// Calls `use` with a sample of that type.
template <typename Use> auto with_type(pix_type type, Use use) {
    return type == PIX_U8     ? use(uint8_t())
           : type == PIX_U16  ? use(uint16_t())
           : type == PIX_F16  ? use(__half())
           : type == PIX_BF16 ? use(__nv_bfloat16())
                              : use(float());
}

// From here to twice as much, a float's low bits are a whole number. Adding and subtracting it is
// several times as fast as the instructions that convert.
constexpr float WHOLE_NUMBERS = 0x1p23F;

template <typename T> PIX_DEVICE float to_float(T sample) {
    if constexpr (std::is_integral_v<T>) {
        return __uint_as_float(__float_as_uint(WHOLE_NUMBERS) | sample) - WHOLE_NUMBERS;
    } else {
        return (float)sample;
    }
}

// To nearest. For an integer type, the value must round to one that it holds.
template <typename T> PIX_DEVICE T from_float(float value) {
    if constexpr (std::is_integral_v<T>) {
        return (T)__float_as_uint(value + WHOLE_NUMBERS);
    } else {
        return (T)value;
    }
}

} // namespace pix
