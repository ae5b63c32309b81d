// The two banded products of banded.cuh, by Hopper's wgmma and TMA. It takes the same Filters.
//
// A block slides down its strip 32 or 64 rows at a step. TMA brings the rows, with zeros outside
// the image, and the tensor cores read them from shared memory themselves: no thread touches an
// input byte. A warpgroup has a few tiles of 64 bytes across.
//
//   across:  band (registers)  x  the step's rows (shared)  =  row sums, 64 bytes by ROWS
//   down:    the last SLOTS * 16 row sums (registers)  x  band (shared)  =  64 bytes by ROWS
//
// So a thread holds 2 neighbouring bytes of several rows, and a matrix store turns them into rows
// again. Channels are only a pattern in the first band, so one kernel serves all counts.
#pragma once

#include "../core/division.h"
#include "group_transfers.cuh"

namespace pix {

// A tile's row sums, as operands of the product down.
template <typename G> struct Ring {
    uint4 slots[G::SLOTS] = {};

    __device__ void push(const typename G::Sums &sums, const typename G::Filter &filter) {
        constexpr int NEW = G::SLOTS - G::HISTORY;
#pragma unroll
        for (int s = 0; s < G::HISTORY; s++) {
            slots[s] = slots[s + NEW];
        }
#pragma unroll
        for (int s = 0; s < NEW; s++) {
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

// Scales the sums of 32 rows from `top`, whose windows the top or the bottom of the image clips.
template <typename Filter>
PIX_DEVICE void clip_rows(uint4 (&parts)[4], const Filter &filter, int top) {
    const float mine = filter.row_factor(top + (int)(thread_anew() % WARP));
#pragma unroll
    for (int p = 0; p < 4; p++) {
        const int row = 8 * p + 2 * (int)(threadIdx.x % 4);
        const float upper = __shfl_sync(ALL_LANES, mine, row);
        const float lower = __shfl_sync(ALL_LANES, mine, row + 1);
        uint4 &four = parts[p];
        four = {pix_scale_down(four.x, upper, 0), pix_scale_down(four.y, lower, 0),
                pix_scale_down(four.z, upper, 0), pix_scale_down(four.w, lower, 0)};
    }
}

template <typename Filter>
PIX_DEVICE uint4 finish_rows(const uint4 (&parts)[4], const Filter &filter) {
    const auto word = [&](int p) {
        const uint4 four = parts[p];
        return pack_bytes<Filter::RESULT_BYTE>(filter.finish(four.x, 0), filter.finish(four.z, 1),
                                               filter.finish(four.y, 0), filter.finish(four.w, 1));
    };
    return {word(0), word(1), word(2), word(3)};
}

// Starts the products across of the tiles from `first` on.
template <typename G>
PIX_DEVICE void start_across(typename G::Sums (&sums)[G::TOGETHER], const uint4 (&band)[G::CHUNKS],
                             SharedOperand rows, int first) {
    wgmma_fence();
#pragma unroll
    for (int t = 0; t < G::TOGETHER; t++) {
#pragma unroll
        for (int c = 0; c < G::CHUNKS; c++) {
            const int column = (first + t) * TILE_WIDTH + c * WARP_BYTES;
            const int offset = column / PANEL_WIDTH * G::PANEL_BYTES + column % PANEL_WIDTH;
            wgmma_mma_async<false>(sums[t], band[c], rows + offset / VECTOR_BYTES, c > 0);
        }
        wgmma_commit_group();
    }
}

// Each tile's row sums join its ring as they come, and their registers take the product down.
template <typename G>
PIX_DEVICE void start_down(typename G::Sums (&sums)[G::TOGETHER], Ring<G> *rings,
                           const typename G::Filter *filters, SharedOperand band) {
#pragma unroll
    for (int t = 0; t < G::TOGETHER; t++) {
        wgmma_wait_group<G::TOGETHER - 1>(sums[t]);
        rings[t].push(sums[t], filters[t]);
        wgmma_fence();
#pragma unroll
        for (int s = 0; s < G::SLOTS; s++) {
            wgmma_mma_async<G::Filter::IN_FP16>(sums[t], rings[t].slots[s],
                                                band + (G::SLOTS - 1 - s) * STEP_ROWS, s > 0);
        }
        wgmma_commit_group();
    }
}

// Waits for each tile's sums, and puts its results in shared memory. `to` is in the lane's row.
template <typename G>
PIX_DEVICE void finish_tiles(typename G::Sums (&sums)[G::TOGETHER],
                             const typename G::Filter *filters, uint8_t *to, int top,
                             [[maybe_unused]] bool clipped) {
    for_constants<G::TOGETHER>([&](auto t) {
        wgmma_wait_group<G::TOGETHER - 1 - t.value>(sums[t.value]);
#pragma unroll
        for (int row = 0; row < G::ROWS; row += WARP) {
            const uint4 *four = sums[t.value].parts + row / 8;
            uint4 done[] = {four[0], four[1], four[2], four[3]};
            if constexpr (G::Filter::CLIPS) {
                if (clipped) {
                    clip_rows(done, filters[t.value], top + row);
                }
            }
            stmatrix_trans(to + row * (G::WIDTH + VECTOR_BYTES) + t.value * TILE_WIDTH,
                           finish_rows(done, filters[t.value]));
        }
    });
}

// Step s takes the ROWS rows from `radius` above row ROWS * s of the strip, and makes those from
// twice that above it. Its one barrier says that its input may be overwritten, and that its output
// is complete.
template <typename G>
PIX_DEVICE void filter_by_groups(const GroupJob &job, const GroupBands<G> *bands,
                                 GroupTiles<G> &tiles) {
    using Filter = typename G::Filter;
    const Strip strip = my_strip(job.strips.in, G::WIDTH, job.strips.strip_rows, job.head);
    if (strip.rows <= 0) {
        return;
    }
    const int radius = job.strips.radius;
    const int steps = ceil_div(strip.rows + 2 * radius, G::ROWS);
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
    // Rows g and g + 8 of a warp's band across make its bytes 2g and 2g + 1.
    const uint32_t *band = bands->across + G::BAND_REACH - G::HALO - job.shift + lane % 4 * 4 -
                           threadIdx.x % WARPGROUP / 4 * 2;
    uint4 across[G::CHUNKS];
#pragma unroll
    for (int c = 0; c < G::CHUNKS; c++, band += WARP_BYTES) {
        across[c] = {__ldg(band), __ldg(band - 1), __ldg(band + 16), __ldg(band + 15)};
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
    const Sides<G> sides(job, strip);
    const SharedOperand down = operand_in_columns(shared_address(tiles.down), G::BAND_ROWS);
    GroupWriter<G> writer(job.strips.out[blockIdx.z], strip, -2 * radius - G::ROWS);
    Ring<G> rings[G::TILES];
    fence_proxy_async();
    __syncthreads();

    int stage = 0;
    uint32_t phase = 0;
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        mbarrier_wait(shared_address(tiles.arrivals + stage), phase);
        if (sides.before + sides.after > 0) {
            sides.fill(job, strip, tiles.in[stage]);
        }
        const SharedOperand rows =
            operand_in_panel(shared_address(tiles.in[stage]) + group_left * G::ROWS);
        const int top = strip.top + step * G::ROWS - 2 * radius;
        const bool clipped = Filter::CLIPS && job.strips.border == PIX_BORDER_CLIP &&
                             (top < radius || top + G::ROWS + radius > job.strips.in.height);
#pragma unroll
        for (int t = 0; t < G::TILES; t += G::TOGETHER) {
            typename G::Sums sums[G::TOGETHER];
            start_across<G>(sums, across, rows, t);
            if (t == 0) {
                writer.store(tiles.out[~step & 1]);
            }
            start_down<G>(sums, rings + t, filters.of + t, down);
            finish_tiles<G>(sums, filters.of + t,
                            &tiles.out[step & 1][lane][warp_left + t * TILE_WIDTH], top, clipped);
        }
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
