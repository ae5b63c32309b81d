// What both kernels of a resize share: the planes that a block reads, and the last step of a
// result.
#pragma once

#include "../arguments.h"
#include "../core/samples.cuh"
#include "axis.cuh"

namespace pix {

constexpr int MOST_CHANNELS = 4;

// One axis of what a block reads from a plane.
struct Side {
    Axis axis;
    int origin;     // the box's first pixel
    int begin, end; // of the block's windows, from there
};

// What a block reads from one plane.
struct Source {
    Image image;
    int step; // samples from one pixel to the next
    Side across, down;

    __device__ int column(int x) const {
        return (across.origin + across.axis.inside(x)) * step;
    }
};

struct ResizeJob {
    Image in, uv, out;
    const int *boxes;
    int images; // of the input
    Kernel1d kernel;
    double per_column, per_row; // 1 / the result's size
    // A block makes 1, 3 or 4 channels, from so many planes. Other counts are groups of one.
    int channels, planes, groups;
    bool is_nv12, out_planar;
    pix_type out_type;
    float per_level;                                   // 1 / the input's full scale
    float colours[3][4];                               // RGB from Y, U, V and 1
    float gains[MOST_CHANNELS], biases[MOST_CHANNELS]; // of a result in floats
    int tile_pixels, tile_rows;

    // The first threads of a block write `sources`, a side each, and all wait for them. A box is
    // cut to the image, and to no less than a pixel.
    __device__ void find(Source *sources, int left, int top) const {
        const int plane = (int)threadIdx.x / 2;
        const bool down = threadIdx.x % 2 != 0;
        if (plane < planes) {
            const int nth = (int)blockIdx.z / groups;
            const auto field = [&](int i, int usual) {
                return boxes != nullptr ? boxes[nth * PIX_BOX_FIELDS + i] : usual;
            };
            const int extent = down ? in.height : in.width;
            const int start = field(down ? 2 : 1, 0);
            const long long length = field(down ? 4 : 3, extent);
            const int image = min(max(field(0, nth), 0), images - 1);
            const int first = min(max(start, 0), extent - 1);
            const int last = (int)min(max(start + length - 1, (long long)first), extent - 1LL);
            const int halved = is_nv12 ? plane : 0;
            const Axis axis = Axis::of(kernel, (last >> halved) - (first >> halved) + 1,
                                       down ? per_row : per_column);
            const int end =
                down ? min(top + tile_rows, out.height) : min(left + tile_pixels, out.width);
            Source &source = sources[plane];
            Side &side = down ? source.down : source.across;
            side = {axis, first >> halved, axis.begin(kernel, axis.centre(down ? top : left)),
                    axis.end(kernel, axis.centre(end - 1))};
            if (down) {
                const int group = (int)blockIdx.z - nth * groups;
                source.image =
                    halved != 0 ? uv[image]
                                : in[is_nv12 ? image : (image * groups + group) * planes + plane];
                source.step = is_nv12 ? 1 + plane : planes == 1 ? channels : 1;
            }
        }
        __syncthreads();
    }

    __device__ uint8_t *result(int channel, int row) const {
        return out[out_planar ? blockIdx.z * channels + channel : blockIdx.z].row(row);
    }

    // From here on, full scale is 1.
    __device__ float colour(int channel, float y, float u, float v) const {
        const float *weights = colours[channel];
        return __saturatef(
            fmaf(y, weights[0], fmaf(u, weights[1], fmaf(v, weights[2], weights[3]))));
    }

    template <typename T> __device__ T finish(int channel, float value) const {
        if constexpr (std::is_integral_v<T>) {
            return (T)__float_as_uint(fmaf(__saturatef(value), (T)~0U, WHOLE_NUMBERS));
        } else {
            return (T)fmaf(value, gains[channel], biases[channel]);
        }
    }

    // Calls `use` with a sample of the result's type.
    template <typename Use> __device__ void with_out_type(Use use) const {
        out_type == PIX_U8     ? use(uint8_t())
        : out_type == PIX_F16  ? use(__half())
        : out_type == PIX_F32  ? use(float())
        : out_type == PIX_BF16 ? use(__nv_bfloat16())
                               : use(uint16_t());
    }
};

} // namespace pix
