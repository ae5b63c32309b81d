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
    static constexpr int THREADS = MOST_WARPS * WARP, BLOCKS = UNROLLED ? 4 : 2; // at most

    // As a parameter it lies in constant memory, and yet belongs to one launch.
    alignas(16) float weights[TAPS][round_up(TAPS, VECTOR)];
};

template <int CHANNELS, int RADIUS>
PIX_DEVICE void convolve_tile(const ConvJob &job, const Fixed<CHANNELS, RADIUS> &mask,
                              unsigned image, int left, int top) {
    using F = Fixed<CHANNELS, RADIUS>;
    const int rows = (int)blockDim.y * F::ROWS;
    const Tile tile = {LINE, F::HALO, F::HALO, F::PITCH, left, top - RADIUS, rows + 2 * RADIUS};
    load_tile<CHANNELS>(tile, job, image);
    const float *mine = tile.row((int)threadIdx.y * F::ROWS) - F::HALO + threadIdx.x * LANE_FLOATS;
    Patch<F::ROWS> patch = {};
#pragma unroll(F::UNROLLED ? F::ROWS + 2 * RADIUS : 1)
    for (int row = 0; row < F::ROWS + 2 * RADIUS; row++) {
        add_row<CHANNELS, F::TAPS, F::HALO - RADIUS * CHANNELS>(
            patch, mine + row * F::PITCH, row, F::TAPS,
            [&](int y, int i) { return mask.weights[row - y][i]; });
    }
    store_patch(patch, job, image, left, top);
}

// A large mask is taken in pieces: `band_rows` of its rows for each tile loaded, and of those, 4
// taps at a time. Zeros before its first column make every piece start at an aligned float.
template <int CHANNELS, int ROWS_> struct Wide {
    // Patches of 2 rows are for cards whose shared memory holds only one block.
    static constexpr int ROWS = ROWS_, THREADS = 16 / ROWS * WARP, BLOCKS = ROWS == 4 ? 3 : 1;

    const float4 *weights; // rows of `taps`
    int radius, band_rows;

    __host__ __device__ int leading_zeros() const {
        return round_up(radius, VECTOR) - radius;
    }
    __host__ __device__ int taps() const {
        return round_up(leading_zeros() + 2 * radius + 1, VECTOR);
    }
    __host__ __device__ int pitch() const {
        return TILE_FLOATS + taps() * CHANNELS;
    }
};

// Shared memory holds a band of the mask, and then the tile.
template <int CHANNELS, int ROWS>
PIX_DEVICE void convolve_tile(const ConvJob &job, const Wide<CHANNELS, ROWS> &mask, unsigned image,
                              int left, int top) {
    // On a flat image every rounding of a sum can go the same way. So a sum takes no more terms
    // than this before it joins the total, which keeps the error below 10^-5.
    constexpr int MOST_TERMS = 192;
    const int rows = (int)blockDim.y * ROWS;
    const int taps = mask.taps();
    const int before = round_up(mask.radius, VECTOR) * CHANNELS;
    Tile tile = {mask.band_rows * taps + before, before, taps * CHANNELS - before, mask.pitch(),
                 left};
    const float *mine = tile.row((int)threadIdx.y * ROWS) - before + threadIdx.x * LANE_FLOATS;
    const int side = 2 * mask.radius + 1;
    const int last_piece = taps / VECTOR - 1;
    Patch<ROWS> total = {};
    Patch<ROWS> patch = {};
    int terms = 0;
    for (int band = 0; band <= 2 * mask.radius; band += mask.band_rows) {
        const int band_rows = min(mask.band_rows, 2 * mask.radius + 1 - band);
        __syncthreads();
        for (int i = (int)(threadIdx.y * WARP + threadIdx.x); i < band_rows * taps / VECTOR;
             i += (int)blockDim.y * WARP) {
            copy_async(conv_tile + i, mask.weights + band * taps / VECTOR + i, VECTOR_BYTES);
        }
        tile.top = top - mask.radius + band;
        tile.rows = rows + band_rows - 1;
        load_tile<CHANNELS>(tile, job, image);
        for (int row = 0; row < ROWS + band_rows - 1; row++) {
            const auto add_piece = [&](int piece, int first, int end) {
                // All weights are loaded ahead of the branches on the patch's rows.
                Words<ROWS * VECTOR> weights;
#pragma unroll
                for (int y = 0; y < ROWS; y++) {
                    const int j = min(max(row - y, 0), band_rows - 1);
                    weights.set(y, ((const uint4 *)conv_tile)[j * (taps / VECTOR) + piece]);
                }
                add_row<CHANNELS, VECTOR, 0>(
                    patch, mine + row * tile.pitch + piece * VECTOR * CHANNELS, row, band_rows,
                    [&](int y, int i) { return __uint_as_float(weights.words[y * VECTOR + i]); },
                    first, end);
            };
#pragma unroll
            for (int zeros = 1; zeros < VECTOR; zeros++) {
                if (zeros == mask.leading_zeros()) {
                    add_piece(0, zeros, VECTOR);
                }
            }
#pragma unroll 1
            for (int piece = mask.leading_zeros() > 0 ? 1 : 0; piece < last_piece; piece++) {
                add_piece(piece, 0, VECTOR);
            }
#pragma unroll
            for (int end = 1; end <= VECTOR; end++) {
                if (end == 1 + mask.radius % VECTOR) {
                    add_piece(last_piece, 0, end);
                }
            }
            terms += side;
            if (terms + side > MOST_TERMS) {
                total.take(patch);
                terms = 0;
            }
        }
    }
    total.take(patch);
    store_patch(total, job, image, left, top);
}

template <typename Mask>
static __global__ void __launch_bounds__(Mask::THREADS, Mask::BLOCKS)
    conv_in_fp32(int first_block, const ConvJob job, const Mask mask) {
    convolve_tile(job, mask, blockIdx.z, (int)blockIdx.x * TILE_FLOATS,
                  (first_block + (int)blockIdx.y) * (int)blockDim.y * Mask::ROWS);
}

// The loop over leftovers takes more registers, so fewer blocks share a multiprocessor.
template <typename Mask> constexpr int LEFTOVER_BLOCKS = Mask::BLOCKS < 2 ? Mask::BLOCKS : 2;

// Mostly there are none, so the grid is one wave of blocks, and a warp looks at 32 tiles at once.
template <typename Mask>
static __global__ void __launch_bounds__(Mask::THREADS, LEFTOVER_BLOCKS<Mask>)
    conv_leftovers(const ConvJob job, const Mask mask, const Leftovers leftovers,
                   const dim3 tiles) {
    const auto at_tile = [&](unsigned tile, auto call) {
        const unsigned row = tile / tiles.x;
        return call(row / tiles.y, (int)(tile % tiles.x) * TILE_FLOATS,
                    (int)(row % tiles.y * blockDim.y) * Mask::ROWS);
    };
    const unsigned count = tiles.x * tiles.y * tiles.z;
#pragma unroll 1
    for (unsigned first = blockIdx.x; first < count; first += WARP * gridDim.x) {
        const unsigned mine = first + threadIdx.x * gridDim.x;
        const auto is_left = [&](unsigned image, int left, int top) {
            return leftovers.hold(image, left, TILE_FLOATS, top);
        };
#pragma unroll 1
        for (unsigned lanes = __ballot_sync(ALL_LANES, mine < count && at_tile(mine, is_left));
             lanes != 0; lanes &= lanes - 1) {
            at_tile(first + (__ffs((int)lanes) - 1) * gridDim.x,
                    [&](unsigned image, int left, int top) {
                        convolve_tile(job, mask, image, left, top);
                    });
            __syncthreads();
        }
    }
}

} // namespace pix
