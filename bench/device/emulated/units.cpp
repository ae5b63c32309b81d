// What the card's special units compute: exchanges within a warp, matrix products, asynchronous
// copies and directed rounding.
#include "bench/device/emulated/ptx.cuh"

#include <algorithm>
#include <array>
#include <cuda_fp16.h>

extern "C" void __asan_loadN_noabort(const void *, size_t);

namespace emulated {

long long ticks() {
    static long long count;
    return count += 1 << 20;
}

// `excess` is what rounding to nearest has added. Knuth's two-sum gives the part of it that the
// double lost.
float sum_toward(float goal, double a, double b) {
    const double sum = a + b;
    const double lost = (a - (sum - (sum - a))) + (b - (sum - a));
    const auto nearest = (float)sum;
    const double excess = nearest - sum - lost;
    const bool overshot = goal < nearest ? excess > 0 : goal > nearest && excess < 0;
    return overshot ? nextafterf(nearest, goal) : nearest;
}

namespace {

// This file is built without sanitizers, so it checks a kernel's addresses itself.
template <typename T> T *reach(T *address, int bytes, int alignment) {
    if ((uintptr_t)address % alignment != 0) {
        trap(cudaErrorMisalignedAddress);
    }
    __asan_loadN_noabort(address, bytes);
    return address;
}

struct Offer {
    uint64_t value;
    const Lanes *all;
};

// Lanes that meet read the result before any of them meets again, so one for each first lane does.
void gather(void *const *own) {
    static Lanes by_first_lane[warpSize];
    Lanes &all = by_first_lane[std::find_if(own, own + warpSize, [](void *p) { return p; }) - own];
    all.present = 0;
    for (int i = 0; i < warpSize; i++) {
        auto *offer = (Offer *)own[i];
        all.values[i] = offer != nullptr ? offer->value : ~0ULL / 255 * GARBAGE;
        if (offer != nullptr) {
            all.present |= 1U << i;
            offer->all = &all;
        }
    }
}

// The matrix instructions need all 32 lanes.
bool is_whole(void *const *own) {
    fault = std::count(own, own + warpSize, nullptr) == 0 ? fault : cudaErrorIllegalInstruction;
    return fault == cudaSuccess;
}

struct Rows {
    const uint16_t *row;
    uint32_t words[4];
};

template <bool TRANSPOSED> void deal_rows(void *const *own) {
    if (!is_whole(own)) {
        return;
    }
    for (int lane = 0; lane < warpSize; lane++) {
        for (int matrix = 0; matrix < 4; matrix++) {
            const auto at = [&](int i, int j) -> uint32_t {
                return ((Rows *)own[8 * matrix + (TRANSPOSED ? j : i)])->row[TRANSPOSED ? i : j];
            };
            ((Rows *)own[lane])->words[matrix] =
                at(lane / 4, lane % 4 * 2) | at(lane / 4, lane % 4 * 2 + 1) << 16;
        }
    }
}

const auto half_values = [] {
    std::array<float, 1 << 16> all = {};
    for (size_t i = 0; i < all.size(); i++) {
        all[i] = __half2float(__half_raw{(uint16_t)i});
    }
    return all;
}();

// As the tensor cores round their sums.
float toward_zero(double sum) {
    constexpr uint64_t BEYOND_A_FLOAT = (1U << 29) - 1;
    return (float)bits_as<double>(bits_as<uint64_t>(sum) & ~BEYOND_A_FLOAT);
}

struct Product {
    uint32_t a[4], b[2], c[4];
};

// The layouts are those of the PTX manual. Products of FP16 numbers are exact as doubles.
template <Factors FACTORS, int HALVES, int QUADS> void multiply(void *const *own) {
    using Sum = std::conditional_t<FACTORS == U8, int, double>;
    constexpr int PER_WORD = FACTORS == U8 ? 4 : FACTORS == TF32 ? 1 : 2;
    if (!is_whole(own)) {
        return;
    }
    std::conditional_t<FACTORS == U8, int16_t, double> a[8 * HALVES][4 * QUADS * PER_WORD];
    std::remove_all_extents_t<decltype(a)> b[8][4 * QUADS * PER_WORD];
    const auto spread = [](auto *to, uint32_t word) {
        for (int i = 0; i < PER_WORD; i++) {
            if constexpr (FACTORS == U8) {
                to[i] = (int16_t)(word >> 8 * i & 255);
            } else if constexpr (FACTORS == BF16) {
                to[i] = __uint_as_float(word >> 16 * i << 16);
            } else if constexpr (FACTORS == TF32) {
                to[i] = __uint_as_float(word & 0xffffe000);
            } else {
                to[i] = half_values[word >> 16 * i & 0xffff];
            }
        }
    };
    for (int lane = 0; lane < warpSize; lane++) {
        const Product &mine = *(const Product *)own[lane];
        for (int q = 0; q < QUADS; q++) {
            const int k = (4 * q + lane % 4) * PER_WORD;
            spread(&b[lane / 4][k], mine.b[q]);
            for (int h = 0; h < HALVES; h++) {
                spread(&a[8 * h + lane / 4][k], mine.a[q * HALVES + h]);
            }
        }
    }
    for (int lane = 0; lane < warpSize; lane++) {
        uint32_t *c = ((Product *)own[lane])->c;
        for (int i = 0; i < 2 * HALVES; i++) {
            Sum sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int k = 0; k < 4 * QUADS * PER_WORD; k++) {
                sum += a[i / 2 * 8 + lane / 4][k] * b[lane % 4 * 2 + i % 2][k];
            }
            c[i] = FACTORS == U8 ? c[i] + (uint32_t)sum
                                 : __float_as_uint(toward_zero(sum + __uint_as_float(c[i])));
        }
    }
}

} // namespace

const Lanes &exchange(unsigned mask, uint64_t value) {
    Offer own = {value, nullptr};
    sync_warp(mask, gather, &own);
    return *own.all;
}

uint32_t multiply_fp16(uint32_t a, uint32_t b) {
    return __half_raw(__float2half_rn(half_values[a & 0xffff] * half_values[b & 0xffff])).x;
}

uint4 load_matrices(uint32_t row, bool transposed) {
    Rows own = {(const uint16_t *)reach(__cvta_shared_to_generic(row), 16, 16), {}};
    sync_warp(~0U, transposed ? deal_rows<true> : deal_rows<false>, &own);
    return {own.words[0], own.words[1], own.words[2], own.words[3]};
}

uint4 multiply_matrices(Factors factors, int rows, int words, uint4 a, uint2 b, uint4 c) {
    Collective *const of_bytes = rows == 8 ? multiply<U8, 1, 1> : multiply<U8, 2, 2>;
    Collective *const of_fp16 = words == 4 ? multiply<F16, 2, 1> : multiply<F16, 2, 2>;
    Collective *const of_others = factors == BF16 ? multiply<BF16, 2, 2> : multiply<TF32, 2, 2>;
    Product own = {{a.x, a.y, a.z, a.w}, {b.x, b.y}, {c.x, c.y, c.z, c.w}};
    sync_warp(~0U, factors == U8 ? of_bytes : factors == F16 ? of_fp16 : of_others, &own);
    return {own.c[0], own.c[1], own.c[2], own.c[3]};
}

void copy_async(uint32_t to, const void *from, int bytes, int read) {
    uint8_t copied[16] = {};
    if (read > 0) {
        std::copy_n((const uint8_t *)reach(from, min(read, bytes), bytes), min(read, bytes),
                    copied);
    }
    start_copy(reach(__cvta_shared_to_generic(to), bytes, bytes), copied, bytes);
}

} // namespace emulated
