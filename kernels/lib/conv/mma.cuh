// An Engine for split.cuh on mma, which every card with tensor cores has.
//
// A warp takes 8 runs in each of two groups. What serves pixel i + 1 of each run under one column
// of the mask serves pixel i under the next, so a column costs one load and 16 products.
#pragma once

#include "split.cuh"

namespace pix {

template <int CHANNELS_> struct MmaEngine {
    static constexpr int CHANNELS = CHANNELS_, THREADS = 3 * WARP, FLOATS = 3 * 8 * RUN,
                         MOST_DOWN = 4;
    static constexpr bool COMPILED = HAS_TENSOR_CORES;
    static constexpr const char *NAME = "mma";

    // A pixel of padding after each run spreads the runs over the banks.
    __host__ __device__ static unsigned place(unsigned column, int /*plane*/) {
        return column + column / (RUN * CHANNELS) * CHANNELS;
    }
    static int plane(int columns) {
        return (int)place(columns, 0);
    }

    static int kept_vectors(int /*radius*/, int /*groups*/) {
        return 0;
    }

    // By group, column and diagonal, with two more columns, since `add` reads ahead.
    static std::vector<uint4> bands(const SplitMask &mask, int groups) {
        std::vector<uint4> all;
        for (int i = 0; i < (groups * mask.side + 2) * BAND_DIAGONALS; i++) {
            const int column = i / BAND_DIAGONALS;
            const SplitWeights both =
                mask.at(column / mask.side, column % mask.side, i % BAND_DIAGONALS);
            all.push_back({both.heads, both.lowered_heads, both.rests, 0});
        }
        return all;
    }

    // With lane = 4g + t, for each pixel of the warp's run g: rows 2t and 2t + 1 of either group.
    float4 pixels[RUN] = {};

    __device__ static void publish() {}

    // The tensor cores round toward zero, so their sums are kept short, and added up here.
    __device__ void add(const TensorJob &job, int group, int nth) {
        const int lane = (int)(threadIdx.x % WARP);
        const int side = 2 * job.radius + 1;
        const uint4 *run = conv_ring + group_start(job.ring, group + lane / 8 % 2) +
                           lane / 16 * job.ring.plane +
                           run_start<CHANNELS>(threadIdx.x / WARP * 8 + lane % 8, RUN + 1);
        const uint4 *band = job.bands + nth * side * BAND_DIAGONALS + lanes_diagonal(threadIdx.x);
        uint4 window[RUN];
#pragma unroll
        for (int i = 0; i < RUN - 1; i++) {
            window[i] = ldmatrix(run + i * CHANNELS);
        }
        uint4 next[] = {load_now(band), load_now(band + BAND_DIAGONALS)};
#pragma unroll 1
        for (int left = side; left > 0; left -= RUN) {
            uint4 sums[RUN] = {};
#pragma unroll
            for (int j = 0; j < RUN; j++) {
                if (j % 2 == 1 && j >= left) { // a side is odd
                    break;
                }
                const uint4 weights = next[j % 2];
                next[j % 2] = load_now(band + (j + 2) * BAND_DIAGONALS);
                window[(j + RUN - 1) % RUN] =
                    ldmatrix(run + (j == 0 ? RUN - 1 : RUN + j) * CHANNELS);
#pragma unroll
                for (int i = 0; i < RUN; i++) {
                    sums[i] = mma_fp16(window[(j + i) % RUN], uint2{weights.x, weights.y}, sums[i]);
                }
#pragma unroll
                for (int i = 0; i < RUN; i++) {
                    const uint4 both = window[(j + i) % RUN];
                    sums[i] = mma_fp16(uint2{both.x, both.y}, weights.z, sums[i]);
                }
            }
#pragma unroll
            for (int i = 0; i < RUN; i++) {
                add_sums(pixels[i], sums[i]);
            }
            run += (RUN + 1) * CHANNELS;
            band += RUN * BAND_DIAGONALS;
        }
    }

    __device__ void stage(float scale, float *rows) const {
        constexpr int PITCH = FLOATS + STAGED_PADDING;
        float *mine = rows + 2 * (threadIdx.x % 4) * PITCH + run_start<CHANNELS>(threadIdx.x / 4);
#pragma unroll
        for (int i = 0; i < RUN; i++, mine += CHANNELS) {
            mine[0] = scale * pixels[i].x;
            mine[PITCH] = scale * pixels[i].y;
            mine[GROUP_ROWS * PITCH] = scale * pixels[i].z;
            mine[(GROUP_ROWS + 1) * PITCH] = scale * pixels[i].w;
        }
    }
};

} // namespace pix
