// The words that every kernel uses.
#pragma once

#include <cuda_runtime.h>
#include <stddef.h>
#include <stdint.h>

#define PIX_DEVICE static __device__ __forceinline__

namespace pix {

// The architecture that is being compiled for, as Card::code gives it. 0 for the host.
#ifdef __CUDA_ARCH__
constexpr int CODE = __CUDA_ARCH__ / 10;
#else
constexpr int CODE = 0;
#endif

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;
constexpr int VECTOR_BYTES = sizeof(uint4);
constexpr int TEXTURE_ALIGN = 512; // of its address and pitch, on any card

constexpr __host__ __device__ int ceil_div(int count, int step) {
    return (count + step - 1) / step;
}

constexpr __host__ __device__ int round_up(int count, int step) {
    return ceil_div(count, step) * step;
}

// How many bytes an address lies past the start of its aligned vector.
static __host__ __device__ __forceinline__ int misalignment_of(const void *address) {
    return (int)((uintptr_t)address % VECTOR_BYTES);
}

} // namespace pix
