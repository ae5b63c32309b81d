// One axis of a resize: where each result lies in the input, and what the pixels around it weigh.
#pragma once

#include "../core/image.cuh"

#include <math.h>

namespace pix {

struct Filter1d {
    pix_filter name;
    bool like_opencv;

    // At so many pixels of the input to one of the result.
    __host__ __device__ float widening(float scale) const {
        return like_opencv || name == PIX_FILTER_NEAREST ? 1 : fmaxf(scale, 1);
    }

    // How far it reaches either way, in pixels of the input.
    __host__ __device__ float reach(float scale) const {
        const float lobes = name == PIX_FILTER_LANCZOS ? 3 : name == PIX_FILTER_CUBIC ? 2 : 1;
        return name == PIX_FILTER_AREA ? (widening(scale) + 1) / 2 : lobes * widening(scale);
    }
};

// A position in the input, counted from the centre of its first pixel.
struct Centre {
    int pixel;
    float fraction; // from 0 to 1
};

class Axis {
  public:
    __device__ Axis(Filter1d filter_, int extent_, double per_result)
        : filter(filter_), extent(extent_), scale(extent * per_result),
          reach(filter.reach((float)scale)), slope(1 / filter.widening((float)scale)) {}

    // A float would be too coarse for the positions of a wide image. Enlarging by `area` is
    // `linear` with a steeper change from one pixel to the next. For `nearest` that change is a
    // step, and a centre on the line between two pixels goes to the later one.
    __device__ Centre centre(int result) const {
        const double from_edge = (result + 0.5) * scale;
        const double edge = floor(from_edge + 0.5);
        const float past = (float)(from_edge - edge);
        const bool steep = filter.name == PIX_FILTER_AREA && scale < 1;
        return {(int)edge - 1, filter.name == PIX_FILTER_NEAREST ? (float)(past > -0x1p-26F)
                               : steep ? __saturatef(__fdividef(past, (float)scale) + 0.5F)
                                       : past + 0.5F};
    }

    // A window, cut to the image. It leaves out a pixel that only rounding would let in.
    __device__ int begin(Centre at) const {
        return inside(at.pixel + __float2int_rd(at.fraction - reach * INSIDE) + 1);
    }
    __device__ int end(Centre at) const {
        return inside(at.pixel - __float2int_rd(-at.fraction - reach * INSIDE) - 1) + 1;
    }

    // The sum of a window's is yet to be divided out. An edge that repeats weighs for those beyond.
    __device__ float weight(Centre at, int pixel) const {
        const float away = (float)(pixel - at.pixel) - at.fraction;
        float sum = weight_at(away);
        if (filter.like_opencv) {
            sum += pixel == 0 ? weight_at(away - 1) + weight_at(away - 2) : 0;
            sum += pixel == extent - 1 ? weight_at(away + 1) + weight_at(away + 2) : 0;
        }
        return sum;
    }

  private:
    static constexpr float INSIDE = 1 - 0x1p-21F;

    __device__ int inside(int pixel) const {
        return min(max(pixel, 0), extent - 1);
    }

    __device__ float weight_at(float away) const {
        const float x = fabsf(away) * slope;
        if (filter.name == PIX_FILTER_LANCZOS) {
            // sinc(x) sinc(x / 3). The polynomial is the second factor to 8e-8, and the sine of the
            // triple angle gives the first.
            const float u = __saturatef(x * x * (1.0F / 9));
            const float sinc =
                (1 - u) * (1 + u * (-0.644930571F + u * (0.166763314F + u * (-0.0237678229F +
                                                                             u * 0.00193846554F))));
            return sinc * sinc * (1 - 13.1594725F * u * sinc * sinc);
        }
        if (filter.name == PIX_FILTER_CUBIC) {
            const float a = filter.like_opencv ? -0.75F : -0.5F;
            const float outer = __saturatef(2 - x);
            const float inner = __saturatef(1 - x);
            return a * (1 - outer) * outer * outer +
                   inner * (inner * (2 * a + 3 - (a + 2) * inner) - a);
        }
        return __saturatef(filter.name == PIX_FILTER_AREA ? reach - fabsf(away) : 1 - x);
    }

    Filter1d filter;
    int extent;
    double scale;
    float reach, slope;
};

} // namespace pix
