// What the kernels of a resize share: the tables, the planes, and the last step of a result.
#pragma once

#include "../arguments.h"
#include "../core/samples.cuh"
#include "axis.cuh"

namespace pix {

constexpr int MOST_CHANNELS = 4;
constexpr int CHUNK = 16; // an mma's k

struct Span {
    int first, count;
};

// The windows and weights of one axis. Results share a window in groups. A group of one has floats,
// tap by tap for all results. For the tensor cores, a group has an mma's operand b for each chunk
// of its window and each run of 8 results.
struct Table {
    size_t windows, weights; // where they lie in a set of tables
    int results, group, groups;
    int runs;         // 0: floats
    int chunks;       // at most, in a window
    bool interleaves; // its runs, in pairs, so that a lane of the product has 4 results in a row
    float gain;       // what the weights sum to
    double per_result;
};

struct ResizeJob {
    Image in, uv, out;
    const int *boxes;
    uint8_t *tables; // a set for each box, or one for all
    size_t set_bytes;
    Table across[2], down[2]; // the second is for UV
    Filter1d filter;
    int images; // of the input
    // A block makes 1, 3 or 4 channels, from so many planes. Other counts are groups of one.
    int channels, planes, groups;
    bool is_nv12, out_planar;
    pix_type out_type;
    float colours[3][4];                               // RGB from Y, U, V and 1
    float gains[MOST_CHANNELS], biases[MOST_CHANNELS]; // of a result in floats
    int tile_pixels, tile_rows;

    // Of the result.
    __device__ int nth_image() const {
        return groups == 1 ? (int)blockIdx.z : (int)blockIdx.z / groups;
    }

    __device__ const uint8_t *set() const {
        return boxes != nullptr ? tables + nth_image() * set_bytes : tables;
    }

    // A box is cut to the image, and to no less than a pixel.
    __device__ Span side_of_box(int nth, bool is_down, int halved = 0) const {
        const int extent = is_down ? in.height : in.width;
        const int *fields = boxes + nth * PIX_BOX_FIELDS + (is_down ? 2 : 1);
        const int start = boxes != nullptr ? fields[0] : 0;
        const long long length = boxes != nullptr ? fields[2] : extent;
        const int first = min(max(start, 0), extent - 1);
        const int last = (int)min(max(start + length - 1, (long long)first), extent - 1LL);
        return {first >> halved, (last >> halved) - (first >> halved) + 1};
    }

    __device__ Image plane(int nth) const {
        int image = (int)blockIdx.z;
        if (boxes != nullptr) {
            image += (min(max(boxes[nth_image() * PIX_BOX_FIELDS], 0), images - 1) - nth_image()) *
                     groups;
        }
        return !is_nv12 ? in[image * planes + nth] : nth == 0 ? in[image] : uv[image];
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

PIX_DEVICE uint8_t *in_shared(int address) {
    return (uint8_t *)__cvta_shared_to_generic((unsigned)address);
}

PIX_DEVICE Span window_of(const uint8_t *set, const Table &table, int group) {
    const int2 window = __ldg((const int2 *)(set + table.windows) + group);
    return {window.x, window.y};
}

} // namespace pix
