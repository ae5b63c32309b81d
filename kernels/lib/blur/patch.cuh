// The default blur with a small window, on aligned grey rows. Here much of the time goes to
// starting and draining the card, so the kernel is shaped like a copy: many short blocks, each with
// its whole tile in flight at once.
//
// A lane blurs a patch of 16 pixels by 8 rows. Its column sums run down the patch two to a
// register; the lanes on either side lend theirs by shuffle; and the window slides along the row by
// dot products, which also unpack the sums.
#pragma once

#include "../core/division.h"
#include "../core/image.cuh"
#include "../core/ptx.cuh"

namespace pix {

constexpr int PATCH_WORDS = 4;
constexpr int PATCH_PIXELS = 4 * PATCH_WORDS;
constexpr int PATCH_ROWS = 8;
constexpr int PATCH_WARPS = 4; // one below the other
constexpr int PATCHES_WIDTH = WARP * PATCH_PIXELS;
constexpr int PATCHES_HEIGHT = PATCH_WARPS * PATCH_ROWS;
// Copies are fastest to whole lines of shared memory. The halos of two rows share the gap.
constexpr int PATCH_GAP = 128;
constexpr int PATCH_PITCH = PATCHES_WIDTH + PATCH_GAP;
constexpr int PATCH_BLOCKS = 7; // on a multiprocessor

constexpr __host__ __device__ int patch_tile_bytes(int radius) {
    return PATCH_GAP + (PATCHES_HEIGHT + 2 * radius) * PATCH_PITCH;
}

// A lane's part of a row, and then the word just beyond the nearer end of its warp's part.
struct PatchRow {
    uint32_t words[PATCH_WORDS + 1];
};

PIX_DEVICE PatchRow read_row(const uint8_t *row) {
    const uint4 own = ((const uint4 *)row)[threadIdx.x];
    const int beyond = threadIdx.x < WARP / 2 ? -4 : PATCHES_WIDTH;
    return {{own.x, own.y, own.z, own.w, *(const uint32_t *)(row + beyond)}};
}

// Starts to fill ROWS rows from row `top` of the image, with zeros outside it.
template <int ROWS> PIX_DEVICE void fetch_tile(uint8_t *tile, Image in, int left, int top) {
    const auto copy = [&](int row, int column) {
        const bool inside = (unsigned)(top + row) < (unsigned)in.height;
        copy_before(in.end(), tile + row * PATCH_PITCH + column, in.row(top + row) + left + column,
                    inside ? bytes_inside(left + column, in.width) : 0);
    };
    const int x = (int)threadIdx.x * PATCH_PIXELS;
    if (top >= 0 && top + ROWS <= in.height && left + PATCHES_WIDTH <= in.width) {
        const uint8_t *from = in.row(top + (int)threadIdx.y) + left + x;
#pragma unroll
        for (int row = 0; row < ROWS; row += PATCH_WARPS, from += PATCH_WARPS * in.pitch) {
            if (row + PATCH_WARPS <= ROWS || row + (int)threadIdx.y < ROWS) {
                copy_async(tile + (row + threadIdx.y) * PATCH_PITCH + x, from, PATCH_PIXELS);
            }
        }
    } else {
#pragma unroll 2
        for (int row = (int)threadIdx.y; row < ROWS; row += PATCH_WARPS) {
            copy(row, x);
        }
    }
#pragma unroll 1
    for (int i = (int)(threadIdx.y * WARP + threadIdx.x); i < 2 * ROWS; i += PATCH_WARPS * WARP) {
        copy(i >> 1, (i & 1) != 0 ? PATCHES_WIDTH : -PATCH_PIXELS);
    }
    cp_async_commit_group();
}

// Adding whole words is cheaper than unpacking them. What the odd bytes spill into the even ones
// that way is known from their own sums, and is taken out when a pair is needed.
struct PatchColumns {
    uint32_t whole[PATCH_WORDS + 1] = {}, odd[PATCH_WORDS + 1] = {};

    __device__ void move(const PatchRow &entering, const PatchRow &leaving) {
#pragma unroll
        for (int w = 0; w <= PATCH_WORDS; w++) {
            whole[w] += entering.words[w] - leaving.words[w];
            odd[w] += __byte_perm(entering.words[w], 0, 0x4341) -
                      __byte_perm(leaving.words[w], 0, 0x4341);
        }
    }

    // Columns `parity` and `parity` + 2 of word w, from -1 to PATCH_WORDS. For the whole warp.
    __device__ uint32_t pair(int w, int parity) const {
        const auto mine = [&](int i) { return parity != 0 ? odd[i] : whole[i] - odd[i] * 256; };
        if (w < 0) {
            const uint32_t left = __shfl_up_sync(ALL_LANES, mine(PATCH_WORDS - 1), 1);
            return threadIdx.x == 0 ? mine(PATCH_WORDS) : left;
        }
        if (w == PATCH_WORDS) {
            const uint32_t right = __shfl_down_sync(ALL_LANES, mine(0), 1);
            return threadIdx.x == WARP - 1 ? mine(PATCH_WORDS) : right;
        }
        return mine(w);
    }
};

// One row of a patch. mean(sum, i) divides the sum of the window at the lane's pixel i.
template <int RADIUS, typename Mean>
PIX_DEVICE uint4 slide(const PatchColumns &columns, Mean mean) {
    constexpr int PAIRS = 2 * (PATCH_WORDS + 2);
    const auto first_column = [](int p) { return p / 2 * 4 + p % 2 - 4; };
    const auto in_first_window = [](int column) {
        return column >= -RADIUS && column <= RADIUS ? 1 : 0;
    };
    uint32_t pairs[PAIRS] = {};
    uint32_t sum = 0;
#pragma unroll
    for (int p = 0; p < PAIRS; p++) {
        const int column = first_column(p);
        if (column + 2 >= -RADIUS && column < PATCH_PIXELS + RADIUS) {
            pairs[p] = columns.pair(p / 2 - 1, p % 2);
        }
        if (in_first_window(column) + in_first_window(column + 2) > 0) {
            sum =
                add_half_words(sum, pairs[p], in_first_window(column), in_first_window(column + 2));
        }
    }
    const auto add = [&](int column, int weight) {
        const int at = column + 4;
        sum = add_half_words(sum, pairs[at / 4 * 2 + at % 2], at % 4 < 2 ? weight : 0,
                             at % 4 < 2 ? 0 : weight);
    };
    uint32_t means[PATCH_PIXELS] = {mean(sum, 0)};
#pragma unroll
    for (int i = 1; i < PATCH_PIXELS; i++) {
        add(i + RADIUS, 1);
        add(i - RADIUS - 1, -1);
        means[i] = mean(sum, i);
    }
    const auto word = [&](int i) {
        return pack_bytes(means[i], means[i + 1], means[i + 2], means[i + 3]);
    };
    return {word(0), word(4), word(8), word(12)};
}

// A little too large, as pix_scale_down needs it, also from a division that is 2 ulp off.
constexpr float OVER_ONE = 1 + 0x1p-20F;

// One over the pixels of each of a lane's windows, at full height.
template <int RADIUS>
PIX_DEVICE void patch_reciprocals(float (&reciprocals)[PATCH_PIXELS], int x, int width) {
    constexpr int SIDE = 2 * RADIUS + 1;
#pragma unroll
    for (float &reciprocal : reciprocals) {
        reciprocal = OVER_ONE / (SIDE * SIDE);
    }
    if (x < RADIUS || x + PATCH_PIXELS + RADIUS > width) {
#pragma unroll
        for (int i = 0; i < PATCH_PIXELS; i++) {
            const int columns = count_inside(x + i, RADIUS, width);
            reciprocals[i] = __fdividef(OVER_ONE, (float)(SIDE * columns));
        }
    }
}

// `mine` is the first row of the warp's first window.
template <int RADIUS>
PIX_DEVICE void blur_patch(const uint8_t *mine, Image out, int x, int top,
                           const float (&reciprocals)[PATCH_PIXELS]) {
    constexpr int SIDE = 2 * RADIUS + 1;
    PatchColumns columns;
#pragma unroll
    for (int i = 0; i < SIDE - 1; i++) {
        columns.move(read_row(mine + i * PATCH_PITCH), {});
    }
    uint8_t *to = out.row(top) + x;
    PatchRow leaving = {};
    const auto blur_row = [&](int i, int bytes, auto mean) {
        columns.move(read_row(mine + (i + SIDE - 1) * PATCH_PITCH), leaving);
        leaving = read_row(mine + i * PATCH_PITCH);
        store_first(to, slide<RADIUS>(columns, mean), bytes);
        to += out.pitch;
    };
    if (top >= RADIUS && top + PATCH_ROWS + RADIUS <= out.height &&
        ((int)blockIdx.x + 1) * PATCHES_WIDTH <= out.width) {
#pragma unroll 2
        for (int i = 0; i < PATCH_ROWS; i++) {
            blur_row(i, PATCH_PIXELS,
                     [&](uint32_t sum, int k) { return pix_scale_down(sum, reciprocals[k], 0); });
        }
        return;
    }
    // A window that is cut short has its sum scaled up to the full height, which keeps the
    // quotient.
#pragma unroll 1
    for (int i = 0; i < min(PATCH_ROWS, out.height - top); i++) {
        const float to_full =
            __fdividef(OVER_ONE * SIDE, (float)count_inside(top + i, RADIUS, out.height));
        blur_row(i, out.width - x, [&](uint32_t sum, int k) {
            return pix_scale_down(pix_scale_down(sum, to_full, 0), reciprocals[k], 0);
        });
    }
}

// The bottom row of blocks is slower than the rest, so it goes first.
template <int RADIUS>
static __global__ void __launch_bounds__(PATCH_WARPS *WARP, PATCH_BLOCKS)
    blur_patches(int first_block, Image in, Image out) {
    constexpr int TILE_ROWS = PATCHES_HEIGHT + 2 * RADIUS;
    __shared__ __align__(PATCH_GAP) uint8_t rows[patch_tile_bytes(RADIUS)];
    uint8_t *tile = rows + PATCH_GAP;
    const int block = first_block + (int)blockIdx.y;
    const int down = (block > 0 ? block : ceil_div(in.height, PATCHES_HEIGHT)) - 1;
    const int left = (int)blockIdx.x * PATCHES_WIDTH;
    fetch_tile<TILE_ROWS>(tile, in[blockIdx.z], left, down * PATCHES_HEIGHT - RADIUS);
    const int x = left + (int)threadIdx.x * PATCH_PIXELS;
    const int row = (int)threadIdx.y * PATCH_ROWS;
    float reciprocals[PATCH_PIXELS];
    patch_reciprocals<RADIUS>(reciprocals, x, in.width);
    cp_async_wait_group<0>();
    __syncthreads();
    blur_patch<RADIUS>(tile + row * PATCH_PITCH, out[blockIdx.z], x, down * PATCHES_HEIGHT + row,
                       reciprocals);
}

} // namespace pix
