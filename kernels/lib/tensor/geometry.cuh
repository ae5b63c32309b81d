// The shape of the banded product, and the two bands as the lanes hold them.
//
// A warp makes 16 rows of 32 bytes at a step, by two products. # marks a weight, and blank a zero.
//
//   across:        the band, 32 x (32 + 2 HALO)       16 new rows, transposed       their row sums
//                +--------+--------+--------+          +-------------+
//                | #######|########|        |          |   chunk 0   |         +-------------+
//      a byte -> |   #####|########|##      |    x     +-------------+    =    | newest slot |
//      of the    |     ###|########|####    |          |   chunk 1   |         +-------------+
//      warp's    |       #|########|####### |          +-------------+
//                +--------+--------+--------+          |   chunk 2   |
//                  chunk 0  chunk 1  chunk 2           +-------------+
//                           (inner)
//
//   down:          the band, 16 x 16 SLOTS             the ring of row sums       the result
//                +--------+--------+--------+          +-------------+
//      a row  -> |########|########|        |          | oldest slot |         +-------------+
//      of the    |  ######|########|##      |    x     +-------------+    =    |   16 rows   |
//      step      |     ###|########|#####   |          |     ...     |         | of 32 bytes |
//                +--------+--------+--------+          +-------------+         +-------------+
//                  slot 0   slot 1   slot 2            | newest slot |
//                                                      +-------------+
//
// A chunk is 32 bytes of a row, and a slot is the row sums of one step. With several channels, only
// every third or fourth entry of the band across is a weight. An inner chunk or slot lies wholly
// within every window, so under equal weights all inner ones are alike.
#pragma once

#include "band.cuh"
#include "strip.cuh"

#include <stdlib.h>

namespace pix {

// One compiled kernel. A larger range of radii means fewer kernels, but more products with zeros.
struct Shape {
    int channels;
    int least_radius, most_radius;
    int width;  // of a strip, in bytes, and the threads of a block
    int blocks; // on a multiprocessor, which sets how many registers a thread may take
};

// The code for all but the A100 and Hopper needs more registers. These are the tallest bands that
// fit with two blocks on a multiprocessor, and with the direct writer in a wide block.
constexpr __host__ __device__ int most_slots_for_two(int code) {
    return code == 80 || code == 90 ? 5 : code > 80 ? 4 : 3;
}

constexpr __host__ __device__ int most_slots_wide_and_direct(int code) {
    return code <= 80 || code == 90 ? 5 : 4;
}

// All that follows from one of a Filter's SHAPES. UNALIGNED: the rows of the input or of the output
// do not all start on a vector.
template <typename Filter_, int INDEX, bool UNALIGNED_> struct Geometry {
    using Filter = Filter_;
    static constexpr int CHANNELS = Filter::SHAPES[INDEX].channels;
    static constexpr int LEAST = Filter::SHAPES[INDEX].least_radius;
    static constexpr int MOST = Filter::SHAPES[INDEX].most_radius;
    static constexpr bool UNALIGNED = UNALIGNED_;
    // Unaligned rows take more registers, which taller bands have only in one block, a wider one.
    static constexpr bool WIDENED =
        UNALIGNED && Filter::SHAPES[INDEX].blocks > 1 && 2 * MOST > STEP_ROWS;
    static constexpr int WIDTH = WIDENED ? 384 : Filter::SHAPES[INDEX].width;

    static constexpr int LANES = WIDTH / VECTOR_BYTES; // threads for each row of a step
    static constexpr int HALO = round_up(MOST * CHANNELS, VECTOR_BYTES);
    static constexpr int CHUNKS = 1 + 2 * HALO / WARP_BYTES;
    static constexpr int SLOTS = 1 + ceil_div(2 * MOST, STEP_ROWS);
    static constexpr int STAGES = round_up(4, SLOTS); // tiles of input
    static constexpr int MOST_BLOCKS = WIDENED ? 1 : Filter::SHAPES[INDEX].blocks;
    static constexpr __host__ __device__ int blocks(int code) {
        return SLOTS > most_slots_for_two(code) ? 1 : MOST_BLOCKS;
    }
    // Of a tile: an odd number of vectors, so that ldmatrix meets no bank conflicts.
    static constexpr int PITCH = WIDTH + 2 * HALO + VECTOR_BYTES;

    static constexpr int TILE_BYTES = STEP_ROWS * PITCH;

    // Tall bands leave the kernel bound by its products, and short ones by memory. A prefetch helps
    // only the latter, and only with images beyond L2, which grey ones seldom are. Three channels
    // have no registers to spare for the direct writer.
    static constexpr __host__ __device__ bool writes_directly(int code) {
        return !UNALIGNED && SLOTS > 3 && CHANNELS != 3 &&
               (WIDTH <= 256 || SLOTS <= most_slots_wide_and_direct(code));
    }
    static constexpr bool SHORT_OF_REGISTERS = UNALIGNED || SLOTS > 4;
    static constexpr bool PREFETCHES = SLOTS == 2 && CHANNELS > 1;

    // The first threads of a row also fetch a vector of its halo each.
    static_assert(2 * HALO <= WIDTH);
    static constexpr __device__ int halo_column(int column) {
        return column < HALO ? column - HALO : column - HALO + WIDTH;
    }

    static constexpr __host__ __device__ bool is_inner_chunk(int chunk) {
        const int first = chunk * WARP_BYTES - HALO;
        return (first < 0 ? -first : first) + WARP_BYTES - 1 <= LEAST * CHANNELS;
    }
    static constexpr __host__ __device__ bool is_inner_slot(int slot) {
        return slot > 0 && (slot + 1) * STEP_ROWS - 1 <= 2 * LEAST;
    }
};

// The byte of its warp's 32 that row m of the band's `half` produces. The order is such that in the
// end a lane holds 8 consecutive bytes.
constexpr int band_column(int half, int m) {
    return m % 8 / 2 * LANE_BYTES + 4 * half + m / 8 * 2 + m % 2;
}

// Both bands, cut into the operands that each lane holds; ptx.cuh has their layout.
template <typename G> struct Bands {
    uint4 across[G::CHUNKS][2][WARP];
    uint4 down[G::SLOTS][WARP];

    Bands(const typename G::Filter::Weights &weights, int radius) {
        const auto across_word = [&](int column, int first) {
            return band_word(weights, G::CHANNELS, first - G::HALO - column);
        };
        for (int lane = 0; lane < WARP; lane++) {
            const int g = lane / 4;
            const int t = lane % 4;
            for (int i = 0; i < 2 * G::CHUNKS; i++) {
                const auto word = [&](int m, int offset) {
                    return across_word(band_column(i % 2, m), i / 2 * WARP_BYTES + 4 * t + offset);
                };
                across[i / 2][i % 2][lane] = {word(g, 0), word(g + 8, 0), word(g, 16),
                                              word(g + 8, 16)};
            }
            for (int slot = 0; slot < G::SLOTS; slot++) {
                const auto operand = [&](int row) {
                    const int away = slot * STEP_ROWS + 2 * t - radius - row;
                    return weights.down(abs(away), abs(away + 1), abs(away + 8), abs(away + 9));
                };
                const uint2 upper = operand(g);
                const uint2 lower = operand(g + 8);
                down[slot][lane] = {upper.x, lower.x, upper.y, lower.y};
            }
        }
    }
};

} // namespace pix
