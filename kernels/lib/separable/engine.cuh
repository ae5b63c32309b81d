// A separable filter on any type of samples, as two products with bands of weights.
//
// A block slides down a strip of the image, whose rows arrive in a ring as they lie in memory. A
// warp has one channel of one or two tiles of 16 pixels. It multiplies a step's rows by the band
// across, and the result, still in its registers, by the band down, which adds it to the sums of
// all the rows that it reaches. The oldest of those are then finished.
//
// Each lane gathers its samples from offsets of its own, and holds weights of its own. So channels,
// borders and alignment need no code of their own. Away from a plane's edges, samples move in
// pairs.
//
// A zero of the band times a NaN or an infinity would spread it, so a step that meets one is done
// with multiply-adds, over the window alone.
//
// Bytes: each is read once, plus a halo that L2 serves, and written once.
// Instructions: the weights and sums leave room for only 12 to 16 warps on a multiprocessor. So
// from radius 9 on, the length of a warp's own path through a step sets the time.
#pragma once

#include "operands.cuh"
#include "rows.cuh"

namespace pix {

// One compiled kernel, for radii from LEAST to REACH.
template <typename T, int LEAST_, int REACH_> struct Engine : Precision<T> {
    using Sample = T;
    static constexpr int LEAST = LEAST_, REACH = REACH_;
    static constexpr int ROWS = 16;                       // of a step
    static constexpr int GROUPS = Precision<T>::PER_WORD; // of 8 rows, in a slice of that
    static constexpr int SLICE = GROUPS * GROUP_OF_ROWS;  // which is an mma's k
    static constexpr int TILES = REACH > 16 && sizeof(T) == 4 ? 1 : 2;      // of a warp
    static constexpr int CHUNKS = ceil_div(TILE_PIXELS + 2 * REACH, SLICE); // of the band across
    static constexpr int SLOTS = GROUPS + 2 * REACH / GROUP_OF_ROWS;        // of the band down
    static constexpr int STAGES = 3;
    static constexpr bool ADDS_APART = sizeof(T) == 4 && REACH > 16;
    // On a multiprocessor, which sets the registers of a thread.
    static constexpr int THREADS = REACH > 16 ? 256 : REACH > 8 && sizeof(T) > 1 ? 384 : 512;
};

// With lane = 4g + t, a float4 holds rows 2t and 2t + 1 of one pixel of a tile, and then of
// another.
template <typename E> class WarpFilter {
    using T = typename E::Sample;
    using Bits = typename Operand<T, 2>::Bits;
    using Tiles = float4[E::TILES];
    static constexpr int PER_WORD = E::PER_WORD;
    static constexpr int PIXELS = E::TILES * TILE_PIXELS;
    static constexpr int READS = (PIXELS + 2 * E::REACH) / 8; // of two samples a lane
    using Row = uint32_t[2 * READS / PER_WORD];               // a lane's share of it
    struct alignas(2 * sizeof(T)) Pair {
        T first, second;
    };

    // In a plane its two pixels are neighbours. With channels that would cause bank conflicts.
    struct Lane {
        int g, t, channel_byte;
        int left;         // of the warp, in the strip
        int first, apart; // its pixels, in a tile

        __device__ Lane(unsigned thread, int channels)
            : g((int)(thread % WARP / 4)), t((int)(thread % 4)),
              channel_byte((int)(thread / WARP % channels * sizeof(T))),
              left((int)(thread / WARP / channels) * PIXELS), first(channels == 1 ? 2 * g : g),
              apart(channels == 1 ? 1 : 8) {}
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
            const uint16_t *columns = strip.tables.columns + lane.left + 8 * i + PER_WORD * lane.t;
            offsets[i] = (columns[0] + lane.channel_byte) |
                         (columns[PER_WORD == 1 ? 4 : 1] + lane.channel_byte) << 16;
        }
        const auto set = [&](auto &operand, int word, int away, float gain) {
            operand.set(word, gain * weights[away], PER_WORD == 1 ? 0 : gain * weights[away + 1]);
        };
#pragma unroll
        for (int i = 0; i < 4 * E::CHUNKS; i++) {
            const int column = (i / 2 * 4 + lane.t) * PER_WORD - E::REACH;
            set(across[i / 4], i % 4, column - i % 2 * lane.apart - lane.first, E::ACROSS_GAIN);
        }
#pragma unroll
        for (int i = 0; i < 2 * E::SLOTS; i++) {
            const int row = 2 * lane.t + i % 2 * (PER_WORD == 1 ? 1 : GROUP_OF_ROWS);
            set(down[i / 2], i % 2, E::REACH + row - i / 2 * GROUP_OF_ROWS - lane.g, E::DOWN_GAIN);
        }
#pragma unroll
        for (int i = 0; i < 2 * PLACES; i++) {
            places[i] = strip.place_of(i / 2 * GROUP_OF_ROWS + 2 * lane.t + i % 2) +
                        (lane.left + lane.first) * strip.pixel_bytes() + lane.channel_byte;
        }
        const int left = strip.left() + lane.left;
        has_pixels = left < strip.job.out.width;
        const int margin =
            min(left + window.shift, strip.job.in.width - left - window.shift - PIXELS);
        gathers = !strip.job.in_pairs || margin < E::REACH;
        const bool clipped = window.border == PIX_BORDER_CLIP && margin < window.radius;
        clipped_pixel = clipped ? lane.left + lane.first : -1;
    }

    bool has_pixels;

    __device__ void filter(int step, int slice) {
        Tiles rows[E::GROUPS] = {};
        Row samples[E::GROUPS];
        if (gathers) {
            read<true>(step, slice, samples);
        } else {
            read<false>(step, slice, samples);
        }
        float total = 0; // a bad sample spoils its row in all the pixels of a tile
#pragma unroll
        for (int group = 0; group < E::GROUPS; group++) {
            multiply_across(samples[group], rows[group]);
#pragma unroll
            for (const float4 &tile : rows[group]) {
                total += fabsf(tile.x) + fabsf(tile.y) +
                         (PER_WORD == 1 ? fabsf(tile.z) + fabsf(tile.w) : -0.0F);
            }
        }
        // Below this, rounding a head to TF32 cannot make it infinite.
        if (std::is_integral_v<T> || __all_sync(ALL_LANES, total < 0x1p127F)) {
            multiply_down(rows[0], rows[E::GROUPS - 1]);
        } else {
#pragma unroll
            for (int i = 0; i < E::SLOTS * E::TILES; i++) {
                sums[i / E::TILES][i % E::TILES] = carried(i / E::TILES, i % E::TILES);
            }
#pragma unroll 1
            for (int group = 0; group < E::GROUPS; group++) {
                add_exactly(step, slice, group);
            }
        }
        if (window.border == PIX_BORDER_CLIP) {
            clip(strip.result_row(step, slice));
        }
        if (strip.job.out_pairs) {
            finish<true>(step, slice);
        } else {
            finish<false>(step, slice);
        }
    }

  private:
    __device__ int apart() const {
        return strip.job.channels == 1 ? 1 : 8;
    }

    template <bool GATHERS>
    __device__ void read(int step, int slice, Row (&rows)[E::GROUPS]) const {
#pragma unroll
        for (int group = 0; group < E::GROUPS; group++) {
            const int start =
                strip.start_of(step, slice + group * GROUP_OF_ROWS + (int)(threadIdx.x % WARP / 4));
            const auto address = [&](int nth) {
                return (int)add_half_words(start, offsets[nth / 2], 1 - nth % 2, nth % 2);
            };
#pragma unroll
            for (int word = 0; word < 2 * READS / PER_WORD; word++) {
                using Both = std::conditional_t<sizeof(T) == 1, uint16_t, uint32_t>;
                uint32_t &bits = rows[group][word];
                if (!GATHERS) {
                    bits = strip.template at<Both>(address(0) + word * 4 * (int)sizeof(Both));
                    bits = sizeof(T) == 1 ? __byte_perm(bits, 0, 0x4140) : bits;
                } else if constexpr (PER_WORD == 1) {
                    bits = strip.template at<Bits>(address(word));
                } else {
                    bits = __byte_perm(strip.template at<Bits>(address(2 * word)),
                                       strip.template at<Bits>(address(2 * word + 1)), 0x5410);
                }
            }
        }
    }

    __device__ void multiply_across(const Row &row, Tiles &tiles) const {
#pragma unroll
        for (int read = 0; read < ceil_div(READS, PER_WORD); read++) {
            Operand<T, 2> samples;
#pragma unroll
            for (int word = 2 * read; word < 2 * read + 2; word++) {
                samples.set_samples(word % 2, word < 2 * READS / PER_WORD ? row[word] : 0);
            }
#pragma unroll
            for (int tile = 0; tile < E::TILES; tile++) {
                const int chunk = read - tile * TILE_PIXELS / E::SLICE;
                if (chunk >= 0 && chunk < E::CHUNKS) {
                    tiles[tile] = multiply_add<E::SPLITS_SAMPLES, E::ADDS_APART>(
                        across[chunk], samples, tiles[tile]);
                }
            }
        }
    }

    // In TF32, the instruction's k of t and t + 4 stand for rows 2t and 2t + 1. So no lane needs
    // another's.
    __device__ void multiply_down(const Tiles &upper, const Tiles &lower) {
#pragma unroll
        for (int tile = 0; tile < E::TILES; tile++) {
            Operand<T, 4> rows;
            rows.set(0, upper[tile].x, upper[tile].y);
            rows.set(1, upper[tile].z, upper[tile].w);
            rows.set(2, PER_WORD == 1 ? lower[tile].y : lower[tile].x, lower[tile].y);
            rows.set(3, PER_WORD == 1 ? lower[tile].w : lower[tile].z, lower[tile].w);
#pragma unroll
            for (int slot = 0; slot < E::SLOTS; slot++) {
                sums[slot][tile] =
                    multiply_add<E::SPLITS, E::ADDS_APART>(rows, down[slot], carried(slot, tile));
            }
        }
    }

    __device__ float4 carried(int slot, int tile) const {
        return slot + E::GROUPS < E::SLOTS ? sums[slot + E::GROUPS][tile] : float4{};
    }

    __device__ void add_exactly(int step, int slice, int group) {
        const Lane lane(thread_anew(), strip.job.channels);
        const float *weights = strip.weights();
#pragma unroll
        for (int tile = 0; tile < E::TILES; tile++) {
            float rows[4] = {};
#pragma unroll 1
            for (int away = -window.radius; away <= window.radius; away++) {
#pragma unroll
                for (int i = 0; i < 4; i++) {
                    const int start =
                        strip.start_of(step, slice + group * GROUP_OF_ROWS + 2 * lane.t + i % 2);
                    const int column =
                        strip.tables.columns[E::REACH + lane.left + tile * TILE_PIXELS +
                                             lane.first + i / 2 * lane.apart + away];
                    rows[i] = fmaf(weights[away],
                                   to_float(strip.at(start + column + lane.channel_byte)), rows[i]);
                }
            }
#pragma unroll 1
            for (int row = 0; row < GROUP_OF_ROWS; row++) {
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
                    const int away = E::REACH + (group - slot) * GROUP_OF_ROWS + row - 2 * lane.t;
                    add(away, sums[slot][tile].x, sums[slot][tile].z);
                    add(away - 1, sums[slot][tile].y, sums[slot][tile].w);
                }
            }
        }
    }

    __device__ void clip(int top) {
        if (clipped_pixel >= 0) {
#pragma unroll
            for (int i = 0; i < E::GROUPS * E::TILES; i++) {
                const float *gains =
                    strip.tables.gains + clipped_pixel + i % E::TILES * TILE_PIXELS;
                float4 &tile = sums[i / E::TILES][i % E::TILES];
                const float other = gains[apart()];
                tile = {tile.x * gains[0], tile.y * gains[0], tile.z * other, tile.w * other};
            }
        }
        const int height = strip.job.in.height;
        if (min(top, height - top - E::SLICE) < window.radius) {
#pragma unroll
            for (int group = 0; group < E::GROUPS; group++) {
                const int row = top + group * GROUP_OF_ROWS + 2 * (int)(thread_anew() % 4);
                const float upper = window.gain(row, height);
                const float lower = window.gain(row + 1, height);
#pragma unroll
                for (float4 &tile : sums[group]) {
                    tile = {tile.x * upper, tile.y * lower, tile.z * upper, tile.w * lower};
                }
            }
        }
    }

    template <bool PAIRS> __device__ void finish(int step, int slice) const {
        const int pixel_bytes = PAIRS ? (int)sizeof(T) : strip.pixel_bytes();
#pragma unroll
        for (int row = 0; row < 2 * E::GROUPS; row++) {
            const int group = row / 2;
            const int first =
                places[row % (2 * PLACES)] +
                ((step & 1) * E::ROWS + slice + (group - group % PLACES) * GROUP_OF_ROWS) *
                    strip.job.out_pitch;
#pragma unroll
            for (int tile = 0; tile < E::TILES; tile++) {
                const float4 sum = sums[group][tile];
                const Pair pair = {from_float<T>(row % 2 == 0 ? sum.x : sum.y),
                                   from_float<T>(row % 2 == 0 ? sum.z : sum.w)};
                const int place = first + tile * TILE_PIXELS * pixel_bytes;
                if (PAIRS) {
                    strip.template at<Pair>(place) = pair;
                } else {
                    strip.at(place) = pair.first;
                    strip.at(place + apart() * pixel_bytes) = pair.second;
                }
            }
        }
    }

    static constexpr int PLACES =
        sizeof(T) == 1 ? 2 : 1; // groups before the rows' misalignments repeat

    const EngineStrip<E> &strip;
    const Window &window;
    uint32_t offsets[READS]; // of the lane's samples in a row of the ring, two in each
    int places[2 * PLACES];  // of its first results, in shared memory
    bool gathers;            // or its samples are evenly spaced pairs
    int clipped_pixel;       // its first, if some of the warp's windows are clipped at the side
    Operand<T, 4> across[E::CHUNKS];
    Operand<T, 2> down[E::SLOTS];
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
#pragma unroll 1
            for (int slice = 0; slice < E::ROWS && warp.has_pixels; slice += E::SLICE) {
                warp.filter(step, slice);
            }
        }
    }
}

} // namespace pix
