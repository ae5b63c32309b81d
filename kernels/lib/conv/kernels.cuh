// Two convolutions from the same steps: one compiled for its radius, and one for any larger mask.
#pragma once

#include "patch.cuh"

namespace pix {

constexpr int MOST_WARPS = 8;

// Copies are fastest from a whole cache line to a whole line of shared memory. So a row's own
// floats start on a line, and its halo shares the gaps with those of the rows above and below.
//
// Unrolled, the loop over rows loses its tests and finds each weight at a fixed address; but for a
// larger mask it outgrows the instruction cache.
template <int CHANNELS, int RADIUS> struct Fixed {
    static constexpr int TAPS = 2 * RADIUS + 1;
    static constexpr int HALO = round_up(RADIUS * CHANNELS, VECTOR);
    static constexpr int PITCH = TILE_FLOATS + round_up(2 * HALO, LINE);
    static constexpr bool UNROLLED = RADIUS <= 4;
    static constexpr int ROWS = 2;
    static constexpr int BLOCKS = UNROLLED ? 4 : 2; // of the most warps, on a multiprocessor

    // As a parameter it lies in constant memory, and yet belongs to one launch.
    alignas(16) float weights[TAPS][round_up(TAPS, VECTOR)];
};

template <int CHANNELS, int RADIUS>
static __global__ void __launch_bounds__(MOST_WARPS *WARP, Fixed<CHANNELS, RADIUS>::BLOCKS)
    conv_fixed(int first_block, const ConvJob job, const Fixed<CHANNELS, RADIUS> mask) {
    using F = Fixed<CHANNELS, RADIUS>;
    const int left = (int)blockIdx.x * TILE_FLOATS;
    const int rows = (int)blockDim.y * F::ROWS;
    const int top = (first_block + (int)blockIdx.y) * rows;
    const Tile tile = {LINE, F::HALO, F::HALO, F::PITCH, left, top - RADIUS, rows + 2 * RADIUS};
    load_tile<CHANNELS>(tile, job);
    const float *mine = tile.row((int)threadIdx.y * F::ROWS) - F::HALO + threadIdx.x * LANE_FLOATS;
    Patch<F::ROWS> patch = {};
#pragma unroll(F::UNROLLED ? F::ROWS + 2 * RADIUS : 1)
    for (int row = 0; row < F::ROWS + 2 * RADIUS; row++) {
        add_row<CHANNELS, F::TAPS, F::HALO - RADIUS * CHANNELS>(
            patch, mine + row * F::PITCH, row, F::TAPS,
            [&](int j, int i) { return mask.weights[j][i]; });
    }
    store_patch(patch, job, left, top);
}

// A large mask is taken in pieces: `band_rows` of its rows for each tile loaded, and of those, 4
// taps at a time. Zeros before its first column make every piece start at an aligned float.
struct Wide {
    const float4 *weights; // rows of `taps`
    int radius, band_rows;

    // Patches of 2 rows are for cards whose shared memory holds only one block.
    static constexpr __host__ __device__ int blocks(int rows) {
        return rows / 2;
    }
    __host__ __device__ int leading_zeros() const {
        return round_up(radius, VECTOR) - radius;
    }
    __host__ __device__ int taps() const {
        return round_up(leading_zeros() + 2 * radius + 1, VECTOR);
    }
    __host__ __device__ int pitch(int channels) const {
        return TILE_FLOATS + taps() * channels;
    }
};

// Shared memory holds a band of the mask, and then the tile.
template <int CHANNELS, int ROWS>
static __global__ void __launch_bounds__(MOST_WARPS *WARP, Wide::blocks(ROWS))
    conv_wide(int first_block, const ConvJob job, const Wide mask) {
    const int left = (int)blockIdx.x * TILE_FLOATS;
    const int rows = (int)blockDim.y * ROWS;
    const int top = (first_block + (int)blockIdx.y) * rows;
    const int taps = mask.taps();
    const int before = round_up(mask.radius, VECTOR) * CHANNELS;
    Tile tile = {mask.band_rows * taps + before, before, taps * CHANNELS - before,
                 mask.pitch(CHANNELS), left};
    const float *mine = tile.row((int)threadIdx.y * ROWS) - before + threadIdx.x * LANE_FLOATS;
    Patch<ROWS> patch = {};
    for (int band = 0; band <= 2 * mask.radius; band += mask.band_rows) {
        const int band_rows = min(mask.band_rows, 2 * mask.radius + 1 - band);
        __syncthreads();
        for (int i = (int)(threadIdx.y * WARP + threadIdx.x); i < band_rows * taps / VECTOR;
             i += (int)blockDim.y * WARP) {
            copy_async(conv_tile + i, mask.weights + band * taps / VECTOR + i, VECTOR_BYTES);
        }
        tile.top = top - mask.radius + band;
        tile.rows = rows + band_rows - 1;
        load_tile<CHANNELS>(tile, job);
        for (int row = 0; row < ROWS + band_rows - 1; row++) {
#pragma unroll 1
            for (int piece = 0; piece < taps / VECTOR; piece++) {
                add_row<CHANNELS, VECTOR, 0>(
                    patch, mine + row * tile.pitch + piece * VECTOR * CHANNELS, row, band_rows,
                    [=](int j, int i) {
                        const float4 four = conv_tile[j * (taps / VECTOR) + piece];
                        return i == 0 ? four.x : i == 1 ? four.y : i == 2 ? four.z : four.w;
                    });
            }
        }
    }
    store_patch(patch, job, left, top);
}

} // namespace pix
