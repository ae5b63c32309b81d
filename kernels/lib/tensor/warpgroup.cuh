// The two banded products of banded.cuh, by Hopper's wgmma and TMA. It takes the same Filters.
//
// A block slides down its strip 32 rows at a step. TMA brings the rows, with zeros outside the
// image, and the tensor cores read them from shared memory themselves: no thread touches an input
// byte. A warpgroup has a few tiles of 64 bytes across, and keeps their products in flight
// together.
//
//   across:  band (registers)  x  the step's rows (shared)  =  row sums, 64 bytes by 32 rows
//   down:    the last SLOTS * 16 row sums (registers)  x  band (shared)  =  64 bytes by 32 rows
//
// So a thread holds 2 neighbouring bytes of 8 rows, and a matrix store turns them into rows again.
// Channels are only a pattern in the first band, so one kernel serves all counts.
#pragma once

#include "../core/division.h"
#include "../core/hopper.cuh"
#include "strip.cuh"

namespace pix {

constexpr int GROUP_ROWS = 32; // of a step
constexpr int TILE_WIDTH = 64;
constexpr int PANEL_BYTES = GROUP_ROWS * PANEL_WIDTH;

using TileSums = GroupSums<GROUP_ROWS / 8>;

// One compiled kernel. A halo of whole sectors is best.
struct GroupShape {
    int halo;        // bytes on either side of a strip, for the radius times the channels
    int most_radius; // a multiple of 8
    int tiles;       // of a warpgroup
    int groups;      // warpgroups in a block
    int blocks;      // on a multiprocessor
    int stages;      // steps of input in shared memory
};

// From small windows to large. A Filter compiles the first SHAPES of them.
constexpr GroupShape GROUP_SHAPES[] = {
    {.halo = 32, .most_radius = 8, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
    {.halo = 32, .most_radius = 8, .tiles = 2, .groups = 1, .blocks = 4, .stages = 2},
    {.halo = 64, .most_radius = 16, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
    {.halo = 64, .most_radius = 16, .tiles = 2, .groups = 1, .blocks = 4, .stages = 2},
    {.halo = 32, .most_radius = 32, .tiles = 2, .groups = 1, .blocks = 4, .stages = 2},
    {.halo = 96, .most_radius = 32, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
    {.halo = 128, .most_radius = 32, .tiles = 4, .groups = 1, .blocks = 2, .stages = 3},
    {.halo = 128, .most_radius = 32, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
    {.halo = 64, .most_radius = 48, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
    {.halo = 64, .most_radius = 64, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
    {.halo = 128, .most_radius = 48, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
    {.halo = 192, .most_radius = 48, .tiles = 2, .groups = 2, .blocks = 1, .stages = 3},
    {.halo = 96, .most_radius = 96, .tiles = 2, .groups = 1, .blocks = 2, .stages = 3},
    {.halo = 128, .most_radius = 128, .tiles = 2, .groups = 1, .blocks = 2, .stages = 3},
    {.halo = 144, .most_radius = 144, .tiles = 1, .groups = 1, .blocks = 3, .stages = 3},
    {.halo = 256, .most_radius = 64, .tiles = 2, .groups = 2, .blocks = 1, .stages = 3},
    {.halo = 320, .most_radius = 80, .tiles = 2, .groups = 2, .blocks = 1, .stages = 3},
};

template <typename Filter_, int INDEX> struct GroupGeometry {
    using Filter = Filter_;
    static constexpr GroupShape SHAPE = GROUP_SHAPES[INDEX];
    static constexpr int HALO = SHAPE.halo, TILES = SHAPE.tiles;
    static constexpr int BLOCKS = SHAPE.blocks, STAGES = SHAPE.stages;
    static constexpr int THREADS = SHAPE.groups * WARPGROUP;
    static constexpr int WIDTH = SHAPE.groups * TILES * TILE_WIDTH;
    static constexpr int CHUNKS = (TILE_WIDTH + 2 * HALO) / WARP_BYTES;
    static constexpr int HISTORY = 2 * SHAPE.most_radius / STEP_ROWS; // slots from earlier steps
    static constexpr int SLOTS = HISTORY + GROUP_ROWS / STEP_ROWS;
    static constexpr int PANELS = ceil_div(WIDTH + 2 * HALO, PANEL_WIDTH);
    // A slot's band is the next one's, moved by 16 rows. So one tall band holds them all.
    static constexpr int BAND_ROWS = GROUP_ROWS + (SLOTS - 1) * STEP_ROWS;
    static_assert(SHAPE.groups == 1 || TILES * TILE_WIDTH % PANEL_WIDTH == 0);
};

template <typename G> struct GroupBands {
    uint4 across[G::CHUNKS][WARPGROUP];
    uint4 down[2 * G::BAND_ROWS];
};

template <typename G> struct GroupTiles {
    uint8_t in[G::STAGES][G::PANELS * PANEL_BYTES];
    uint8_t out[2][GROUP_ROWS][G::WIDTH + VECTOR_BYTES];
    uint4 down[2 * G::BAND_ROWS];
    uint64_t arrivals[G::STAGES];
};

struct GroupJob {
    CUtensorMap steps, rows; // of the input, with boxes of a panel and of one of its rows
    StripJob strips;
    int channels;
};

// As prefetch_step in readers.cuh, which says why. Further ahead than a step, it does harm.
template <typename G> PIX_DEVICE void prefetch_rows(const GroupJob &job, Strip strip, int step) {
    const int row = step * GROUP_ROWS - job.strips.radius;
    const int top = strip.top + row;
    const uint32_t bytes = job.strips.prefetch_bytes;
    if (bytes > 0 && row < strip.rows && top >= 0 && top + GROUP_ROWS < job.strips.in.height) {
        prefetch(job.strips.in[blockIdx.z].row(top) + (size_t)(strip.left / G::WIDTH) * bytes,
                 bytes);
    }
}

// For a whole warp. Where the border copies rows, each lane fetches the one that it names.
template <typename G>
PIX_DEVICE void fetch_step(const GroupJob &job, Strip strip, int step, GroupTiles<G> &tiles,
                           int stage) {
    const int lane = (int)(threadIdx.x % WARP);
    const int top = strip.top - job.strips.radius + step * GROUP_ROWS;
    const int height = job.strips.in.height;
    const uint32_t to = shared_address(tiles.in[stage]);
    const uint32_t arrival = shared_address(tiles.arrivals + stage);
    const auto copy = [&](const CUtensorMap &map, int row, int y) {
#pragma unroll
        for (int p = 0; p < G::PANELS; p++) {
            copy_box(to + p * PANEL_BYTES + row * PANEL_WIDTH, map,
                     strip.left - G::HALO + p * PANEL_WIDTH, y, (int)blockIdx.z, arrival);
        }
    };
    const bool plain =
        is_zero_outside(job.strips.border) || (top >= 0 && top + GROUP_ROWS <= height);
    if (lane == 0) {
        mbarrier_expect_tx(arrival, sizeof tiles.in[0]);
        if (plain) {
            copy(job.steps, 0, top);
        }
    }
    __syncwarp();
    if (!plain) {
        copy(job.rows, lane, source_of(top + lane, height, job.strips.border));
        __syncwarp();
    }
}

// Copies bytes within each row of a step, to where the border puts them. For the whole block.
template <typename G> PIX_DEVICE void fill_sides(const GroupJob &job, Strip strip, uint8_t *tile) {
    constexpr int WARPS = G::THREADS >= 8 * WARP ? 8 : 4; // that take part
    const int reach = job.strips.radius * job.channels;
    const int before = max(reach - strip.left, 0);
    const int after = min(max(G::WIDTH + reach - strip.end, 0), reach);
    const int first_row = (int)(thread_anew() / WARP);
#pragma unroll 1
    for (int i = (int)(thread_anew() % WARP); i < before + after && first_row < WARPS; i += WARP) {
        const int byte = i < before ? -1 - i : job.strips.in.row_bytes + i - before;
        const unsigned ahead = byte + reach; // of the first that any window has
        const int x =
            (int)(job.channels == 3 ? ahead / 3 : ahead >> job.channels / 2) - job.strips.radius;
        const int to = byte - strip.left + G::HALO;
        const int from =
            to + (source_of(x, job.strips.in.width, job.strips.border) - x) * job.channels;
        const auto at = [&](int column, int nth) -> uint8_t & {
            return tile[(unsigned)column / PANEL_WIDTH * PANEL_BYTES +
                        swizzled(first_row + nth * WARPS, column & (PANEL_WIDTH - 1))];
        };
        if (from >= 0) {
            uint8_t bytes[GROUP_ROWS / WARPS];
#pragma unroll
            for (int nth = 0; nth < GROUP_ROWS / WARPS; nth++) {
                bytes[nth] = at(from, nth);
            }
#pragma unroll
            for (int nth = 0; nth < GROUP_ROWS / WARPS; nth++) {
                at(to, nth) = bytes[nth];
            }
        }
    }
    fence_proxy_async();
    __syncthreads();
}

// Takes the steps' results from shared memory to the image, in order, a vector from each thread.
template <typename G> class GroupWriter {
    using Mine = Place<G::WIDTH / VECTOR_BYTES>;
    static constexpr int PASS_ROWS = GROUP_ROWS / G::TILES;

  public:
    __device__ GroupWriter(Image out, Strip strip, int first_row)
        : pitch(out.pitch), rows(strip.rows), bytes(strip.end - Mine(threadIdx.x).column),
          row(first_row + Mine(threadIdx.x).row),
          to(out.row(strip.top + row) + strip.left + Mine(threadIdx.x).column) {}

    __device__ void store(const uint8_t (&tile)[GROUP_ROWS][G::WIDTH + VECTOR_BYTES]) {
        const Mine mine(threadIdx.x);
        const auto pass = [&](int p, int count) {
            const uint4 vector = *(const uint4 *)&tile[mine.row + p * PASS_ROWS][mine.column];
            if ((unsigned)(row + p * PASS_ROWS) < (unsigned)rows) {
                store_first(to + (ptrdiff_t)(p * PASS_ROWS) * pitch, vector, count);
            }
        };
        if (bytes >= VECTOR_BYTES) {
#pragma unroll
            for (int p = 0; p < G::TILES; p++) {
                pass(p, VECTOR_BYTES);
            }
        } else if (bytes > 0) {
#pragma unroll 1
            for (int p = 0; p < G::TILES; p++) {
                pass(p, bytes);
            }
        }
        row += GROUP_ROWS;
        to += (ptrdiff_t)GROUP_ROWS * pitch;
    }

  private:
    int pitch, rows, bytes, row;
    uint8_t *to;
};

// A tile's row sums, as operands of the product down.
template <typename G> struct Ring {
    uint4 slots[G::SLOTS] = {};

    template <typename Filter> __device__ void push(const TileSums &sums, const Filter &filter) {
#pragma unroll
        for (int s = 0; s < G::HISTORY; s++) {
            slots[s] = slots[s + 2];
        }
#pragma unroll
        for (int s = 0; s < 2; s++) {
            const uint4 upper = sums.parts[2 * s];
            const uint4 lower = sums.parts[2 * s + 1];
            const uint2 even = filter.narrow(upper.x, upper.y, lower.x, lower.y);
            const uint2 odd = filter.narrow(upper.z, upper.w, lower.z, lower.w);
            slots[G::HISTORY + s] = {even.x, odd.x, even.y, odd.y};
        }
#pragma unroll
        for (uint4 &slot : slots) {
            pin(slot);
        }
    }
};

// Calls each(std::integral_constant) for 0 to COUNT - 1.
template <int COUNT, int INDEX = 0, typename Each> PIX_DEVICE void for_constants(Each each) {
    if constexpr (INDEX < COUNT) {
        each(std::integral_constant<int, INDEX>());
        for_constants<COUNT, INDEX + 1>(each);
    }
}

template <typename Filter, int... TILE>
PIX_DEVICE auto filters_of(const GroupJob &job, int first_byte,
                           std::integer_sequence<int, TILE...> /*tiles*/) {
    struct {
        Filter of[sizeof...(TILE)];
    } filters = {{Filter(job.strips, first_byte + TILE * TILE_WIDTH, job.channels)...}};
    return filters;
}

// Scales sums whose windows the top or the bottom of the image clips. `top` is the step's first
// row.
template <typename Filter>
PIX_DEVICE void clip_rows(TileSums &sums, const Filter &filter, int top) {
    const float mine = filter.row_factor(top + (int)(thread_anew() % WARP));
#pragma unroll
    for (int p = 0; p < 4; p++) {
        const int row = 8 * p + 2 * (int)(threadIdx.x % 4);
        const float upper = __shfl_sync(ALL_LANES, mine, row);
        const float lower = __shfl_sync(ALL_LANES, mine, row + 1);
        uint4 &four = sums.parts[p];
        four = {pix_scale_down(four.x, upper, 0), pix_scale_down(four.y, lower, 0),
                pix_scale_down(four.z, upper, 0), pix_scale_down(four.w, lower, 0)};
    }
}

template <typename Filter>
PIX_DEVICE uint4 finish_tile(const TileSums &sums, const Filter &filter) {
    const auto word = [&](int p) {
        const uint4 four = sums.parts[p];
        return pack_bytes<Filter::RESULT_BYTE>(filter.finish(four.x, 0), filter.finish(four.z, 1),
                                               filter.finish(four.y, 0), filter.finish(four.w, 1));
    };
    return {word(0), word(1), word(2), word(3)};
}

// Step s takes the 32 rows from `radius` above row 32s of the strip, and makes those from twice
// that above it. Its one barrier says that its input may be overwritten, and that its output is
// complete.
template <typename G>
PIX_DEVICE void filter_by_groups(const GroupJob &job, const GroupBands<G> *bands,
                                 GroupTiles<G> &tiles) {
    using Filter = typename G::Filter;
    const Strip strip = my_strip(job.strips.in, G::WIDTH, job.strips.strip_rows);
    if (strip.rows <= 0) {
        return;
    }
    const int radius = job.strips.radius;
    const int steps = ceil_div(strip.rows + 2 * radius, GROUP_ROWS);
    const int warp = __shfl_sync(ALL_LANES, (int)(threadIdx.x / WARP), 0);
    const int lane = (int)(threadIdx.x % WARP);
    if (warp == 0) {
        if (lane < G::STAGES) {
            mbarrier_init(shared_address(tiles.arrivals + lane));
        }
        fence_proxy_async();
        __syncwarp();
#pragma unroll 1
        for (int step = 0; step < min(steps, G::STAGES); step++) {
            fetch_step(job, strip, step, tiles, step);
        }
    }
    uint4 across[G::CHUNKS];
#pragma unroll
    for (int c = 0; c < G::CHUNKS; c++) {
        across[c] = __ldg(&bands->across[c][threadIdx.x % WARPGROUP]);
    }
#pragma unroll
    for (int i = 0; i < 2 * G::BAND_ROWS; i += G::THREADS) {
        if (i + threadIdx.x < 2 * G::BAND_ROWS) {
            tiles.down[i + threadIdx.x] = __ldg(bands->down + i + threadIdx.x);
        }
    }
    const int group_left = G::THREADS == WARPGROUP ? 0 : warp / 4 * G::TILES * TILE_WIDTH;
    const int warp_left = group_left + warp % 4 * VECTOR_BYTES;
    const auto filters = filters_of<Filter>(job, strip.left + warp_left + lane / 4 * 2,
                                            std::make_integer_sequence<int, G::TILES>());
    const int reach = is_zero_outside(job.strips.border) ? INT_MIN / 2 : radius * job.channels;
    const bool has_sides = strip.left < reach || strip.end < G::WIDTH + reach;
    const SharedOperand down = operand_in_columns(shared_address(tiles.down), G::BAND_ROWS);
    GroupWriter<G> writer(job.strips.out[blockIdx.z], strip, -2 * radius - GROUP_ROWS);
    Ring<G> rings[G::TILES];
    fence_proxy_async();
    __syncthreads();

    int stage = 0;
    uint32_t phase = 0;
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        mbarrier_wait(shared_address(tiles.arrivals + stage), phase);
        if (has_sides) {
            fill_sides<G>(job, strip, tiles.in[stage]);
        }
        const SharedOperand rows =
            operand_in_panel(shared_address(tiles.in[stage]) + group_left * GROUP_ROWS);
        TileSums sums[G::TILES];
        wgmma_fence();
#pragma unroll
        for (int t = 0; t < G::TILES; t++) {
#pragma unroll
            for (int c = 0; c < G::CHUNKS; c++) {
                const int column = t * TILE_WIDTH + c * WARP_BYTES;
                const int offset = column / PANEL_WIDTH * PANEL_BYTES + column % PANEL_WIDTH;
                wgmma_mma_async<false>(sums[t], across[c], rows + offset / VECTOR_BYTES, c > 0);
            }
            wgmma_commit_group();
        }
        writer.store(tiles.out[~step & 1]);
#pragma unroll
        for (int t = 0; t < G::TILES; t++) {
            wgmma_wait_group<G::TILES - 1>(sums[t]);
            rings[t].push(sums[t], filters.of[t]);
            wgmma_fence();
#pragma unroll
            for (int s = 0; s < G::SLOTS; s++) {
                wgmma_mma_async<Filter::IN_FP16>(sums[t], rings[t].slots[s],
                                                 down + (G::SLOTS - 1 - s) * STEP_ROWS, s > 0);
            }
            wgmma_commit_group();
        }
        const int top = strip.top + step * GROUP_ROWS - 2 * radius;
        const bool clipped = Filter::CLIPS && job.strips.border == PIX_BORDER_CLIP &&
                             (top < radius || top + GROUP_ROWS + radius > job.strips.in.height);
        for_constants<G::TILES>([&](auto t) {
            wgmma_wait_group<G::TILES - 1 - t.value>(sums[t.value]);
            TileSums done = sums[t.value];
            if constexpr (Filter::CLIPS) {
                if (clipped) {
                    clip_rows(done, filters.of[t.value], top);
                }
            }
            stmatrix_trans(&tiles.out[step & 1][lane][warp_left + t.value * TILE_WIDTH],
                           finish_tile(done, filters.of[t.value]));
        });
        __syncthreads();
        if (warp == 0 && step + G::STAGES < steps) {
            fetch_step(job, strip, step + G::STAGES, tiles, stage);
        }
        if (threadIdx.x == WARP) {
            prefetch_rows<G>(job, strip, step + G::STAGES + 1);
        }
        phase ^= stage == G::STAGES - 1 ? 1 : 0;
        stage = stage == G::STAGES - 1 ? 0 : stage + 1;
    }
    writer.store(tiles.out[~steps & 1]);
}

template <typename G>
static __global__ void __launch_bounds__(G::THREADS, G::BLOCKS)
    group_filter(const PIX_IN_PLACE GroupJob job, const GroupBands<G> *bands) {
    if constexpr (HAS_WGMMA) {
        extern __shared__ __align__(SWIZZLE_ROWS * PANEL_WIDTH) uint8_t group_tiles[];
        filter_by_groups<G>(job, bands, *(GroupTiles<G> *)group_tiles);
    }
}

} // namespace pix
