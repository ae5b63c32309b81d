// CUDA C's built-in functions, as its programming guide defines them. One that is missing here does
// not compile.
#pragma once

#include "bench/device/emulated/threads.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

namespace emulated {

template <typename To, typename From> To bits_as(From from) { return __builtin_bit_cast(To, from); }

// A conversion saturates, and takes NaN to 0.
template <typename To> To saturate(double whole) {
    constexpr double LEAST = std::is_signed_v<To> ? INT_MIN : 0;
    constexpr double MOST = std::is_signed_v<To> ? INT_MAX : UINT_MAX;
    return (To)(whole < LEAST ? LEAST : whole > MOST ? MOST : isnan(whole) ? 0 : whole);
}

// a + b, rounded toward 0 or an infinity.
float sum_toward(float goal, double a, double b);

// The values of a warp's lanes, and which lanes gave one.
struct Lanes {
    uint64_t values[warpSize];
    unsigned present;
};
const Lanes &exchange(unsigned mask, uint64_t value);

template <typename T> T shuffle(unsigned mask, T value, int from, int width) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    const bool inside = from >= 0 && from / width == lane() / width;
    bits = exchange(mask, bits).values[inside ? from : lane()];
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

template <typename T, typename Join> T reduce(unsigned mask, T value, Join join) {
    const Lanes &all = exchange(mask, (uint64_t)value);
    for (int other = 0; other < warpSize; other++) {
        value = other != lane() && (all.present >> other & 1) ? join(value, (T)all.values[other])
                                                              : value;
    }
    return value;
}

template <typename T> T replace(T *at, T value) {
    const T old = *at;
    *at = value;
    return old;
}
template <typename T> using Same = std::remove_cv_t<T>; // takes no part in deduction

float4 sample_texture(cudaTextureObject_t texture, float x, float y);
// Counts its calls, in steps that soon end any wait. It is no time.
long long ticks();

} // namespace emulated

template <typename A, typename B, typename Both = decltype(A() + B())>
constexpr Both min(A a, B b) {
    return (Both)b < (Both)a || a != a ? b : a;
}
template <typename A, typename B, typename Both = decltype(A() + B())>
constexpr Both max(A a, B b) {
    return (Both)b > (Both)a || a != a ? b : a;
}

inline void __syncthreads() { emulated::sync_block(false); }
inline int __syncthreads_count(int vote) { return emulated::sync_block(vote != 0); }
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline int __syncthreads_and(int vote) { return !__syncthreads_or(!vote); }
inline void __syncwarp(unsigned mask = ~0U) { emulated::exchange(mask, 0); }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __trap() { emulated::trap(cudaErrorLaunchFailure); }
inline long long clock64() { return emulated::ticks(); }

template <typename T> T __shfl_sync(unsigned mask, T value, int from, int width = warpSize) {
    return emulated::shuffle(mask, value, (emulated::lane() & -width) | (from & (width - 1)),
                             width);
}
template <typename T> T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
    return emulated::shuffle(mask, value, emulated::lane() - (int)by, width);
}
template <typename T>
T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
    return emulated::shuffle(mask, value, emulated::lane() + (int)by, width);
}
template <typename T> T __shfl_xor_sync(unsigned mask, T value, int by, int width = warpSize) {
    const int from = emulated::lane() ^ by;
    return emulated::shuffle(mask, value, from, from < emulated::lane() ? warpSize : width);
}
template <typename T> T __reduce_add_sync(unsigned mask, T value) {
    return emulated::reduce(mask, value, [](T a, T b) { return a + b; });
}
template <typename T> T __reduce_min_sync(unsigned mask, T value) {
    return emulated::reduce(mask, value, min<T, T>);
}
template <typename T> T __reduce_max_sync(unsigned mask, T value) {
    return emulated::reduce(mask, value, max<T, T>);
}
inline unsigned __reduce_or_sync(unsigned mask, unsigned value) {
    return emulated::reduce(mask, value, [](unsigned a, unsigned b) { return a | b; });
}
inline unsigned __ballot_sync(unsigned mask, int vote) {
    return __reduce_or_sync(mask, (unsigned)(vote != 0) << emulated::lane());
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return !__any_sync(mask, !vote); }

template <typename T> T atomicExch(T *at, emulated::Same<T> value) {
    return emulated::replace(at, value);
}
template <typename T> T atomicAdd(T *at, emulated::Same<T> value) {
    return atomicExch(at, *at + value);
}
template <typename T> T atomicSub(T *at, emulated::Same<T> value) {
    return atomicExch(at, *at - value);
}
template <typename T> T atomicMin(T *at, emulated::Same<T> value) {
    return atomicExch(at, min(*at, value));
}
template <typename T> T atomicMax(T *at, emulated::Same<T> value) {
    return atomicExch(at, max(*at, value));
}
template <typename T> T atomicAnd(T *at, emulated::Same<T> value) {
    return atomicExch(at, *at & value);
}
template <typename T> T atomicOr(T *at, emulated::Same<T> value) {
    return atomicExch(at, *at | value);
}
template <typename T> T atomicCAS(T *at, emulated::Same<T> old, emulated::Same<T> value) {
    return atomicExch(at, *at == old ? value : *at);
}
inline unsigned atomicInc(unsigned *at, unsigned most) {
    return atomicExch(at, *at >= most ? 0 : *at + 1);
}

template <typename T> T __ldg(const T *from) { return *from; }
template <typename T> T __ldcs(const T *from) { return *from; }
template <typename T> T __ldcg(const T *from) { return *from; }
template <typename T> void __stcs(T *to, emulated::Same<T> value) { *to = value; }
template <typename T> void __stcg(T *to, emulated::Same<T> value) { *to = value; }
inline size_t __cvta_generic_to_global(const void *at) { return (size_t)at; }
// All shared memory is static data of the program, so its offsets fit in 32 bits.
inline size_t __cvta_generic_to_shared(const void *at) {
    return (uint32_t)((const uint8_t *)at - emulated::dynamic_shared);
}
inline void *__cvta_shared_to_generic(size_t at) {
    return (void *)((intptr_t)emulated::dynamic_shared + (int32_t)at);
}

inline int __clz(int x) { return x != 0 ? __builtin_clz(x) : 32; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline unsigned __umulhi(unsigned a, unsigned b) { return (uint64_t)a * b >> 32; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return ((uint64_t)high << 32 | low) << by % 32 >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return ((uint64_t)high << 32 | low) >> by % 32;
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
    const uint64_t bytes = (uint64_t)high << 32 | low;
    return (bytes >> (choice & 7) * 8 & 255) | (bytes >> (choice >> 4 & 7) * 8 & 255) << 8 |
           (bytes >> (choice >> 8 & 7) * 8 & 255) << 16 |
           (bytes >> (choice >> 12 & 7) * 8 & 255) << 24;
}
inline unsigned __dp2a_lo(unsigned half_words, unsigned bytes, unsigned sum) {
    return sum + (half_words & 0xffff) * (bytes & 255) + (half_words >> 16) * (bytes >> 8 & 255);
}
inline unsigned __dp2a_hi(unsigned half_words, unsigned bytes, unsigned sum) {
    return __dp2a_lo(half_words, bytes >> 16, sum);
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    return __dp2a_hi(__byte_perm(a, 0, 0x4342), b, __dp2a_lo(__byte_perm(a, 0, 0x4140), b, sum));
}

inline float __uint_as_float(unsigned x) { return emulated::bits_as<float>(x); }
inline float __int_as_float(int x) { return emulated::bits_as<float>(x); }
inline unsigned __float_as_uint(float x) { return emulated::bits_as<unsigned>(x); }
inline int __float_as_int(float x) { return emulated::bits_as<int>(x); }
inline unsigned __float2uint_rn(float x) { return emulated::saturate<unsigned>(rintf(x)); }
inline unsigned __float2uint_rz(float x) { return emulated::saturate<unsigned>(truncf(x)); }
inline int __float2int_rn(float x) { return emulated::saturate<int>(rintf(x)); }
inline int __float2int_rz(float x) { return emulated::saturate<int>(truncf(x)); }
inline int __float2int_rd(float x) { return emulated::saturate<int>(floorf(x)); }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fmul_ru(float a, float b) {
    return emulated::sum_toward(INFINITY, (double)a * b, 0);
}
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __fdividef(float a, float b) { return a / b; }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __frcp_ru(float x) { return emulated::sum_toward(INFINITY, 1.0 / x, 0); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
// The C library has taken these names.
#define __expf expf
#define __logf logf
#define __powf powf
#define __sinf sinf
#define __cosf cosf

template <typename T> T tex2D(cudaTextureObject_t texture, float x, float y) {
    const float4 texel = emulated::sample_texture(texture, x, y);
    if constexpr (std::is_arithmetic_v<T>) {
        return (T)texel.x;
    } else {
        using Sample = decltype(T::x);
        return {(Sample)texel.x, (Sample)texel.y, (Sample)texel.z, (Sample)texel.w};
    }
}
