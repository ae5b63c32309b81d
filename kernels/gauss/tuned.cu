// The Gaussian on the tensor cores, as two products with banded matrices: across in bytes, straight
// from the image, and then down in halves.
//
// Bytes: each is read once, plus the halo of a tall strip, and written once.
// Instructions: about 8 for each byte, of the 18 that an H100 has at the floor, and only the one to
// four matrix instructions among them grow with the radius.
// Error: the weights across are rounded to bytes, at the scale that suits them best. setup bounds
// what that can do to any image; with the rounding of the row sums it stays below one level.
//
// Beyond the radii whose bands fit in registers, and on cards without these instructions, this is
// `separable`.
#include "kernels/common/tensor/plan.cuh"
#include "ref/gauss.h"

#include <cuda_fp16.h>
#include <math.h>
#include <string.h>

// A row sum is kept in eighths of a level. As a half, the bits of a whole number below 2^11 are
// that number times 2^-24.
constexpr int EIGHTHS = 8;
constexpr float DOWN_GAIN = 1024;      // keeps the smallest weights normal halves
constexpr float TO_LEVELS = 0x1p-138F; // from 8 * 2^-24 * 1024 to the 2^-149 of pb_scale_nearest
constexpr double MOST_LEVELS_OFF = 0.75;

struct GaussFilter {
    static constexpr bool REPEATS_EDGES = true;
    static constexpr bool IS_FLAT = false;

    float to_eighths;

    __device__ GaussFilter(const StripJob &job, int /*first_byte*/, int /*channels*/)
        : to_eighths(job.scale) {}

    __device__ uint2 narrow(uint32_t a, uint32_t b, uint32_t c, uint32_t d) const {
        const auto pair = [this](uint32_t low, uint32_t high) {
            return __byte_perm(pb_scale_nearest(low, to_eighths),
                               pb_scale_nearest(high, to_eighths), 0x5410);
        };
        return {pair(a, b), pair(c, d)};
    }

    __device__ static uint4 multiply(uint4 band, uint2 rows, uint4 sums) {
        return pb_mma_halves(band, rows, sums);
    }

    __device__ static uint32_t finish(uint32_t sum, int /*column*/) {
        return pb_scale_nearest(sum, TO_LEVELS);
    }
};

struct GaussWeights {
    int radius;
    float exact[PB_MAX_GAUSS_TAPS];
    int peak = 0; // the byte that stands for the central weight
    float scale = 0;
    double levels_off = HUGE_VAL;

    explicit GaussWeights(int r) : radius(r) {
        pb_gauss_weights(radius, exact);
        for (int candidate = 255; candidate > 0; candidate--) {
            consider(candidate);
        }
    }

    int rounded(int distance, int central) const {
        return (int)lround(central * (double)exact[radius + distance] / exact[radius]);
    }

    // The worst image is white where a weight is too large and black where one is too small.
    void consider(int central) {
        int total = 0;
        for (int i = -radius; i <= radius; i++) {
            total += rounded(i, central);
        }
        double worst = 0;
        for (int i = -radius; i <= radius; i++) {
            worst += 255 * fmax((double)rounded(i, central) / total - exact[radius + i], 0);
        }
        if (worst < levels_off) {
            levels_off = worst;
            peak = central;
            scale = (float)EIGHTHS / (float)total;
        }
    }

    uint8_t across(int distance) const {
        return (uint8_t)rounded(distance, peak);
    }

    uint2 down(int a, int b, int c, int d) const {
        const auto bits = [this](int distance) -> uint32_t {
            const float weight = distance <= radius ? DOWN_GAIN * exact[radius + distance] : 0;
            const __half half = __float2half_rn(weight);
            uint16_t raw = 0;
            memcpy(&raw, &half, sizeof raw);
            return raw;
        };
        return {bits(a) | bits(b) << 16, bits(c) | bits(d) << 16};
    }
};

struct Plans {
    BandedPlan banded;
    const pb_variant *separable;
    pb_job separable_job;
};

static const char *plan_gauss(const pb_job *job, BandedPlan *plan) {
    const GaussWeights weights(job->radius);
    if (weights.levels_off > MOST_LEVELS_OFF) {
        return nullptr;
    }
    // clang-format off
    return plan_banded<GaussFilter,
        Reach<1, 0, 8, 256, 2>, Reach<1, 9, 16, 256, 2>, Reach<1, 17, 32, 384, 1>,
        Reach<1, 33, 64, 256, 1>,
        Reach<3, 0, 5, 256, 2>, Reach<3, 6, 8, 256, 2>,  Reach<3, 9, 16, 384, 1>,
        Reach<3, 17, 32, 256, 1>,
        Reach<4, 0, 4, 256, 2>, Reach<4, 5, 8, 256, 2>,  Reach<4, 9, 16, 384, 1>,
        Reach<4, 17, 32, 256, 1>>(job, weights, plan);
    // clang-format on
}

static const char *setup(pb_job *job) {
    auto *plans = new Plans{};
    job->state = plans;
    PB_TRY(plan_gauss(job, &plans->banded));
    if (plans->banded.enqueue != nullptr) {
        return nullptr;
    }
    plans->separable = pb_find_variant("gauss", "separable");
    plans->separable_job = *job;
    plans->separable_job.block_x = PB_WARP;
    plans->separable_job.block_y = 8;
    plans->separable_job.state = nullptr;
    return plans->separable->setup(&plans->separable_job);
}

static const char *launch(const pb_job *job) {
    const auto *plans = (const Plans *)job->state;
    if (plans->separable != nullptr) {
        return plans->separable->launch(&plans->separable_job);
    }
    plans->banded.enqueue(plans->banded, job->stream);
    return nullptr;
}

static const char *teardown(pb_job *job) {
    Plans plans = *(const Plans *)job->state;
    delete (Plans *)job->state;
    PB_CUDA(cudaFree(plans.banded.bands));
    return plans.separable != nullptr ? plans.separable->teardown(&plans.separable_job) : nullptr;
}

static double halo(const pb_job *job) {
    return ((const Plans *)job->state)->banded.halo;
}

PB_VARIANT(.op = "gauss", .name = "tuned",
           .idea = "both passes as products with banded matrices, on the tensor cores",
           .role = PB_TUNED, .setup = setup, .launch = launch, .teardown = teardown, .halo = halo)
