// Integer dot products: one instruction each from sm_61 on, and plain arithmetic before.
#pragma once

#include "base.cuh"

namespace pix {

// `sum` plus the two 16-bit weights times bytes 2 * HALF and 2 * HALF + 1 of `bytes`.
template <int HALF> PIX_DEVICE uint32_t dot2(uint32_t weights, uint32_t bytes, uint32_t sum) {
#if __CUDA_ARCH__ >= 610
    return HALF == 0 ? __dp2a_lo(weights, bytes, sum) : __dp2a_hi(weights, bytes, sum);
#else
    const uint32_t pair = bytes >> (16 * HALF);
    return sum + (weights & 0xffff) * (pair & 0xff) + (weights >> 16) * (pair >> 8 & 0xff);
#endif
}

// `sum` plus `weight` times one byte of a word. `index` is a constant and `weight` is below 2^16.
PIX_DEVICE uint32_t dot1(uint32_t weight, uint32_t word, int index, uint32_t sum) {
    const uint32_t weights = weight << (16 * (index % 2));
    return index < 2 ? dot2<0>(weights, word, sum) : dot2<1>(weights, word, sum);
}

} // namespace pix
