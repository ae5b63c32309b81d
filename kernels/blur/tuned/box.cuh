// The box blur's arithmetic for kernels/common/tensor/banded.cuh: whole numbers throughout, and so
// exact.
//
// A row sum needs up to 15 bits, and the tensor cores take bytes. So it enters the second product
// as two digits of base 128, weighted 1 and 128. The first band holds twos, which leaves the high
// digit in a byte of its own.
#pragma once

#include "kernels/common/tensor/plan.cuh"
#include "ref/blur.h"

struct BoxFilter {
    static constexpr bool REPEATS_EDGES = false;
    static constexpr bool IS_FLAT = true;

    int radius, height;
    // One over the pixels of a window of full height, rounded up. Multiplying by it and rounding
    // down gives the exact quotient while the window has under 2^15 pixels.
    float reciprocals[LANE_BYTES];

    __device__ BoxFilter(const StripJob &job, int first_byte, int channels)
        : radius(job.radius), height(job.in.height) {
        const bool whole = first_byte >= radius * channels &&
                           first_byte + LANE_BYTES <= (job.in.width - radius) * channels;
#pragma unroll
        for (float &reciprocal : reciprocals) {
            reciprocal = job.scale;
        }
        if (!whole) {
#pragma unroll
            for (int i = 0; i < LANE_BYTES; i++) {
                const int columns =
                    count((int)((unsigned)(first_byte + i) / channels), job.in.width);
                reciprocals[i] = __frcp_ru((float)(columns * (2 * radius + 1)));
            }
        }
    }

    __device__ int count(int at, int extent) const {
        return max(pb_window_count(at, radius, extent), 1);
    }

    __device__ static uint2 narrow(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
        const uint32_t first = __byte_perm(a, b, 0x5140);
        const uint32_t second = __byte_perm(c, d, 0x5140);
        return {__byte_perm(first, second, 0x5410) >> 1, __byte_perm(first, second, 0x7632)};
    }

    __device__ static uint4 multiply(uint4 band, uint2 rows, uint4 sums) {
        return pb_mma_bytes(band, rows, sums);
    }

    // Scales the sum of a window that is cut short up to the full height. That leaves the quotient
    // as it is, since a sum below 2^22 gains less than 1 from the rounding of the factor.
    __device__ void fix(uint4 (&sums)[4], int upper_row, int lower_row) const {
        const auto factor = [this](int y) {
            return __fmul_ru((float)(2 * radius + 1), __frcp_ru((float)count(y, height)));
        };
        const float upper = factor(upper_row);
        const float lower = factor(lower_row);
#pragma unroll
        for (uint4 &four : sums) {
            four = {pb_scale_down(four.x, upper), pb_scale_down(four.y, upper),
                    pb_scale_down(four.z, lower), pb_scale_down(four.w, lower)};
        }
    }

    __device__ uint32_t finish(uint32_t sum, int column) const {
        return pb_scale_down(sum, reciprocals[column]);
    }
};

struct BoxWeights {
    int radius;
    float scale;

    explicit BoxWeights(int r) : radius(r) {
        const double pixels = (2 * r + 1) * (2 * r + 1);
        const auto nearest = (float)(1 / pixels);
        scale = nearest * pixels < 1 ? nextafterf(nearest, 1) : nearest;
    }

    static uint8_t across(int /*distance*/) {
        return 2;
    }

    uint2 down(int a, int b, int c, int d) const {
        const auto in = [this](int distance) { return distance <= radius ? 1U : 0U; };
        const uint32_t ones = in(a) | in(b) << 8 | in(c) << 16 | in(d) << 24;
        return {ones, ones * 128};
    }
};

static inline const char *plan_box(const pb_job *job, BandedPlan *plan) {
    // clang-format off
    return plan_banded<BoxFilter,
        Reach<1, 0, 8, 256, 2>,   Reach<1, 9, 16, 256, 2>,  Reach<1, 17, 24, 384, 1>,
        Reach<1, 25, 32, 256, 2>, Reach<1, 33, 48, 256, 1>, Reach<1, 49, 63, 256, 1>,
        Reach<3, 0, 5, 256, 2>,   Reach<3, 6, 8, 256, 2>,   Reach<3, 9, 16, 384, 1>,
        Reach<3, 17, 24, 384, 1>, Reach<3, 25, 32, 384, 1>,
        Reach<4, 0, 4, 256, 2>,   Reach<4, 5, 8, 256, 2>,   Reach<4, 9, 16, 384, 1>,
        Reach<4, 17, 24, 384, 1>, Reach<4, 25, 32, 384, 1>>(job, BoxWeights(job->radius), plan);
    // clang-format on
}
