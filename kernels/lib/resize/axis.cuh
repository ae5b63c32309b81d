// One axis of a resize: where each result lies in the input, and what the pixels around it weigh.
// Kernels work all this out as they go. So a plan has no tables, and each box may have its own
// size.
#pragma once

#include "../core/image.cuh"

#include <math.h>

namespace pix {

// A position in the input, counted from the centre of its first pixel.
struct Centre {
    int pixel;
    float fraction; // from 0 to 1
};

struct Kernel1d {
    pix_filter filter;
    bool like_opencv;

    // How far it reaches either way, in pixels of the input, at so many of those to a result.
    __host__ __device__ float reach(float scale) const {
        const float lobes = filter == PIX_FILTER_LANCZOS ? 3 : filter == PIX_FILTER_CUBIC ? 2 : 1;
        return filter == PIX_FILTER_AREA ? (widening(scale) + 1) / 2 : lobes * widening(scale);
    }

    __host__ __device__ float widening(float scale) const {
        return like_opencv || filter == PIX_FILTER_NEAREST ? 1 : fmaxf(scale, 1);
    }
};

struct Axis {
    // Half of the scale with 32 bits of fraction, and 32 more. A float would be too coarse for the
    // positions of a wide image, and doubles are slow on most cards.
    uint64_t half_step;
    uint32_t finer;
    int extent;
    // Enlarging by `area` is `linear` with a steeper change from one pixel to the next, and
    // `nearest` is the steepest.
    float steepness, halfway;
    float reach, slope, peak;

    __device__ static Axis of(Kernel1d kernel, int extent, double per_result) {
        // Rounded up, so that a centre on the line between two pixels goes to the later one.
        const double half_step = extent * per_result * (0x1p31 + 0x1p-19);
        const float scale = (float)half_step * 0x1p-31F;
        const bool nearest = kernel.filter == PIX_FILTER_NEAREST;
        const bool area = kernel.filter == PIX_FILTER_AREA;
        const auto whole = (uint64_t)half_step;
        const auto finer = (uint64_t)((half_step - (double)whole) * 0x1p32) + 1;
        constexpr float INSIDE = 1 - 0x1p-21F; // leaves out a pixel that only rounding lets in
        return {whole + (finer >> 32),
                (uint32_t)finer,
                extent,
                nearest             ? 1
                : area && scale < 1 ? __fdividef(0x1p-32F, scale)
                                    : 0x1p-32F,
                nearest ? 1 : 0.5F,
                kernel.reach(scale) * INSIDE,
                area ? 1 : __fdividef(1, kernel.widening(scale)),
                area ? kernel.reach(scale) : 1};
    }

    __device__ Centre centre(int result) const {
        const uint32_t halves = 2 * result + 1;
        const uint64_t from_edge = halves * half_step + __umulhi(halves, finer);
        const int past_edge = (int)(uint32_t)from_edge; // the nearest edge between two pixels
        return {(int)((from_edge + 0x80000000U) >> 32) - 1,
                __saturatef(fmaf((float)past_edge, steepness, halfway))};
    }

    // A window, which is cut to the image unless the edges repeat.
    __device__ int begin(Kernel1d kernel, Centre at) const {
        const int first = at.pixel + __float2int_rd(at.fraction - reach) + 1;
        return kernel.like_opencv ? first : max(first, 0);
    }
    __device__ int end(Kernel1d kernel, Centre at) const {
        const int last = at.pixel - __float2int_rd(-at.fraction - reach);
        return kernel.like_opencv ? last : min(last, extent);
    }
    __device__ int inside(int pixel) const {
        return min(max(pixel, 0), extent - 1);
    }

    // Turns distances from a centre into weights. Their sum is yet to be divided out.
    template <int COUNT> __device__ void weigh(Kernel1d kernel, float (&values)[COUNT]) const {
        if (kernel.filter == PIX_FILTER_LANCZOS) {
            const float per_square = slope * slope * (1.0F / 9);
#pragma unroll
            for (float &value : values) {
                value = lanczos(__saturatef(value * value * per_square));
            }
        } else if (kernel.filter == PIX_FILTER_CUBIC) {
            const float a = kernel.like_opencv ? -0.75F : -0.5F;
#pragma unroll
            for (float &value : values) {
                const float outer = __saturatef(2 - fabsf(value) * slope);
                const float inner = __saturatef(1 - fabsf(value) * slope);
                value = (a - a * outer) * outer * outer +
                        inner * (inner * (2 * a + 3 - (a + 2) * inner) - a);
            }
        } else {
#pragma unroll
            for (float &value : values) {
                value = __saturatef(peak - fabsf(value) * slope);
            }
        }
    }

  private:
    // sinc(x) sinc(x / 3), of u = x^2 / 9. The polynomial is the second factor to 8e-8, and the
    // sine of the triple angle gives the first.
    __device__ static float lanczos(float u) {
        const float rest = 1 + u * (-0.644930571F +
                                    u * (0.166763314F + u * (-0.0237678229F + u * 0.00193846554F)));
        const float sinc = rest - u * rest;
        const float square = sinc * sinc;
        return square * (1 - 13.1594725F * u * square);
    }
};

} // namespace pix
