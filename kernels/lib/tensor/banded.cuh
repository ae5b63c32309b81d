// A separable filter of bytes as two products with banded matrices, on the tensor cores.
//
// A warp owns 32 bytes of its block's strip and slides along it 16 rows at a step. The first
// product filters the new rows across. Its result lies in the very registers from which the second
// product, down the columns, reads its operand, so the last few steps stay in a ring of registers
// and every row is filtered across once. Channels are only a pattern in the first band.
//
// geometry.cuh draws both products. A Filter supplies their arithmetic:
//   SHAPES            the kernels to compile
//   Weights           the host's side, which algorithm.cuh describes
//   IS_FLAT           all weights are equal, so the middle of each band repeats itself
//   narrow(a,b,c,d)   four row sums of one column, as the second product's operand
//   IN_FP16         the second product is of FP16, and not of bytes
//   CLIPS             it has the border `clip`: near the top and the bottom, sums of row y are
//                     scaled by row_factor(y)
//   finish(sum,i)     a word whose RESULT_BYTE is the result, for column i of a lane's 8
#pragma once

#include "../core/division.h"
#include "geometry.cuh"
#include "readers.cuh"
#include "writers.cuh"

namespace pix {

template <typename G> struct LaneBands {
    // With three channels the inner chunks cycle through three patterns; otherwise they are alike.
    static constexpr int PERIOD = G::CHANNELS == 3 ? 3 : 1;
    uint4 across[G::CHUNKS][2];
    uint4 down[G::SLOTS];

    static constexpr __device__ bool repeats(int chunk) {
        return G::Filter::IS_FLAT && chunk >= 0 && G::is_inner_chunk(chunk);
    }

    // What repeats is loaded once, and so takes registers once.
    __device__ LaneBands(const Bands<G> *bands, int lane) {
#pragma unroll
        for (int i = 0; i < G::CHUNKS; i++) {
            const bool again = repeats(i) && repeats(i - PERIOD);
            across[i][0] =
                again ? across[max(i - PERIOD, 0)][0] : __ldg(&bands->across[i][0][lane]);
        }
#pragma unroll
        for (int i = 0; i < G::CHUNKS; i++) {
            const int twin = PERIOD == 1 ? i : repeats(i + 1) ? i + 1 : max(i - 2, 0);
            const bool again = repeats(i) && repeats(twin) && (twin - i + 2) % PERIOD == 0;
            across[i][1] = again ? across[twin][0] : __ldg(&bands->across[i][1][lane]);
        }
#pragma unroll
        for (int i = 0; i < G::SLOTS; i++) {
            const bool again = G::Filter::IS_FLAT && i > 1 && G::is_inner_slot(i);
            down[i] = again ? down[1] : __ldg(&bands->down[i][lane]);
        }
    }
};

// One step's row sums: an operand for each pair of a lane's 8 bytes.
struct Slot {
    uint2 pairs[4];
};

template <typename G, typename Filter>
PIX_DEVICE Slot filter_across(const uint8_t *rows, const Filter &filter,
                              const LaneBands<G> &bands) {
    using Lane = LaneBands<G>;
    uint4 upper[2] = {};
    uint4 lower[2] = {};
    const auto add = [&](int chunk, int halves) {
        const uint4 bytes = ldmatrix(rows + chunk * WARP_BYTES);
#pragma unroll
        for (int h = 0; h < halves; h++) {
            upper[h] = mma_bytes(bands.across[chunk][h], {bytes.x, bytes.y}, upper[h]);
            lower[h] = mma_bytes(bands.across[chunk][h], {bytes.z, bytes.w}, lower[h]);
        }
    };
    // Where the two halves of the band agree, one product serves both.
#pragma unroll
    for (int chunk = 0; chunk < G::CHUNKS; chunk++) {
        if (Lane::PERIOD == 1 && Lane::repeats(chunk)) {
            add(chunk, 1);
        }
    }
    upper[1] = upper[0];
    lower[1] = lower[0];
#pragma unroll
    for (int chunk = 0; chunk < G::CHUNKS; chunk++) {
        if (Lane::PERIOD != 1 || !Lane::repeats(chunk)) {
            add(chunk, 2);
        }
    }
    return {{filter.narrow(upper[0].x, upper[0].y, lower[0].x, lower[0].y),
             filter.narrow(upper[0].z, upper[0].w, lower[0].z, lower[0].w),
             filter.narrow(upper[1].x, upper[1].y, lower[1].x, lower[1].y),
             filter.narrow(upper[1].z, upper[1].w, lower[1].z, lower[1].w)}};
}

// The sums of a lane's 8 bytes in two rows that lie 8 apart.
template <typename G>
PIX_DEVICE void filter_down(uint4 (&sums)[4], const Slot (&ring)[G::SLOTS], int oldest,
                            const LaneBands<G> &bands) {
#pragma unroll
    for (int slot = 0; slot < G::SLOTS; slot++) {
#pragma unroll
        for (int p = 0; p < 4; p++) {
            const uint2 rows = ring[(oldest + slot) % G::SLOTS].pairs[p];
            sums[p] = G::Filter::IN_FP16 ? mma_fp16(bands.down[slot], rows, sums[p])
                                         : mma_bytes(bands.down[slot], rows, sums[p]);
        }
    }
}

template <typename G, typename Filter>
PIX_DEVICE uint2 finish_row(const uint4 (&sums)[4], const Filter &filter, bool lower) {
    const auto byte = [&](int i) {
        const uint4 &pair = sums[i / 2];
        const uint2 row = lower ? uint2{pair.z, pair.w} : uint2{pair.x, pair.y};
        // A word of four channels is one pixel, so its first column stands for all.
        return filter.finish(i % 2 == 0 ? row.x : row.y, G::CHANNELS == 4 ? i & 4 : i);
    };
    return {pack_bytes<Filter::RESULT_BYTE>(byte(0), byte(1), byte(2), byte(3)),
            pack_bytes<Filter::RESULT_BYTE>(byte(4), byte(5), byte(6), byte(7))};
}

template <typename G> struct Tiles {
    uint8_t in[G::STAGES][G::TILE_BYTES];
    uint8_t out[2][STEP_ROWS * staged_pitch(G::WIDTH)]; // left out with the direct writer

    static constexpr size_t bytes(int code) {
        return G::writes_directly(code) ? sizeof in : sizeof(Tiles);
    }
};

// One barrier a step serves three ends: the step's input has arrived, the last step's input may be
// overwritten, and the last step's output is complete.
template <typename G>
PIX_DEVICE void filter_strip(const StripJob &job, const Bands<G> *all_bands, Tiles<G> &tiles) {
    using Filter = typename G::Filter;
    using Reader = std::conditional_t<G::UNALIGNED, UnalignedReader<G>, AlignedReader<G>>;
    using Writer = std::conditional_t<G::writes_directly(CODE), DirectWriter,
                                      StagedWriter<G::WIDTH, G::UNALIGNED>>;
    const Strip strip = my_strip(job.in, G::WIDTH, job.strip_rows);
    if (strip.rows <= 0) {
        return;
    }
    const int first_edge = find_edges<G>(job, strip);
    const int lane = (int)(threadIdx.x % WARP);
    const int warp_left = (int)(threadIdx.x / WARP * WARP_BYTES);
    const LaneBands<G> bands(all_bands, lane);
    Reader reader(job, strip);
    static_assert(ceil_div(G::MOST, STEP_ROWS) < G::STAGES - 1, "these steps get into the image");
#pragma unroll 1
    for (int step = 0; step < G::STAGES - 1; step++) {
        if (edges.copies_before || step >= first_edge) {
            reader.meet_edge(step, step, edges.copies_before);
        }
        reader.fetch(step, step);
        cp_async_commit_group();
    }
    Writer writer(job.out[blockIdx.z], strip, -G::SLOTS);

    const Filter filter(job, strip.left + lane_column(), G::CHANNELS);
    const int from = (lane % 8 + lane / 16 * 8) * G::PITCH + warp_left + lane / 8 % 2 * 16;

    // Between these steps of output, no window is clipped by the top or the bottom of the image.
    const int clipped = job.border == PIX_BORDER_CLIP ? job.radius : -STEP_ROWS;
    const int first_whole = steps_to(clipped - strip.before(job.in.height));
    const int end_whole = (strip.rows + strip.after(job.in.height) - clipped) >> 4;
    const int steps = steps_to(strip.rows);
    const bool prefetches = G::PREFETCHES && job.prefetch_bytes > 0 && threadIdx.x == 0;
    Slot ring[G::SLOTS] = {};

    // Unrolled so that the ring and the tiles are indexed by constants.
#pragma unroll 1
    for (int first = 0;; first += G::STAGES) {
#pragma unroll
        for (int stage = 0; stage < G::STAGES; stage++) {
            const int in_step = first + stage;
            const int out_step = in_step - (G::SLOTS - 1);
            const int parity = (G::STAGES % 2 == 0 ? stage : in_step) & 1;
            const int free_stage = (stage + G::STAGES - 1) % G::STAGES;
            const int free_step = in_step + G::STAGES - 1;
            cp_async_wait_group<G::STAGES - 2>();
            reader.realign(stage);
            __syncthreads();
            if (free_step >= first_edge) {
                reader.meet_edge(free_stage, free_step, false);
                if (writer.has_tail()) {
                    writer.store_tail(tiles.out[1 - parity], out_step - 1);
                }
                if (edges.copies_columns) {
                    fill_border<G>(stage * G::TILE_BYTES);
                    __syncthreads();
                }
            }
            if (out_step >= steps) {
                writer.store(tiles.out[1 - parity], out_step - 1);
                cp_async_commit_group();
                cp_async_wait_group<0>();
                return;
            }
            // The copies come second, or the products' loads would queue behind them.
            ring[stage % G::SLOTS] = filter_across(tiles.in[stage] + from, filter, bands);
            writer.store(tiles.out[1 - parity], out_step - 1);
            reader.fetch(free_stage, free_step);
            cp_async_commit_group();
            if (prefetches) {
                prefetch_step(job.in[blockIdx.z], strip,
                              (in_step + G::STAGES + 1) * STEP_ROWS - job.radius,
                              (uint32_t)strip.left / G::WIDTH, job.prefetch_bytes);
            }
            if (stage < G::SLOTS - 1 && first == 0) {
                continue;
            }
            uint4 sums[4] = {};
            filter_down(sums, ring, stage + 1, bands);
            if constexpr (Filter::CLIPS) {
                if (out_step < first_whole || out_step >= end_whole) {
                    const int row = out_step * STEP_ROWS + lane_row(thread_anew());
                    const float upper = filter.row_factor(strip.image_row(row));
                    const float lower = filter.row_factor(strip.image_row(row + 8));
#pragma unroll
                    for (uint4 &four : sums) {
                        four = {pix_scale_down(four.x, upper, 0), pix_scale_down(four.y, upper, 0),
                                pix_scale_down(four.z, lower, 0), pix_scale_down(four.w, lower, 0)};
                    }
                }
            }
            writer.put(tiles.out[parity], out_step, finish_row<G>(sums, filter, false),
                       finish_row<G>(sums, filter, true));
        }
    }
}

template <typename G>
static __global__ void __launch_bounds__(G::WIDTH, G::blocks(CODE))
    banded_filter(const StripJob job, const Bands<G> *bands) {
    if constexpr (HAS_TENSOR_CORES) {
        filter_strip<G>(job, bands, *(Tiles<G> *)strip_tiles);
    }
}

} // namespace pix
