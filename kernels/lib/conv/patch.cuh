// A lane's share of a convolution. The image is treated as one channel whose taps lie a
// pixel apart. A lane computes a patch of 12 floats by ROWS rows, and a block's warps lie one below
// the other.
#pragma once

#include "leftovers.cuh"
#include "load.cuh"

namespace pix {

template <int ROWS> struct Patch {
    float sums[ROWS][LANE_FLOATS];

    __device__ void take(Patch &part) {
#pragma unroll
        for (int i = 0; i < ROWS * LANE_FLOATS; i++) {
            sums[i / LANE_FLOATS][i % LANE_FLOATS] += part.sums[i / LANE_FLOATS][i % LANE_FLOATS];
        }
        part = {};
    }
};

// Applies one row of the tile to every row of the patch that it lies under. The lane's first tap is
// OFFSET floats after `samples`, which is aligned. weights(y, i) is tap i for patch row y. Only
// the taps from `first` until `end` count, since padding times a NaN would spread it.
template <int CHANNELS, int TAPS, int OFFSET, int ROWS, typename Weights>
PIX_DEVICE void add_row(Patch<ROWS> &patch, const float *samples, int row, int mask_rows,
                        Weights weights, int first = 0, int end = TAPS) {
    constexpr int VECTORS = ceil_div(OFFSET + LANE_FLOATS + (TAPS - 1) * CHANNELS, VECTOR);
    Words<VECTORS * VECTOR> window;
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
        window.set(v, ((const uint4 *)samples)[v]);
    }
#pragma unroll
    for (int y = 0; y < ROWS; y++) {
        if (row - y >= 0 && row - y < mask_rows) {
#pragma unroll
            for (int tap = 0; tap < TAPS; tap++) {
                if (tap < first || tap >= end) {
                    continue;
                }
                const float weight = weights(y, tap);
#pragma unroll
                for (int x = 0; x < LANE_FLOATS; x++) {
                    patch.sums[y][x] =
                        fmaf(__uint_as_float(window.words[OFFSET + x + tap * CHANNELS]), weight,
                             patch.sums[y][x]);
                }
            }
        }
    }
}

// Stores rows of a warp's results from shared memory, each store within one cache line.
static __device__ __noinline__ void store_any_rows(Image out, int staged, int left, int top,
                                                   int rows) {
    const int floats = min(out.row_bytes / (int)sizeof(float) - left, TILE_FLOATS);
#pragma unroll 1
    for (int y = top; y < min(top + rows, out.height); y++, staged += TILE_FLOATS) {
        float *to = (float *)out.row(y) + left;
        const int first = (int)threadIdx.x - (int)((uintptr_t)to / sizeof(float) % LINE);
#pragma unroll
        for (int x = 0; x <= TILE_FLOATS; x += WARP) {
            if ((unsigned)(first + x) < (unsigned)floats) {
                to[first + x] = ((const float *)conv_tile)[staged + first + x];
            }
        }
    }
}

// Passes the patches through the tile, so that each store of a warp is contiguous.
template <int ROWS>
PIX_DEVICE void store_patch(const Patch<ROWS> &patch, const ConvJob &job, unsigned image, int left,
                            int top) {
    __syncthreads();
    const int staged = (int)threadIdx.y * ROWS * TILE_FLOATS;
    float4 *rows = conv_tile + staged / VECTOR;
    const auto stage = [&](auto finish) {
#pragma unroll
        for (int i = 0; i < ROWS * LANE_FLOATS; i += VECTOR) {
            const float *sums = patch.sums[i / LANE_FLOATS] + i % LANE_FLOATS;
            rows[(i / LANE_FLOATS * TILE_FLOATS + i % LANE_FLOATS) / VECTOR +
                 threadIdx.x * (LANE_FLOATS / VECTOR)] = {finish(sums[0]), finish(sums[1]),
                                                          finish(sums[2]), finish(sums[3])};
        }
    };
    if (job.clamps) {
        stage([](float sum) { return clamp_to_unit(sum); });
    } else {
        stage([](float sum) { return sum; });
    }
    __syncwarp();
    const Image out = job.out[image];
    const int first = top + (int)threadIdx.y * ROWS;
    if (!job.aligned || (left + TILE_FLOATS) * (int)sizeof(float) > out.row_bytes ||
        first + ROWS > out.height) {
        store_any_rows(out, staged, left, first, ROWS);
        return;
    }
#pragma unroll
    for (int y = 0; y < ROWS; y++) {
#pragma unroll
        for (int v = 0; v < TILE_FLOATS / VECTOR; v += WARP) {
            ((float4 *)((float *)out.row(first + y) + left))[v + threadIdx.x] =
                rows[y * TILE_FLOATS / VECTOR + v + threadIdx.x];
        }
    }
}

} // namespace pix
