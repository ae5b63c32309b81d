// The shapes of the kernel in warpgroup.cuh, its shared memory, and what a launch is told.
#pragma once

#include "../core/hopper.cuh"
#include "strip.cuh"

namespace pix {

constexpr int TILE_WIDTH = 64;

// One compiled kernel. A halo of whole sectors is best. Tall steps take a fifth fewer
// instructions, and short ones waste fewer rows of a small image.
struct GroupShape {
    int halo;        // bytes on either side of a strip, for the radius times the channels
    int most_radius; // a multiple of 8
    int rows;        // of a step
    int tiles;       // of a warpgroup
    int groups;      // warpgroups in a block
    int blocks;      // on a multiprocessor
    int stages;      // steps of input in shared memory
};

// From small windows to large. A Filter compiles the first SHAPES of them.
// clang-format off
constexpr GroupShape GROUP_SHAPES[] = {
 // halo radius rows tiles groups blocks stages
    { 32,     8,   32,    2,     1,     3,     3},
    { 32,     8,   32,    2,     1,     4,     2},
    { 32,     8,   64,    2,     1,     4,     2},
    { 64,    16,   32,    2,     1,     3,     3},
    { 64,    16,   32,    2,     1,     4,     2},
    { 64,    16,   64,    2,     1,     4,     2},
    { 32,    32,   32,    2,     1,     4,     2},
    { 96,    32,   32,    2,     1,     3,     3},
    { 96,    32,   64,    2,     1,     3,     2},
    {128,    32,   32,    4,     1,     2,     3},
    {128,    32,   64,    2,     1,     3,     2},
    { 64,    48,   32,    2,     1,     3,     3},
    { 64,    64,   32,    2,     1,     3,     3},
    {128,    48,   32,    2,     1,     3,     3},
    {192,    48,   64,    2,     2,     1,     3},
    { 96,    96,   32,    2,     1,     2,     3},
    {128,   128,   32,    2,     1,     2,     3},
    {144,   144,   32,    1,     1,     3,     3},
    {256,    64,   64,    2,     2,     1,     3},
    {320,    80,   32,    2,     2,     1,     3},
};
// clang-format on

template <typename Filter_, int INDEX> struct GroupGeometry {
    using Filter = Filter_;
    static constexpr GroupShape SHAPE = GROUP_SHAPES[INDEX];
    static constexpr int HALO = SHAPE.halo, ROWS = SHAPE.rows, TILES = SHAPE.tiles;
    static constexpr int BLOCKS = SHAPE.blocks, STAGES = SHAPE.stages;
    // The tiles whose products are in flight together.
    static constexpr int TOGETHER = ROWS == 32 ? TILES : 1;
    static constexpr int THREADS = SHAPE.groups * WARPGROUP;
    static constexpr int WIDTH = SHAPE.groups * TILES * TILE_WIDTH;
    static constexpr int CHUNKS = (TILE_WIDTH + 2 * HALO) / WARP_BYTES;
    static constexpr int HISTORY = 2 * SHAPE.most_radius / STEP_ROWS; // slots from earlier steps
    static constexpr int SLOTS = HISTORY + ROWS / STEP_ROWS;
    static constexpr int PANELS = ceil_div(WIDTH + 2 * HALO, PANEL_WIDTH);
    static constexpr int PANEL_BYTES = ROWS * PANEL_WIDTH;
    // The band across has a word for each distance in bytes from -BAND_REACH on.
    static constexpr int BAND_REACH = HALO + TILE_WIDTH + VECTOR_BYTES;
    // A slot's band down is the next one's, moved by 16 rows. So one tall band holds them all.
    static constexpr int BAND_ROWS = ROWS + (SLOTS - 1) * STEP_ROWS;
    static_assert(SHAPE.groups == 1 || TILES * TILE_WIDTH % PANEL_WIDTH == 0);
    using Sums = GroupSums<ROWS / 8>;
};

template <typename G> struct GroupBands {
    uint32_t across[2 * G::BAND_REACH];
    uint4 down[2 * G::BAND_ROWS];
};

template <typename G> struct GroupTiles {
    uint8_t in[G::STAGES][G::PANELS * G::PANEL_BYTES];
    uint8_t out[2][G::ROWS][G::WIDTH + VECTOR_BYTES];
    uint4 down[2 * G::BAND_ROWS];
    uint64_t arrivals[G::STAGES];
};

// In a crop of an aligned image every row has the same offset. Then the strips start `head` bytes
// before the output's rows, so that they write whole lines, and the tensor maps `in_head` bytes
// before the input's. The band makes up for the difference, which is `shift` and whole vectors.
struct GroupJob {
    CUtensorMap steps, rows; // of the input, with boxes of a panel and of one of its rows
    StripJob strips;
    int channels;
    int head, in_head, shift;
};

} // namespace pix
