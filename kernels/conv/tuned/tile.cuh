// The steps that both tuned convolutions are made of. The image is treated as one channel whose
// taps lie 3 floats apart. A lane computes a patch of 4 pixels by ROWS rows, and a block's warps
// lie one below the other.
#pragma once

#include "kernels/common/bytes.cuh"
#include "kernels/common/ptx.cuh"
#include "ref/conv.h"

constexpr int VECTOR = 4; // floats
// Lanes 48 bytes apart read vectors from shared memory without bank conflicts.
constexpr int LANE_FLOATS = VECTOR * PB_CONV_CHANNELS;
constexpr int TILE_FLOATS = PB_WARP * LANE_FLOATS;

template <int ROWS> struct Patch {
    float sums[ROWS][LANE_FLOATS];
};

// A tile's row in shared memory: TILE_FLOATS, and whole vectors of halo on either side.
struct TileRow {
    int before, after, pitch;
};

// Fills `rows` rows from row `top` of the image, with zeros outside it. `tile` and `left` are where
// the block's own floats start. They are copied apart from the halo, in whole cache lines.
static __device__ __forceinline__ void load_tile(float *tile, TileRow shape, int rows, pb_image in,
                                                 int left, int top) {
    const int row_floats = in.width * PB_CONV_CHANNELS;
    const int first = (int)threadIdx.x * VECTOR;
    const auto copy_rows = [&](auto bytes_at) {
#pragma unroll 2
        for (int row = (int)threadIdx.y; row < rows; row += (int)blockDim.y) {
            const float *from = pb_row_f32(in, top + row) + left;
            const auto copy = [&](int x) {
                pb_copy_async(tile + row * shape.pitch + x, from + x,
                              bytes_at(left + x, top + row));
            };
#pragma unroll
            for (int x = 0; x < TILE_FLOATS; x += PB_WARP * VECTOR) {
                copy(first + x);
            }
            for (int done = 0; done < shape.before + shape.after; done += PB_WARP * VECTOR) {
                const int x = done + first - shape.before;
                if (x < shape.after) {
                    copy(x < 0 ? x : x + TILE_FLOATS);
                }
            }
        }
    };
    if (left >= shape.before && left + TILE_FLOATS + shape.after <= row_floats && top >= 0 &&
        top + rows <= in.height) {
        copy_rows([](int, int) { return 16; });
    } else {
        copy_rows([&](int x, int y) {
            return y >= 0 && y < in.height ? pb_bytes_inside(4 * x, 4 * row_floats) : 0;
        });
    }
    pb_commit_copies();
    pb_await_copies<0>();
    __syncthreads();
}

// Applies one row of the tile to every row of the patch that it lies under. The lane's first tap is
// SKEW floats after `samples`, which is aligned. weights(j, i) is tap i of mask row j.
template <int TAPS, int SKEW, int ROWS, typename Weights>
static __device__ __forceinline__ void add_row(Patch<ROWS> &patch, const float *samples, int row,
                                               int mask_rows, Weights weights) {
    constexpr int VECTORS = pb_ceil_div(SKEW + LANE_FLOATS + (TAPS - 1) * PB_CONV_CHANNELS, VECTOR);
    float window[VECTORS * VECTOR];
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
        const float4 four = ((const float4 *)samples)[v];
        window[v * VECTOR] = four.x;
        window[v * VECTOR + 1] = four.y;
        window[v * VECTOR + 2] = four.z;
        window[v * VECTOR + 3] = four.w;
    }
#pragma unroll
    for (int y = 0; y < ROWS; y++) {
        if (row - y >= 0 && row - y < mask_rows) {
#pragma unroll
            for (int tap = 0; tap < TAPS; tap++) {
                const float weight = weights(row - y, tap);
#pragma unroll
                for (int x = 0; x < LANE_FLOATS; x++) {
                    patch.sums[y][x] =
                        fmaf(window[SKEW + x + tap * PB_CONV_CHANNELS], weight, patch.sums[y][x]);
                }
            }
        }
    }
}

// Clamps the patches and passes them through the tile, so that each store of a warp is contiguous.
template <int ROWS>
static __device__ __forceinline__ void store_patch(const Patch<ROWS> &patch, float *tile,
                                                   pb_image out, int left, int top) {
    __syncthreads();
    const int lane = (int)threadIdx.x;
    float *rows = tile + threadIdx.y * ROWS * TILE_FLOATS;
#pragma unroll
    for (int y = 0; y < ROWS; y++) {
#pragma unroll
        for (int x = 0; x < LANE_FLOATS; x += VECTOR) {
            const float *sums = patch.sums[y] + x;
            *(float4 *)(rows + y * TILE_FLOATS + lane * LANE_FLOATS +
                        x) = {__saturatef(sums[0]), __saturatef(sums[1]), __saturatef(sums[2]),
                              __saturatef(sums[3])};
        }
    }
    __syncwarp();
    const int first = top + (int)threadIdx.y * ROWS;
    const int floats = out.width * PB_CONV_CHANNELS - left;
    if (floats >= TILE_FLOATS && first + ROWS <= out.height) {
#pragma unroll
        for (int y = 0; y < ROWS; y++) {
#pragma unroll
            for (int v = 0; v < TILE_FLOATS / VECTOR; v += PB_WARP) {
                ((float4 *)(pb_row_f32(out, first + y) + left))[v + lane] =
                    ((const float4 *)(rows + y * TILE_FLOATS))[v + lane];
            }
        }
        return;
    }
    for (int y = 0; y < min(ROWS, out.height - first); y++) {
        for (int x = lane; x < min(floats, TILE_FLOATS); x += PB_WARP) {
            pb_row_f32(out, first + y)[left + x] = rows[y * TILE_FLOATS + x];
        }
    }
}
