// A resize of any type with multiply-adds. A lane has a column of the result, and a warp needs no
// other.
//
// It filters down first, a piece of the input's width at a time, into a line in shared memory. Each
// lane then filters across for its own pixel. The warps of a block have neighbouring rows, so L1
// serves most of what they read twice. Windows of a few pixels are simply gathered instead, for
// several rows at once.
#pragma once

#include "job.cuh"

namespace pix {

constexpr int PLAIN_WARPS = 8, GATHERED_ROWS = 4;
constexpr int LANE_SAMPLES = 9, LINE_SAMPLES = LANE_SAMPLES * WARP; // whole pixels of any channels

// One plane, at a lane's column.
template <typename T> class PlainFilter {
  public:
    using Pixel = float[MOST_CHANNELS];

    __device__ PlainFilter(const ResizeJob &job, int plane, int x)
        : image(job.plane(plane)), step(job.is_nv12       ? 1 + plane
                                        : job.planes == 1 ? job.channels
                                                          : 1),
          width(job.out.width), height(job.out.height) {
        const bool is_uv = job.is_nv12 && plane != 0;
        const uint8_t *set = job.set();
        columns = window_of(set, is_uv ? job.across[1] : job.across[0], x);
        across = (const float *)(set + (is_uv ? job.across[1].weights : job.across[0].weights)) + x;
        down = (const float *)(set + (is_uv ? job.down[1].weights : job.down[0].weights));
        windows = (const int2 *)(set + (is_uv ? job.down[1].windows : job.down[0].windows));
    }

    __device__ void gather(int top, Pixel (&sums)[GATHERED_ROWS]) const {
        int2 rows[GATHERED_ROWS];
        int most = 0;
#pragma unroll
        for (int r = 0; r < GATHERED_ROWS; r++) {
            rows[r] = __ldg(windows + min(top + r, height - 1));
            most = max(most, rows[r].y);
        }
#pragma unroll 1
        for (int j = 0; j < most; j++) {
            const T *from[GATHERED_ROWS];
            float of_rows[GATHERED_ROWS];
#pragma unroll
            for (int r = 0; r < GATHERED_ROWS; r++) { // A shorter window gets its last row again.
                const int tap = min(j, rows[r].y - 1);
                from[r] = (const T *)image.row(rows[r].x + tap) + columns.first * step;
                of_rows[r] =
                    j == tap ? __ldg(down + (size_t)tap * height + min(top + r, height - 1)) : 0;
            }
#pragma unroll 1
            for (int i = 0; i < columns.count; i++) {
                const float of_column = __ldg(across + (size_t)i * width);
#pragma unroll
                for (int r = 0; r < GATHERED_ROWS; r++) {
                    add(sums[r], of_rows[r] * of_column, from[r] + i * step,
                        j < rows[r].y ? step : 0);
                }
            }
        }
    }

    __device__ void filter(int y, float *line, Pixel &sums) const {
        const int begin = __shfl_sync(ALL_LANES, columns.first, 0);
        const int end = __shfl_sync(ALL_LANES, columns.first + columns.count, WARP - 1);
        const int piece = LINE_SAMPLES / step;
#pragma unroll 1
        for (int left = begin; left < end; left += piece) {
            __syncwarp();
            fill(line, y, left * step, min(piece, end - left) * step);
            __syncwarp();
            Pixel parts = {};
            const int taps = min(columns.count, left + piece - columns.first);
#pragma unroll 2
            for (int i = max(left - columns.first, 0); i < taps; i++) {
                add(parts, __ldg(across + (size_t)i * width),
                    line + (columns.first + i - left) * step, step);
            }
            add(sums, 1, parts, MOST_CHANNELS);
        }
    }

  private:
    template <typename From>
    __device__ static void add(Pixel &to, float weight, const From *pixel, int count) {
#pragma unroll
        for (int c = 0; c < MOST_CHANNELS; c++) {
            const From sample = c < count ? pixel[c] : From();
            to[c] = fmaf(weight, to_float(sample), to[c]);
        }
    }

    // Rows are summed in runs, so that the roundings of a long sum do not add up.
    __device__ void fill(float *line, int y, int first, int count) const {
        constexpr int RUN = 64;
        const int lane = (int)(threadIdx.x % WARP);
        const int2 rows = __ldg(windows + y);
#pragma unroll 1
        for (int done = 0; done < rows.y; done += RUN) {
            float parts[LANE_SAMPLES] = {};
#pragma unroll 2
            for (int j = done; j < min(done + RUN, rows.y); j++) {
                const float weight = __ldg(down + (size_t)j * height + y);
                const T *from = (const T *)image.row(rows.x + j) + first + lane;
#pragma unroll
                for (int i = 0; i < LANE_SAMPLES; i++) {
                    const T sample = i * WARP < count - lane ? __ldg(from + i * WARP) : T();
                    parts[i] = fmaf(weight, to_float(sample), parts[i]);
                }
            }
#pragma unroll
            for (int i = 0; i < LANE_SAMPLES; i++) {
                line[lane + i * WARP] = done > 0 ? line[lane + i * WARP] + parts[i] : parts[i];
            }
        }
    }

    Image image;
    int step, width, height;
    Span columns;
    const float *across, *down;
    const int2 *windows;
};

// For Blackwell, gathering takes more registers.
template <typename T, int ROWS>
static __global__ void __launch_bounds__(PLAIN_WARPS *WARP, ROWS > 1 && CODE >= 100 ? 2 : 3)
    resize_plainly(int first_block, const ResizeJob job) {
    __shared__ float lines[ROWS == 1 ? PLAIN_WARPS : 1][LINE_SAMPLES];
    const int warp = (int)(threadIdx.x / WARP);
    const int lane = (int)(threadIdx.x % WARP);
    const int left = (int)blockIdx.x * job.tile_pixels;
    const int pixels = min(job.tile_pixels, job.out.width - left);
    const int x = left + min(lane, pixels - 1);
    const int top = ((first_block + (int)blockIdx.y) * PLAIN_WARPS + warp) * ROWS;
    if (top >= job.out.height) {
        return;
    }
    // Last plane first, and each moves those after it up by a channel.
    float values[ROWS][MOST_CHANNELS] = {};
#pragma unroll 1
    for (int plane = job.planes - 1; plane >= 0; plane--) {
#pragma unroll
        for (auto &pixel : values) {
            pixel[3] = pixel[2];
            pixel[2] = pixel[1];
            pixel[1] = pixel[0];
            pixel[0] = 0;
        }
        const PlainFilter<T> own(job, plane, x);
        if constexpr (ROWS == 1) {
            own.filter(top, lines[warp], values[0]);
        } else {
            own.gather(top, values);
        }
    }
    constexpr float PER_LEVEL =
        std::is_integral_v<T> ? 1.0F / (float)((1ULL << 8 * sizeof(T)) - 1) : 1;
#pragma unroll
    for (auto &pixel : values) {
        const float given[] = {pixel[0] * PER_LEVEL, pixel[1] * PER_LEVEL, pixel[2] * PER_LEVEL,
                               pixel[3] * PER_LEVEL};
#pragma unroll
        for (int c = 0; c < MOST_CHANNELS; c++) {
            pixel[c] = sizeof(T) == 1 && c < 3 && job.is_nv12
                           ? job.colour(c, given[0], given[1], given[2])
                           : given[c];
        }
    }
    job.with_out_type([&](auto sample) {
        using Out = decltype(sample);
        const size_t apart = job.out_planar ? job.out.stride : sizeof(Out);
        uint8_t *to = job.result(0, top) + x * (job.out_planar ? 1 : job.channels) * sizeof(Out);
#pragma unroll
        for (int i = 0; i < ROWS * MOST_CHANNELS; i++) {
            const int row = i / MOST_CHANNELS;
            const int c = i % MOST_CHANNELS;
            if (c < job.channels && lane < pixels && top + row < job.out.height) {
                *(Out *)(to + c * apart + (ptrdiff_t)row * job.out.pitch) =
                    job.finish<Out>(c, values[row][c]);
            }
        }
    });
}

} // namespace pix
