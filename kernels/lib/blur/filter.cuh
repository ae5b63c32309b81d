// The box blur's arithmetic for the kernels of tensor/: whole numbers throughout, and so exact.
//
// A row sum needs up to 15 bits, and the tensor cores take bytes. So it enters the second product
// as two digits of base 128, weighted 1 and 128. The first band holds twos, which leaves the high
// digit in a byte of its own.
#pragma once

#include "../algorithm.cuh"
#include "../core/division.h"
#include "../tensor/strip.cuh"

namespace pix {

struct BoxWeights {
    int radius;
    int times; // each pixel is summed; pix_full_height_factor says why
    bool suit;
    float scale;
    uint32_t bias;

    explicit BoxWeights(const Task &task) : radius(task.radius) {
        const bool nearest = task.rounding == PIX_ROUND_NEAREST;
        const int side = 2 * radius + 1;
        times = nearest && task.border == PIX_BORDER_CLIP ? 2 : 1;
        suit = times * side * 255 < 1 << 15;
        scale = 1 / (float)times;
        bias = nearest ? PIX_HALF_LEVEL : 0;
    }

    uint8_t across(int /*distance*/) const {
        return (uint8_t)(2 * times);
    }

    uint2 down(int a, int b, int c, int d) const {
        const auto in = [this](int distance) { return distance <= radius ? 1U : 0U; };
        const uint32_t ones = in(a) | in(b) << 8 | in(c) << 16 | in(d) << 24;
        return {ones, ones * 128};
    }
};

struct BoxFilter {
    using Weights = BoxWeights;
    static constexpr bool IS_FLAT = true, CLIPS = true, IN_FP16 = false;
    static constexpr int RESULT_BYTE = PIX_LEVEL_BYTE;

    const StripJob &job;
    float factors[LANE_BYTES]; // for a window of full height

    __device__ BoxFilter(const StripJob &job_, int first_byte, int channels) : job(job_) {
        const int side = 2 * job.radius + 1;
        const float of_whole = job.scale * pix_mean_factor(side * side);
#pragma unroll
        for (float &factor : factors) {
            factor = of_whole;
        }
        if (job.border == PIX_BORDER_CLIP &&
            (first_byte < job.radius * channels ||
             first_byte + LANE_BYTES > (job.in.width - job.radius) * channels)) {
#pragma unroll
            for (int i = 0; i < LANE_BYTES; i++) {
                const int x = (int)((unsigned)(first_byte + i) / channels);
                factors[i] =
                    job.scale * pix_mean_factor(count_inside(x, job.radius, job.in.width) * side);
            }
        }
    }

    __device__ static uint2 narrow(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
        const uint32_t first = __byte_perm(a, b, 0x5140);
        const uint32_t second = __byte_perm(c, d, 0x5140);
        return {__byte_perm(first, second, 0x5410) >> 1, __byte_perm(first, second, 0x7632)};
    }

    __device__ float row_factor(int y) const {
        return pix_full_height_factor(2 * job.radius + 1,
                                      count_inside(y, job.radius, job.in.height));
    }

    __device__ uint32_t finish(uint32_t sum, int column) const {
        return pix_scale_down(sum, factors[column], job.bias);
    }
};

} // namespace pix
