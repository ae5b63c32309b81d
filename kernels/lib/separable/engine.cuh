// A separable filter on any type of samples, as two products with bands of TF32 weights.
//
// A block slides down a strip of the image, whose rows arrive in a ring as they lie in memory. A
// warp has one channel of one or two tiles of 16 pixels. It multiplies 8 rows at a time by the band
// across, and the result, still in its registers, by the band down, which adds it to the sums of
// all the rows that it reaches. The oldest 8 of those are then finished.
//
// Each lane gathers its samples from offsets of its own, and holds weights of its own. So channels,
// borders and alignment cost nothing in the loop, and the weights may vary along a row.
//
// TF32 has 11 bits. Where a type needs more, a number is a head and a rest, and a product is three.
// A zero of the band times a NaN or an infinity would spread it, so a step that meets one is done
// with multiply-adds, over the window alone.
//
// Bytes: each is read once, plus a halo that L2 serves, and written once.
// Instructions: 15 to 35 for each sample, of the 43 that an H100 has at the floor of 16-bit
// samples.
#pragma once

#include "rows.cuh"

namespace pix {

// One compiled kernel, for radii up to REACH.
template <typename T, int REACH_> struct Engine {
    using Sample = T;
    static constexpr int REACH = REACH_;
    static constexpr int TILES = REACH > 16 ? 1 : 2;                      // of a warp
    static constexpr int CHUNKS = (TILE_PIXELS + 2 * REACH) / TILE_DEPTH; // of the band across
    static constexpr int SLOTS = 1 + 2 * REACH / TILE_DEPTH;              // of the band down
    static constexpr int GROUPS = sizeof(T) == 4 ? 1 : 2;                 // of 8 rows, in a step
    static constexpr int ROWS = GROUPS * TILE_DEPTH;
    static constexpr int STAGES = 4;
    // Whether weights and sums need a rest, and whether the samples do.
    static constexpr bool SPLITS = sizeof(T) > 1 && !std::is_same_v<T, __nv_bfloat16>;
    static constexpr bool SPLITS_SAMPLES = SPLITS && !std::is_same_v<T, __half>;
    // On a multiprocessor, which sets the registers of a thread.
    static constexpr int THREADS = REACH > (sizeof(T) == 4 ? 8 : 16) ? 256
                                   : REACH > (SPLITS ? 8 : 16)       ? 384
                                                                     : 512;
};

// A lane's share of an operand. The instruction ignores the low 13 bits of each number.
template <int COUNT> struct Operand {
    uint32_t heads[COUNT], rests[COUNT];

    __device__ void set(int i, float value, bool rounded = true) {
        heads[i] = __float_as_uint(value) + (rounded ? 0x1000 : 0);
        rests[i] = __float_as_uint(value - __uint_as_float(heads[i] & 0xffffe000));
    }
};

// sums += a * b. The tensor cores round toward zero, which adds up too far for FP32 over many
// products. APART keeps that to this one.
template <bool A_SPLIT, bool B_SPLIT, bool APART>
PIX_DEVICE float4 multiply_add(const Operand<4> &a, const Operand<2> &b, float4 sums) {
    float4 part = APART ? float4{} : sums;
    part = A_SPLIT ? mma_tf32(a.rests, b.heads, part) : part;
    part = B_SPLIT ? mma_tf32(a.heads, b.rests, part) : part;
    part = mma_tf32(a.heads, b.heads, part);
    return APART ? float4{sums.x + part.x, sums.y + part.y, sums.z + part.z, sums.w + part.w}
                 : part;
}

// With lane = 4g + t, a float4 holds rows 2t and 2t + 1 of a tile's pixel g, and then of pixel g
// + 8.
template <typename E> class WarpFilter {
    using T = typename E::Sample;
    using Tiles = float4[E::TILES];
    static constexpr int READS = E::CHUNKS + 2 * (E::TILES - 1);

    struct Lane {
        int g, t, channel_byte;
        int pixel; // its first, in the strip

        __device__ Lane(unsigned thread, int channels)
            : g((int)(thread % WARP / 4)), t((int)(thread % 4)),
              channel_byte((int)(thread / WARP % channels * sizeof(T))),
              pixel((int)(thread / WARP / channels) * E::TILES * TILE_PIXELS + g) {}
    };

  public:
    __device__ explicit WarpFilter(const EngineStrip<E> &strip_)
        : strip(strip_), window(strip.job.window) {
        const Lane lane(threadIdx.x, strip.job.channels);
        // The compiler would keep equal weights once, and copy them into place for each
        // instruction.
        const volatile float *weights = strip.weights();
#pragma unroll
        for (int i = 0; i < READS; i++) {
            const uint16_t *columns =
                strip.tables.columns + lane.pixel - lane.g + i * TILE_DEPTH + lane.t;
            offsets[i] = (columns[0] + lane.channel_byte) | (columns[4] + lane.channel_byte) << 16;
        }
#pragma unroll
        for (int i = 0; i < 4 * E::CHUNKS; i++) {
            const int column = i / 4 * TILE_DEPTH + i / 2 % 2 * 4 + lane.t - E::REACH;
            across[i / 4].set(i % 4, weights[column - i % 2 * 8 - lane.g]);
        }
#pragma unroll
        for (int i = 0; i < 2 * E::SLOTS; i++) {
            down[i / 2].set(i % 2,
                            weights[E::REACH - i / 2 * TILE_DEPTH + 2 * lane.t + i % 2 - lane.g]);
        }
#pragma unroll
        for (int i = 0; i < 2 * PLACES; i++) {
            places[i] = strip.place_of(i / 2 * TILE_DEPTH + 2 * lane.t + i % 2) +
                        lane.pixel * strip.pixel_bytes() + lane.channel_byte;
        }
        const int left = strip.left() + lane.pixel - lane.g;
        const bool clipped =
            min(left, strip.job.in.width - left - E::TILES * TILE_PIXELS) < window.radius;
        clipped_pixel = window.border == PIX_BORDER_CLIP && clipped ? lane.pixel : -1;
    }

    __device__ void filter(int step) {
        Tiles rows[E::GROUPS] = {};
        float total = 0;
#pragma unroll
        for (int group = 0; group < E::GROUPS; group++) {
            multiply_across(
                strip.start_of(step, group * TILE_DEPTH + (int)(threadIdx.x % WARP / 4)),
                rows[group]);
#pragma unroll
            for (const float4 &tile : rows[group]) {
                total += fabsf(tile.x) + fabsf(tile.y) + fabsf(tile.z) + fabsf(tile.w);
            }
        }
        // Below this, rounding a head cannot make it infinite.
        const bool ordinary = std::is_integral_v<T> || __all_sync(ALL_LANES, total < 0x1p127F);
#pragma unroll
        for (int group = 0; group < E::GROUPS; group++) {
            if (ordinary) {
                multiply_down(rows[group]);
            } else {
                filter_exactly(step, group);
            }
            if (window.border == PIX_BORDER_CLIP) {
                clip(strip.result_row(step, group * TILE_DEPTH));
            }
            finish(step, group);
        }
    }

  private:
    __device__ void multiply_across(int start, Tiles &tiles) const {
#pragma unroll
        for (int read = 0; read < READS; read++) {
            Operand<2> samples;
            samples.set(0, to_float(strip.at((int)add_half_words(start, offsets[read], 1, 0))),
                        false);
            samples.set(1, to_float(strip.at((int)add_half_words(start, offsets[read], 0, 1))),
                        false);
#pragma unroll
            for (int tile = 0; tile < E::TILES; tile++) {
                if (read >= 2 * tile && read - 2 * tile < E::CHUNKS) {
                    tiles[tile] = multiply_add<E::SPLITS, E::SPLITS_SAMPLES, sizeof(T) == 4>(
                        across[read - 2 * tile], samples, tiles[tile]);
                }
            }
        }
    }

    // The instruction's k of t and t + 4 stand for rows 2t and 2t + 1, so no lane needs another's.
    __device__ void multiply_down(const Tiles &tiles) {
#pragma unroll
        for (int tile = 0; tile < E::TILES; tile++) {
            Operand<4> rows;
            rows.set(0, tiles[tile].x);
            rows.set(1, tiles[tile].z);
            rows.set(2, tiles[tile].y);
            rows.set(3, tiles[tile].w);
#pragma unroll
            for (int slot = 0; slot < E::SLOTS; slot++) {
                sums[slot][tile] = multiply_add<E::SPLITS, E::SPLITS, sizeof(T) == 4>(
                    rows, down[slot], carried(slot, tile));
            }
        }
    }

    __device__ float4 carried(int slot, int tile) const {
        return slot + 1 < E::SLOTS ? sums[slot + 1][tile] : float4{};
    }

    __device__ void filter_exactly(int step, int group) {
        const Lane lane(thread_anew(), strip.job.channels);
        const float *weights = strip.weights();
#pragma unroll
        for (int tile = 0; tile < E::TILES; tile++) {
            float rows[4] = {};
#pragma unroll 1
            for (int away = -window.radius; away <= window.radius; away++) {
#pragma unroll
                for (int i = 0; i < 4; i++) {
                    const int start = strip.start_of(step, group * TILE_DEPTH + 2 * lane.t + i % 2);
                    const int column =
                        strip.tables.columns[E::REACH + lane.pixel + 8 * (2 * tile + i / 2) + away];
                    rows[i] = fmaf(weights[away],
                                   to_float(strip.at(start + column + lane.channel_byte)), rows[i]);
                }
            }
#pragma unroll
            for (int slot = 0; slot < E::SLOTS; slot++) {
                sums[slot][tile] = carried(slot, tile);
            }
#pragma unroll 1
            for (int row = 0; row < TILE_DEPTH; row++) {
                const float near =
                    __shfl_sync(ALL_LANES, row % 2 == 0 ? rows[0] : rows[1], row / 2, 4);
                const float far =
                    __shfl_sync(ALL_LANES, row % 2 == 0 ? rows[2] : rows[3], row / 2, 4);
                const auto add = [&](int away, float &to_near, float &to_far) {
                    if (abs(away) <= window.radius) {
                        to_near = fmaf(weights[away], near, to_near);
                        to_far = fmaf(weights[away], far, to_far);
                    }
                };
#pragma unroll
                for (int slot = 0; slot < E::SLOTS; slot++) {
                    const int away = E::REACH - slot * TILE_DEPTH + row - 2 * lane.t;
                    add(away, sums[slot][tile].x, sums[slot][tile].z);
                    add(away - 1, sums[slot][tile].y, sums[slot][tile].w);
                }
            }
        }
    }

    __device__ void clip(int top) {
        if (clipped_pixel >= 0) {
#pragma unroll
            for (int i = 0; i < E::TILES; i++) {
                const float *gains = strip.tables.gains + clipped_pixel + i * TILE_PIXELS;
                float4 &tile = sums[0][i];
                tile = {tile.x * gains[0], tile.y * gains[0], tile.z * gains[8], tile.w * gains[8]};
            }
        }
        const int height = strip.job.in.height;
        if (min(top, height - top - TILE_DEPTH) < window.radius) {
            const int row = top + 2 * (int)(thread_anew() % 4);
            const float upper = window.gain(row, height);
            const float lower = window.gain(row + 1, height);
#pragma unroll
            for (float4 &tile : sums[0]) {
                tile = {tile.x * upper, tile.y * lower, tile.z * upper, tile.w * lower};
            }
        }
    }

    __device__ void finish(int step, int group) const {
        const int first =
            ((step & 1) * E::ROWS + (group - group % PLACES) * TILE_DEPTH) * strip.job.out_pitch;
#pragma unroll
        for (int i = 0; i < 4 * E::TILES; i++) {
            const float4 tile = sums[0][i / 4];
            const float sum = i % 4 == 0   ? tile.x
                              : i % 4 == 1 ? tile.y
                              : i % 4 == 2 ? tile.z
                                           : tile.w;
            strip.at(places[group % PLACES * 2 + i % 2] + first + i / 2 * 8 * strip.pixel_bytes()) =
                from_float<T>(sum);
        }
    }

    static constexpr int PLACES =
        sizeof(T) == 1 ? 2 : 1; // groups before the rows' misalignments repeat

    const EngineStrip<E> &strip;
    const Window &window;
    uint32_t offsets[READS]; // of the lane's samples in a row of the ring, two in each
    int places[2 * PLACES];  // of its first results, in shared memory
    int clipped_pixel;       // its first, if some of the warp's windows are clipped at the side
    Operand<4> across[E::CHUNKS];
    Operand<2> down[E::SLOTS];
    Tiles sums[E::SLOTS] = {}; // from the oldest rows to the newest
};

template <typename E>
static __global__ void __launch_bounds__(E::THREADS, 1)
    separable_filter(int first_block, const EngineJob job) {
    if constexpr (CODE == 0 || CODE >= TF32_ARCH) {
        extern __shared__ uint4 strip_memory[];
        __shared__ StripTables<E> tables;
        // Without the shuffle the compiler would work this address out again inside the loops.
        const int ring = __shfl_sync(ALL_LANES, (int)__cvta_generic_to_shared(strip_memory), 0);
        const EngineStrip<E> strip = {job, tables, ring,
                                      (first_block + (int)blockIdx.y) * job.strip_rows};
        RowMover<E> mover(strip);
#pragma unroll 1
        for (int step = 0; step < E::STAGES - 1; step++) {
            mover.fetch(step);
        }
        strip.fill_tables();
        __syncthreads();
        WarpFilter<E> warp(strip);
#pragma unroll 1
        for (int step = 0;; step++) {
            cp_async_wait_group<E::STAGES - 2>();
            __syncthreads();
            mover.fetch(step + E::STAGES - 1);
            mover.store(step - 1);
            if (step == strip.steps()) {
                break;
            }
            warp.filter(step);
        }
    }
}

} // namespace pix
