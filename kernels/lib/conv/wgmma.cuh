// An Engine for split.cuh on Hopper's wgmma, which reads the samples from shared memory itself.
//
// A product takes the pixel at one offset in each of 48 runs. Its 64 rows are 8 rows of results for
// each of a run's 8 pixels, so it holds the bands of 8 columns of the mask, and a warp those of
// two. That makes 2r + 8 offsets for 2r + 1 columns, but a thread's only work is to hand over the
// bands.
#pragma once

#include "../core/hopper.cuh"
#include "split.cuh"

namespace pix {

// The tensor cores round toward zero. Up to this radius, that stays far within the tolerance.
constexpr int MOST_SHORT_RADIUS = 8;

// LONG: for a larger one, sums are moved to ordinary floats after each group.
template <int CHANNELS_, bool LONG> struct WgmmaEngine {
    static constexpr int PARTS = 6; // of 8 runs
    static constexpr int AHEAD = 2; // pairs of offsets whose bands are being loaded
    static constexpr int CHANNELS = CHANNELS_, THREADS = WARPGROUP, FLOATS = PARTS * 8 * RUN,
                         MOST_DOWN = LONG ? 2 : 3;
    static constexpr bool COMPILED = HAS_WGMMA;
    static constexpr const char *NAME = LONG ? "wgmma, a group at a time" : "wgmma";

    // A plane holds the first pixel of every run, then the second, and so on. The distance between
    // those is such that 8 neighbouring columns lie in different banks.
    __device__ static unsigned place(unsigned column, int plane) {
        const unsigned pixel = column / CHANNELS;
        return pixel % RUN * ((unsigned)plane / RUN) + pixel / RUN * CHANNELS + column % CHANNELS;
    }
    static int plane(int columns) {
        return RUN * (round_up((ceil_div(columns, RUN * CHANNELS) - 1) * CHANNELS, 8) + CHANNELS);
    }

    // Of the bands: the mask's, the zeros that the warps meet on either side, and those read ahead.
    // An odd number, so that the diagonals lie in different banks.
    __host__ __device__ static int band_columns(int radius) {
        return 2 * radius + 1 + 2 * (RUN - 1 + AHEAD);
    }

    // They are kept in shared memory: in L1 a hit would wait behind the other warps' misses.
    static int kept_vectors(int radius, int groups) {
        return (groups + 1) * GROUP_ROWS * band_columns(radius) / 2;
    }

    // By diagonal, counted through all groups, and by column: heads, and raised remainders.
    static std::vector<uint4> bands(const SplitMask &mask, int groups) {
        const int columns = band_columns(mask.side / 2);
        const auto at = [&](int i) { return mask.at(0, i % columns - (RUN - 1), i / columns); };
        std::vector<uint4> all;
        for (int i = 0; i < 2 * kept_vectors(mask.side / 2, groups); i += 2) {
            all.push_back(
                {at(i).heads, at(i).raised_rests, at(i + 1).heads, at(i + 1).raised_rests});
        }
        return all;
    }

    // With lane = 4g + t, in warp w: row g of either group, for runs 2t and 2t + 1 of each part, at
    // pixel 2w and then at pixel 2w + 1. The products with a remainder are REST_GAIN times too
    // large.
    GroupSums<PARTS> sums[2] = {}, rests[2] = {};
    float4 totals[2][PARTS] = {};

    __device__ static void publish() {
        fence_proxy_async();
    }

    // A product takes two offsets. A register that one reads must not change until it is done.
    __device__ void add(const TensorJob &job, int group, int nth) {
        const int apart = job.ring.plane >> 3;
        const int uniform = __shfl_sync(ALL_LANES, group, 0);
        const auto operand = [&](int g) {
            return operand_in_columns(
                shared_address(conv_ring + group_start(job.ring, uniform + g)), apart);
        };
        SharedOperand runs[] = {operand(0), operand(1)};
        const unsigned thread = thread_anew();
        const auto *band = (const uint2 *)kept_bands(job.ring) + RUN - 1 - thread / WARP * 2 +
                           (nth * GROUP_ROWS + lanes_diagonal(thread)) * band_columns(job.radius);
        uint4 operands[RUN / 2][2];
        const auto fetch = [&](int pair) {
#pragma unroll
            for (int part = 0; part < 2; part++) {
                uint4 &own = operands[pair % (RUN / 2)][part];
                own.x = load_anew(&band[2 * pair].x + part);
                own.z = load_anew(&band[2 * pair + 1].x + part);
            }
        };
        // A warp's lower rows are the next pixel's, and the second half of a row is for the next
        // offset, so half of the words are copies. ptxas would make a plain copy between the
        // products, and so serialise them. An OR with a zero from run time stays before the fence.
        const unsigned zero = (unsigned)job.radius >> 8;
        const auto complete = [&](int pair) {
#pragma unroll
            for (int part = 0; part < 2; part++) {
                uint4 &own = operands[pair][part];
                own.y = operands[(pair + RUN / 2 - 1) % (RUN / 2)][part].z | zero;
                own.w = own.x | zero;
                pin(own);
            }
        };
        operands[RUN / 2 - 1][0].z = operands[RUN / 2 - 1][1].z = 0;
#pragma unroll
        for (int pair = 0; pair < AHEAD; pair++) {
            fetch(pair);
        }
#pragma unroll 1
        for (int left = job.radius + RUN / 2; left > 0; left -= RUN / 2) {
#pragma unroll
            for (int pair = 0; pair < RUN / 2; pair++) {
                if (pair >= left) {
                    break;
                }
                complete(pair);
                wgmma_fence();
#pragma unroll
                for (int g = 0; g < 2; g++) {
                    const SharedOperand heads = runs[g] + 2 * pair * apart;
                    wgmma_mma_async(rests[g], operands[pair][1], heads);
                    wgmma_mma_async(sums[g], operands[pair][0], heads);
                    wgmma_mma_async(rests[g], operands[pair][0], heads + job.ring.plane);
                }
                wgmma_commit_group();
                wgmma_wait_group<1>();
                fetch(pair + AHEAD);
            }
            band += RUN;
            runs[0] = runs[0] + CHANNELS;
            runs[1] = runs[1] + CHANNELS;
        }
#pragma unroll
        for (int g = 0; g < 2; g++) {
            wgmma_wait_group<0>(sums[g]);
            wgmma_wait_group<0>(rests[g]);
#pragma unroll
            for (int p = 0; p < PARTS && LONG; p++) {
                add_sums(totals[g][p], sums[g].parts[p]);
                sums[g].parts[p] = {};
            }
        }
    }

    __device__ void stage(float scale, float *rows) const {
        constexpr int PITCH = FLOATS + STAGED_PADDING;
        const unsigned thread = thread_anew();
        float *mine = rows + thread % WARP / 4 * PITCH + thread / WARP * 2 * CHANNELS;
#pragma unroll
        for (int i = 0; i < 2 * PARTS; i++) {
            // Three parts on, every count of channels starts over.
            const unsigned run = i / 2 % 3 * 8 + thread % 4 * 2 + i % 2;
            float *pixel = mine + run_start<CHANNELS>(run) + i / 6 * 3 * 8 * RUN;
#pragma unroll
            for (int g = 0; g < 2; g++) {
                float4 four = totals[g][i / 2];
                if (!LONG) {
                    four = floats_of(sums[g].parts[i / 2]);
                }
                add_sums(four, rests[g].parts[i / 2], 1 / REST_GAIN);
                pixel[g * GROUP_ROWS * PITCH] = scale * (i % 2 == 0 ? four.x : four.y);
                pixel[g * GROUP_ROWS * PITCH + CHANNELS] = scale * (i % 2 == 0 ? four.z : four.w);
            }
        }
    }
};

} // namespace pix
