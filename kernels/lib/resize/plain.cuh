// A resize of any type with multiply-adds. A warp makes 32 pixels of a row, and needs no other.
//
// It filters down first, a piece of the input's width at a time, into a line in shared memory. Each
// lane then filters across for its own pixel. The warps of a block have neighbouring rows, so L1
// serves most of what they read twice. Windows of a few pixels are simply gathered instead.
#pragma once

#include "job.cuh"

namespace pix {

constexpr int PLAIN_WARPS = 8;
constexpr int LANE_SAMPLES = 6, LINE_SAMPLES = LANE_SAMPLES * WARP; // whole pixels of any channels

// Of a lane's pixel in one plane.
template <typename T> struct PlainSums {
    const Source &source;
    const Kernel1d kernel;
    const Centre x, y;
    float sums[MOST_CHANNELS] = {};
    float across = 0, down = 0; // the totals of the weights

    // Weights that add up to about 1 cannot make a large sum infinite.
    __device__ float weight(const Axis &axis, Centre at, int pixel) const {
        float value[] = {(float)(pixel - at.pixel) - at.fraction};
        axis.weigh(kernel, value);
        return value[0] * __fdividef(axis.slope, axis.peak);
    }

    __device__ const T *row(int at) const {
        return (const T *)source.image.row(source.down.origin + source.down.axis.inside(at));
    }

    __device__ void gather() {
        const int begin = source.across.axis.begin(kernel, x);
        const int end = source.across.axis.end(kernel, x);
#pragma unroll 1
        for (int j = source.down.axis.begin(kernel, y); j < source.down.axis.end(kernel, y); j++) {
            const float of_row = weight(source.down.axis, y, j);
            down += of_row;
            across = 0;
#pragma unroll 1
            for (int i = begin; i < end; i++) {
                const float of_column = weight(source.across.axis, x, i);
                add(sums, of_row * of_column, row(j) + source.column(i));
                across += of_column;
            }
        }
    }

    __device__ void filter(float *line) {
        const int begin = source.across.axis.begin(kernel, x);
        const int end = source.across.axis.end(kernel, x);
        const int first = source.across.axis.inside(source.across.begin);
        const int last = source.across.axis.inside(source.across.end - 1);
        const int piece = LINE_SAMPLES / source.step;
#pragma unroll 1
        for (int left = first; left <= last; left += piece) {
            const int right = min(left + piece, last + 1);
            __syncwarp();
            fill(line, source.column(left), (right - left) * source.step);
            __syncwarp();
            float parts[MOST_CHANNELS] = {};
            float total = 0;
#pragma unroll 1
            for (int i = left == first ? begin : max(begin, left);
                 i < (right > last ? end : min(end, right)); i++) {
                const float of_column = weight(source.across.axis, x, i);
                add(parts, of_column, line + (source.across.axis.inside(i) - left) * source.step);
                total += of_column;
            }
#pragma unroll
            for (int c = 0; c < MOST_CHANNELS; c++) {
                sums[c] += parts[c];
            }
            across += total;
        }
    }

  private:
    template <typename From>
    __device__ void add(float (&to)[MOST_CHANNELS], float factor, const From *pixel) const {
#pragma unroll
        for (int c = 0; c < MOST_CHANNELS; c++) {
            to[c] = c < source.step ? fmaf(factor, to_float(pixel[c]), to[c]) : 0;
        }
    }

    // Each lane works out the weight of one row in 32. Summing such runs apart also keeps the
    // roundings of a long sum from adding up.
    __device__ void fill(float *line, int first, int count) {
        const int lane = (int)(threadIdx.x % WARP);
        const int end = source.down.axis.end(kernel, y);
        float columns[LANE_SAMPLES] = {};
        down = 0;
#pragma unroll 1
        for (int top = source.down.axis.begin(kernel, y); top < end; top += WARP) {
            const float own = weight(source.down.axis, y, top + lane);
            float parts[LANE_SAMPLES] = {};
            float total = 0;
#pragma unroll 2
            for (int j = 0; j < min(end - top, WARP); j++) {
                const float of_row = __shfl_sync(ALL_LANES, own, j);
                const T *from = row(top + j) + first + lane;
#pragma unroll
                for (int i = 0; i < LANE_SAMPLES; i++) {
                    const T sample = lane + i * WARP < count ? __ldg(from + i * WARP) : T();
                    parts[i] = fmaf(of_row, to_float(sample), parts[i]);
                }
                total += of_row;
            }
#pragma unroll
            for (int i = 0; i < LANE_SAMPLES; i++) {
                columns[i] += parts[i];
            }
            down += total;
        }
#pragma unroll
        for (int i = 0; i < LANE_SAMPLES; i++) {
            line[lane + i * WARP] = columns[i];
        }
    }
};

template <typename T, bool GATHERS>
static __global__ void __launch_bounds__(PLAIN_WARPS *WARP, 2)
    resize_plainly(int first_block, const ResizeJob job) {
    __shared__ Source sources[MOST_CHANNELS];
    __shared__ float lines[GATHERS ? 1 : PLAIN_WARPS][LINE_SAMPLES];
    const int warp = (int)(threadIdx.x / WARP);
    const int lane = (int)(threadIdx.x % WARP);
    const int left = (int)blockIdx.x * job.tile_pixels;
    const int pixels = min(job.tile_pixels, job.out.width - left);
    const int x = left + min(lane, pixels - 1);
    const int top = (first_block + (int)blockIdx.y) * job.tile_rows;
    job.find(sources, left, top);
#pragma unroll 1
    for (int y = top + warp; y < min(top + job.tile_rows, job.out.height); y += PLAIN_WARPS) {
        float values[MOST_CHANNELS] = {};
#pragma unroll 1
        for (int plane = 0; plane < job.planes; plane++) {
            const Source &source = sources[plane];
            PlainSums<T> own = {source, job.kernel, source.across.axis.centre(x),
                                source.down.axis.centre(y)};
            if constexpr (GATHERS) {
                own.gather();
            } else {
                own.filter(lines[warp]);
            }
            const float gain = __fdividef(job.per_level, own.across * own.down);
#pragma unroll
            for (int c = 0; c < MOST_CHANNELS; c++) {
                const float sum = plane == 0 ? own.sums[c] : c == plane ? own.sums[0] : own.sums[1];
                values[c] = c >= plane ? sum * gain : values[c];
            }
        }
        job.with_out_type([&](auto sample) {
            using Out = decltype(sample);
#pragma unroll
            for (int c = 0; c < MOST_CHANNELS; c++) {
                const bool converts = sizeof(T) == 1 && c < 3 && job.is_nv12;
                if (c < job.channels && lane < pixels) {
                    ((Out *)job.result(c, y))[job.out_planar ? x : x * job.channels + c] =
                        job.finish<Out>(c, converts ? job.colour(c, values[0], values[1], values[2])
                                                    : values[c]);
                }
            }
        });
    }
}

} // namespace pix
