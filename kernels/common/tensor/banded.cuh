// A separable filter of bytes as two products with banded matrices, on the tensor cores.
//
// A warp owns 32 bytes of its block's strip and slides along it 16 rows at a step. The first
// product filters the new rows across. Its result lies in the very registers from which the second
// product, down the columns, reads its operand, so the last few steps stay in a ring of registers
// and every row is filtered across once. Channels are only a pattern in the first band.
//
// A Filter supplies the arithmetic:
//   REPEATS_EDGES     what lies outside the image: the nearest pixel, or zero
//   IS_FLAT           all weights are equal, so the middle of each band repeats itself
//   narrow(a,b,c,d)   four row sums of one column, as the second product's operand
//   multiply(a,b,c)   the second product
//   fix(sums,y,y2)   unless edges repeat: corrects the sums of two rows near the top or the bottom
//   finish(sum,i)     a sum as a byte, for column i of a lane's 8
#pragma once

#include "kernels/common/tensor/reader.cuh"
#include "kernels/common/tensor/writers.cuh"

#include <type_traits>

// The code for Turing and Blackwell needs more registers. These are the tallest bands that fit
// with two blocks on a multiprocessor, and with the direct writer in a wide block.
#if __CUDA_ARCH__ >= 1000
constexpr int MOST_SLOTS_FOR_TWO = 4, MOST_SLOTS_WIDE_AND_DIRECT = 4;
#elif __CUDA_ARCH__ >= 800
constexpr int MOST_SLOTS_FOR_TWO = 5, MOST_SLOTS_WIDE_AND_DIRECT = 5;
#else
constexpr int MOST_SLOTS_FOR_TWO = 3, MOST_SLOTS_WIDE_AND_DIRECT = 5;
#endif

// The shape of the work for radii from LEAST to MOST. A block is WIDTH bytes wide and has as many
// threads; BLOCKS of them share a multiprocessor, which sets how many registers each may take.
template <int CHANNELS_, int LEAST_, int MOST_, int WIDTH_, int BLOCKS_> struct Reach {
    static constexpr int WIDTH = WIDTH_, BLOCKS = BLOCKS_;

    static constexpr int CHANNELS = CHANNELS_, LEAST = LEAST_, MOST = MOST_;
    static constexpr int HALO = pb_ceil_div(MOST * CHANNELS, 16) * 16;
    static constexpr int CHUNKS = 1 + 2 * HALO / WARP_BYTES;           // under the band across
    static constexpr int SLOTS = 1 + pb_ceil_div(2 * MOST, STEP_ROWS); // under the band down
    static constexpr int STAGES = pb_ceil_div(4, SLOTS) * SLOTS;       // tiles of input

    // Tall bands leave the kernel bound by its products, and short ones by memory. A prefetch helps
    // only the latter, and only with images beyond L2, which grey ones seldom are. Three channels
    // have no registers to spare for the direct writer.
    static constexpr bool WRITES_DIRECTLY =
        SLOTS > 3 && CHANNELS != 3 && (WIDTH <= 256 || SLOTS <= MOST_SLOTS_WIDE_AND_DIRECT);
    static constexpr bool PREFETCHES = SLOTS == 2 && CHANNELS > 1;

    // Whether every window of the warp covers all of a chunk, or of a slot.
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
constexpr __host__ __device__ int band_column(int half, int m) {
    return m % 8 / 2 * LANE_BYTES + 4 * half + m / 8 * 2 + m % 2;
}

// Both bands, cut into the operands that each lane holds.
template <typename R> struct Bands {
    uint4 across[R::CHUNKS][2][PB_WARP];
    uint4 down[R::SLOTS][PB_WARP];
};

template <typename R, typename Filter> struct LaneBands {
    // With three channels the inner chunks cycle through three patterns; otherwise they are alike.
    static constexpr int PERIOD = R::CHANNELS == 3 ? 3 : 1;
    uint4 across[R::CHUNKS][2];
    uint4 down[R::SLOTS];

    static constexpr __device__ bool repeats(int chunk) {
        return Filter::IS_FLAT && chunk >= 0 && R::is_inner_chunk(chunk);
    }

    // What repeats is loaded once, and so takes registers once.
    __device__ LaneBands(const Bands<R> *bands, int lane) {
#pragma unroll
        for (int i = 0; i < R::CHUNKS; i++) {
            const bool again = repeats(i) && repeats(i - PERIOD);
            across[i][0] =
                again ? across[max(i - PERIOD, 0)][0] : __ldg(&bands->across[i][0][lane]);
        }
#pragma unroll
        for (int i = 0; i < R::CHUNKS; i++) {
            const int twin = PERIOD == 1 ? i : repeats(i + 1) ? i + 1 : max(i - 2, 0);
            const bool again = repeats(i) && repeats(twin) && (twin - i + 2) % PERIOD == 0;
            across[i][1] = again ? across[twin][0] : __ldg(&bands->across[i][1][lane]);
        }
#pragma unroll
        for (int i = 0; i < R::SLOTS; i++) {
            const bool again = Filter::IS_FLAT && i > 1 && R::is_inner_slot(i);
            down[i] = again ? down[1] : __ldg(&bands->down[i][lane]);
        }
    }
};

// One step's row sums: an operand for each pair of a lane's 8 bytes.
struct Slot {
    uint2 pairs[4];
};

template <typename R, typename Filter>
static __device__ __forceinline__ Slot filter_across(const uint8_t *rows, const Filter &filter,
                                                     const LaneBands<R, Filter> &bands) {
    using Lane = LaneBands<R, Filter>;
    uint4 upper[2] = {};
    uint4 lower[2] = {};
    const auto add = [&](int chunk, int halves) {
        const uint4 bytes = pb_load_matrices(rows + chunk * WARP_BYTES);
#pragma unroll
        for (int h = 0; h < halves; h++) {
            upper[h] = pb_mma_bytes(bands.across[chunk][h], {bytes.x, bytes.y}, upper[h]);
            lower[h] = pb_mma_bytes(bands.across[chunk][h], {bytes.z, bytes.w}, lower[h]);
        }
    };
    // Where the two halves of the band agree, one product serves both.
#pragma unroll
    for (int chunk = 0; chunk < R::CHUNKS; chunk++) {
        if (Lane::PERIOD == 1 && Lane::repeats(chunk)) {
            add(chunk, 1);
        }
    }
    upper[1] = upper[0];
    lower[1] = lower[0];
#pragma unroll
    for (int chunk = 0; chunk < R::CHUNKS; chunk++) {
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
template <typename R, typename Filter>
static __device__ __forceinline__ void filter_down(uint4 (&sums)[4], const Slot (&ring)[R::SLOTS],
                                                   int oldest, const LaneBands<R, Filter> &bands) {
#pragma unroll
    for (int slot = 0; slot < R::SLOTS; slot++) {
#pragma unroll
        for (int p = 0; p < 4; p++) {
            const uint2 rows = ring[(oldest + slot) % R::SLOTS].pairs[p];
            sums[p] = Filter::multiply(bands.down[slot], rows, sums[p]);
        }
    }
}

template <typename R, typename Filter>
static __device__ __forceinline__ uint2 finish_row(const uint4 (&sums)[4], const Filter &filter,
                                                   bool lower) {
    const auto byte = [&](int i) {
        const uint4 &pair = sums[i / 2];
        const uint2 row = lower ? uint2{pair.z, pair.w} : uint2{pair.x, pair.y};
        // A word of four channels is one pixel, so its first column stands for all.
        return filter.finish(i % 2 == 0 ? row.x : row.y, R::CHANNELS == 4 ? i & 4 : i);
    };
    return {pb_pack_bytes(byte(0), byte(1), byte(2), byte(3)),
            pb_pack_bytes(byte(4), byte(5), byte(6), byte(7))};
}

template <typename R, typename Filter> struct Tiles {
    using Reader = StripReader<R::WIDTH, R::HALO, R::CHANNELS, Filter::REPEATS_EDGES>;
    using Writer = std::conditional_t<R::WRITES_DIRECTLY, DirectWriter, StagedWriter<R::WIDTH>>;
    uint8_t in[R::STAGES][Reader::STEP_BYTES];
    // With either writer, since the host does not know which one the card's code has.
    uint8_t out[2][StagedWriter<R::WIDTH>::STEP_BYTES];
};

struct StripJob {
    pb_image in, out;
    int radius;
    int strip_rows;
    float scale;             // the Filter's own
    uint32_t prefetch_bytes; // of each step, for each strip; 0: none
};

// One barrier a step serves three ends: the step's input has arrived, the last step's input may be
// overwritten, and the last step's output is complete.
template <typename R, typename Filter>
static __device__ __forceinline__ void filter_strip(const StripJob &job, const Bands<R> *all_bands,
                                                    Tiles<R, Filter> &tiles) {
    using Reader = typename Tiles<R, Filter>::Reader;
    using Writer = typename Tiles<R, Filter>::Writer;
    const Strip strip = my_strip(job.in, R::WIDTH, job.strip_rows);
    if (strip.rows <= 0) {
        return;
    }
    const int lane = (int)(threadIdx.x % PB_WARP);
    const int warp_left = (int)(threadIdx.x / PB_WARP * WARP_BYTES);
    const LaneBands<R, Filter> bands(all_bands, lane);
    Reader reader(job.in, strip, job.radius);
#pragma unroll
    for (int step = 0; step < R::STAGES - 1; step++) {
        reader.fetch(tiles.in[step], step);
        pb_commit_copies();
    }
    Writer writer(job.out, strip, -R::SLOTS);

    const Filter filter(job, strip.left + lane_column(), R::CHANNELS);
    const int from = (lane % 8 + lane / 16 * 8) * Reader::PITCH + warp_left + lane / 8 % 2 * 16;

    // Between these steps of output, no window reaches the top or the bottom of the image.
    const int first_whole = steps_to(job.radius - strip.before(job.in.height));
    const int end_whole = (strip.rows + strip.after(job.in.height) - job.radius) >> 4;
    const int steps = steps_to(strip.rows);
    const bool has_edge = reader.has_edge();
    const bool prefetches = R::PREFETCHES && job.prefetch_bytes > 0 && threadIdx.x == 0;
    Slot ring[R::SLOTS] = {};

    // Unrolled so that the ring and the tiles are indexed by constants.
#pragma unroll 1
    for (int first = 0;; first += R::STAGES) {
#pragma unroll
        for (int stage = 0; stage < R::STAGES; stage++) {
            const int in_step = first + stage;
            const int out_step = in_step - (R::SLOTS - 1);
            const int turn = (R::STAGES % 2 == 0 ? stage : in_step) & 1;
            pb_await_copies<R::STAGES - 2>();
            __syncthreads();
            if (has_edge) {
                writer.store_tail(tiles.out[1 - turn], out_step - 1);
                reader.fix_edges(tiles.in[stage]);
                __syncthreads();
            }
            if (out_step >= steps) {
                writer.store(tiles.out[1 - turn], out_step - 1);
                pb_await_copies<0>();
                return;
            }
            // The copies come second, or the products' loads would queue behind them.
            ring[stage % R::SLOTS] = filter_across(tiles.in[stage] + from, filter, bands);
            writer.store(tiles.out[1 - turn], out_step - 1);
            reader.fetch(tiles.in[(stage + R::STAGES - 1) % R::STAGES], in_step + R::STAGES - 1);
            pb_commit_copies();
            if (prefetches) {
                prefetch_step(job.in, strip, (in_step + R::STAGES + 1) * STEP_ROWS - job.radius,
                              (uint32_t)strip.left / R::WIDTH, job.prefetch_bytes);
            }
            if (stage < R::SLOTS - 1 && first == 0) {
                continue;
            }
            uint4 sums[4] = {};
            filter_down(sums, ring, stage + 1, bands);
            if constexpr (!Filter::REPEATS_EDGES) {
                if (out_step < first_whole || out_step >= end_whole) {
                    const int row = out_step * STEP_ROWS + lane_row(pb_thread_anew());
                    filter.fix(sums, strip.image_row(row), strip.image_row(row + 8));
                }
            }
            writer.put(tiles.out[turn], out_step, finish_row<R>(sums, filter, false),
                       finish_row<R>(sums, filter, true));
        }
    }
}

template <typename R, typename Filter>
static __global__ void __launch_bounds__(R::WIDTH, R::SLOTS > MOST_SLOTS_FOR_TWO ? 1 : R::BLOCKS)
    banded_filter(const StripJob job, const Bands<R> *bands) {
    extern __shared__ uint4 strip_tiles[];
    if constexpr (PB_HAS_TENSOR_CORES) {
        filter_strip(job, bands, *(Tiles<R, Filter> *)strip_tiles);
    }
}
