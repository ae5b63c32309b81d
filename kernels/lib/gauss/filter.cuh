// The Gaussian's arithmetic for the kernels of tensor/: across in bytes, straight from the image,
// and then down in FP16.
//
// Bytes: each is read once, plus the halo of a tall strip, and written once.
// Instructions: about 8 for each byte, of the 18 that an H100 has at the floor, and only the one to
// four matrix instructions among them grow with the radius.
// Error: the weights across are rounded to bytes, at the scale that suits them best. The plan
// bounds what that can do to any image; with the rounding of the row sums it stays below one level.
#pragma once

#include "../algorithm.cuh"
#include "../core/fp16.cuh"
#include "../separable/weights.cuh"
#include "../tensor/strip.cuh"

#include <math.h>

namespace pix {

// A row sum is kept in eighths of a level. In FP16, the bits of a whole number below 2^11 are
// that number times 2^-24.
constexpr int EIGHTHS = 8;
constexpr float DOWN_GAIN = 1024;      // keeps the smallest weights normal in FP16
constexpr float TO_LEVELS = 0x1p-138F; // from 8 * 2^-24 * 1024 to the 2^-149 of scale_nearest
constexpr double MOST_LEVELS_OFF = 0.75;

struct GaussWeights {
    int radius;
    std::vector<double> exact;
    double gain = 0; // from a weight to its byte
    bool suit = false;
    float scale = 0;
    uint32_t bias = 0;

    // The worst image is white where a weight is too large and black where one is too small.
    explicit GaussWeights(const Task &task) : radius(task.radius), exact(gauss_weights(task)) {
        const double largest = *std::max_element(exact.begin(), exact.end());
        double least_off = MOST_LEVELS_OFF;
        std::vector<double> rounded(radius + 1);
        for (int peak = 255; peak > 0; peak--) {
            double total = 0;
            for (int i = 0; i <= radius; i++) {
                rounded[i] = (double)lround(exact[i] * (peak / largest));
                total += (i > 0 ? 2 : 1) * rounded[i];
            }
            double levels_off = 0;
            for (int i = 0; i <= radius; i++) {
                levels_off += (i > 0 ? 2 : 1) * 255 * std::max(rounded[i] / total - exact[i], 0.0);
            }
            if (levels_off < least_off) {
                least_off = levels_off;
                gain = peak / largest;
                scale = (float)(EIGHTHS / total);
                suit = true;
            }
        }
    }

    uint8_t across(int distance) const {
        return (uint8_t)round(exact[distance] * gain);
    }

    uint2 down(int a, int b, int c, int d) const {
        const auto bits = [this](int distance) -> uint32_t {
            return distance <= radius ? fp16_bits(DOWN_GAIN * (float)exact[distance]) : 0;
        };
        return {bits(a) | bits(b) << 16, bits(c) | bits(d) << 16};
    }
};

struct GaussFilter {
    using Weights = GaussWeights;
    static constexpr bool IS_FLAT = false, CLIPS = false, IN_FP16 = true;
    static constexpr int RESULT_BYTE = 0;

    float to_eighths;

    __device__ GaussFilter(const StripJob &job, int /*first_byte*/, int /*channels*/)
        : to_eighths(job.scale) {}

    __device__ uint2 narrow(uint32_t a, uint32_t b, uint32_t c, uint32_t d) const {
        const auto pair = [this](uint32_t low, uint32_t high) {
            return __byte_perm(scale_nearest(low, to_eighths), scale_nearest(high, to_eighths),
                               0x5410);
        };
        return {pair(a, b), pair(c, d)};
    }

    __device__ static uint32_t finish(uint32_t sum, int /*column*/) {
        return scale_nearest(sum, TO_LEVELS);
    }
};

} // namespace pix
