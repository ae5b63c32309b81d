// A convolution on the tensor cores, as accurate as one in FP32.
//
// Each sample and each weight is split into a head and a remainder, both FP16. Three of
// their four products are summed in FP32; the fourth is below 2^-22 of the whole. Each strip is
// first scaled by a power of two (range.cuh). Where none fits, it leaves its rows to the FP32
// kernel.
//
// One column of the mask is a product with a band, down the image's columns:
//
//     samples across, each with 8 rows   x   the band, 8 by 8   =   those samples, each with 8 rows
//
// So shared memory holds the image in groups of 8 rows, with a column of a group in one vector.
// Moving on by a column of the mask is then moving on by a pixel's vectors, whatever the channels.
// A block slides down a strip, 16 rows for each row of its threads at a step, over a ring of
// groups.
//
// An Engine multiplies: mma.cuh on any tensor cores, and wgmma.cuh on Hopper's. It supplies:
//   CHANNELS, THREADS, FLOATS    of a row of threads, and of the strip
//   MOST_DOWN                    rows of threads on a multiprocessor
//   COMPILED                     whether this architecture has its instructions
//   plane(columns)               the vectors that hold so many columns
//   place(column, plane)         where one of them lies
//   bands(weights, groups)       its table, from the host
//   kept_vectors(radius, groups) how much of that it wants in shared memory
//   add(job, group, nth)         the share of the mask's nth group, found at `group` in the ring
//   publish()                    lets it see what a thread has put in the ring
//   stage(scale, rows)           its sums to 16 rows of FLOATS + STAGED_PADDING
#pragma once

#include "../core/fp16.cuh"
#include "../core/image.cuh"
#include "../core/ptx.cuh"
#include "leftovers.cuh"
#include "range.cuh"

#include <algorithm>
#include <math.h>
#include <vector>

namespace pix {

constexpr int RUN = 8; // pixels
constexpr int GROUP_ROWS = 8;
constexpr int PAIR_ROWS = 2 * GROUP_ROWS;
constexpr int STAGED_PADDING = 2;
// A lane's two weights depend only on the diagonal of the band in which they start.
constexpr int BAND_DIAGONALS = 16;

PIX_DEVICE int lanes_diagonal(unsigned thread) {
    return (int)(GROUP_ROWS - 1 + 2 * (thread % 4) - thread % WARP / 4);
}

// A remainder is scaled up to stay normal in FP16.
constexpr float REST_GAIN = 2048;
// A new gain means filling the ring again, so after these the FP32 kernel is the faster way on.
constexpr int MOST_NEW_GAINS = 2;

// The ring in shared memory. It is made of pairs of groups, and a group of a plane of heads and a
// plane of remainders.
struct RingShape {
    int groups; // under the mask, for one group of results
    int columns, plane, pairs;
    int kept; // vectors of the bands, which follow the ring
};

struct TensorJob {
    RingShape ring;
    Image in, out;
    const uint4 *bands;
    Leftovers leftovers;
    float scale; // undoes the gain of the weights
    int radius;
    pix_border border;
    bool clamps;
};

extern __shared__ uint4 conv_ring[];

// A group's first vector. Its number may have gone once around the ring.
PIX_DEVICE int group_start(const RingShape &ring, int group) {
    return (group < 2 * ring.pairs ? group : group - 2 * ring.pairs) * 2 * ring.plane;
}

PIX_DEVICE uint4 *kept_bands(const RingShape &ring) {
    return conv_ring + ring.pairs * 4 * ring.plane;
}

// A run is 8 pixels of one channel. Where one starts, if those of a channel are `pixels` apart.
template <int CHANNELS> PIX_DEVICE unsigned run_start(unsigned run, int pixels = RUN) {
    return run / CHANNELS * pixels * CHANNELS + run % CHANNELS;
}

PIX_DEVICE float4 floats_of(uint4 bits) {
    return {__uint_as_float(bits.x), __uint_as_float(bits.y), __uint_as_float(bits.z),
            __uint_as_float(bits.w)};
}

PIX_DEVICE void add_sums(float4 &totals, uint4 sums, float factor = 1) {
    const float4 four = floats_of(sums);
    totals = {fmaf(factor, four.x, totals.x), fmaf(factor, four.y, totals.y),
              fmaf(factor, four.z, totals.z), fmaf(factor, four.w, totals.w)};
}

// Two weights in each word. Lowered and raised are by REST_GAIN.
struct SplitWeights {
    uint32_t heads, lowered_heads, rests, raised_rests;
};

// The mask in FP16, scaled so that its largest weight is just below 2^15.
struct SplitMask {
    const float *weights;
    int side, exponent = 0;

    SplitMask(const float *mask, int radius) : weights(mask), side(2 * radius + 1) {
        float largest = 0;
        for (int i = 0; i < side * side; i++) {
            largest = fmaxf(largest, fabsf(weights[i]));
        }
        exponent = largest > 0 ? 14 - ilogbf(largest) : 0;
    }

    // A lane's two weights for the nth group under a column of the mask, or beside it.
    SplitWeights at(int nth, int column, int diagonal) const {
        const int first = nth * GROUP_ROWS + diagonal - (GROUP_ROWS - 1);
        SplitWeights pairs = {};
        for (int row = std::max(first, 0);
             row < std::min(first + 2, side) && column >= 0 && column < side; row++) {
            const float weight = ldexpf(weights[row * side + column], exponent);
            const float rounded = __half2float(__float2half_rn(weight));
            const int shift = 16 * (row - first);
            pairs.heads |= fp16_bits(rounded) << shift;
            pairs.lowered_heads |= fp16_bits(rounded / REST_GAIN) << shift;
            pairs.rests |= fp16_bits(weight - rounded) << shift;
            pairs.raised_rests |= fp16_bits(REST_GAIN * (weight - rounded)) << shift;
        }
        return pairs;
    }
};

// Splits 8 rows of a column.
PIX_DEVICE void split_group(const float *samples, float gain, uint4 *to, int plane, Range &range) {
    Words<4> heads;
    Words<4> rests;
#pragma unroll
    for (int w = 0; w < 4; w++) {
        const float upper = gain * samples[2 * w];
        const float lower = gain * samples[2 * w + 1];
        heads.words[w] = pack_fp16(upper, lower);
        const float2 rounded = unpack_fp16(heads.words[w]);
        rests.words[w] =
            pack_fp16(REST_GAIN * (upper - rounded.x), REST_GAIN * (lower - rounded.y));
        range.add(samples[2 * w]);
        range.add(samples[2 * w + 1]);
    }
    to[0] = heads.vector(0);
    to[plane] = rests.vector(0);
}

// A thread's columns of 16 rows, a row of threads apart. All their loads are in flight together.
template <typename E> constexpr int PASSES = E::FLOATS / E::THREADS + 1;
template <typename E> using Samples = float[PASSES<E>][PAIR_ROWS];

// `from` is the first of the thread's `columns`, which lie inside the image with all their rows.
template <typename E>
PIX_DEVICE void load_inside(Samples<E> &samples, const uint8_t *from, int pitch, int columns) {
#pragma unroll
    for (int row = 0; row < PAIR_ROWS; row++, from += pitch) {
#pragma unroll
        for (int p = 0; p < PASSES<E>; p++) {
            samples[p][row] =
                p * E::THREADS < columns ? load_once((const float *)from + p * E::THREADS) : 0;
        }
    }
}

// The same anywhere, from the float `first` after the start of pixel `left`.
template <typename E>
PIX_DEVICE void load_near_edge(Samples<E> &samples, const TensorJob &job, int left, unsigned first,
                               int top, int columns) {
    const Image in = job.in[blockIdx.z];
    const int lanes_row = source_of(top + (int)(threadIdx.x % PAIR_ROWS), in.height, job.border);
    int floats[PASSES<E>];
#pragma unroll
    for (int p = 0; p < PASSES<E>; p++) {
        const unsigned column = first + p * E::THREADS;
        const int x = source_of(min(left + (int)(column / E::CHANNELS), in.width + job.radius),
                                in.width, job.border);
        floats[p] = p * E::THREADS < columns && x != NO_SOURCE
                        ? x * E::CHANNELS + (int)(column % E::CHANNELS)
                        : NO_SOURCE;
    }
#pragma unroll
    for (int row = 0; row < PAIR_ROWS; row++) {
        const int y = __shfl_sync(ALL_LANES, max(lanes_row, 0), row);
#pragma unroll
        for (int p = 0; p < PASSES<E>; p++) {
            samples[p][row] = load_once((const float *)in.row(y) + max(floats[p], 0));
        }
    }
    // Apart from the loads, or each would be waited for before the next.
    const unsigned rows = __ballot_sync(ALL_LANES, lanes_row != NO_SOURCE);
#pragma unroll
    for (int i = 0; i < PASSES<E> * PAIR_ROWS; i++) {
        float &sample = samples[i % PASSES<E>][i / PASSES<E>];
        sample =
            (rows >> i / PASSES<E> & 1) != 0 && floats[i % PASSES<E>] != NO_SOURCE ? sample : 0;
    }
}

// A row of threads brings 16 rows from `top` into a pair of the ring.
template <typename E>
PIX_DEVICE void load_pair(const TensorJob &job, RingShape ring, uint4 *pair, int top, float gain,
                          Range &range) {
    const Image in = job.in[blockIdx.z];
    const int left = (int)blockIdx.x * (E::FLOATS / E::CHANNELS) - job.radius;
    const bool inside = left >= 0 && left * E::CHANNELS + ring.columns <= in.width * E::CHANNELS &&
                        top >= 0 && top + PAIR_ROWS <= in.height;
    // Spare threads start left of the tile, so that each warp's load lies in one cache line.
    const bool spare = ring.columns + WARP <= PASSES<E> * E::THREADS;
    const int skew = inside && spare ? left * E::CHANNELS % WARP : 0;
#pragma unroll 1
    for (int done = 0; done < ring.columns; done += PASSES<E> * E::THREADS) {
        const int first = done + (int)thread_anew() - skew;
        const int columns = ring.columns - first;
        Samples<E> samples;
        if (inside) {
            load_inside<E>(samples, in.row(top) + sizeof(float) * (left * E::CHANNELS + first),
                           in.pitch, columns);
        } else {
            load_near_edge<E>(samples, job, left, first, top, columns);
        }
#pragma unroll
        for (int p = 0; p < PASSES<E>; p++) {
            const unsigned column = first + p * E::THREADS;
            uint4 *to = pair + E::place(column, ring.plane);
            if (p * E::THREADS < columns && (p > 0 || first >= 0)) {
                split_group(samples[p], gain, to, ring.plane, range);
                split_group(samples[p] + GROUP_ROWS, gain, to + 2 * ring.plane, ring.plane, range);
            }
        }
    }
}

// Has the strip's own floats of 16 rows brought into L2.
template <typename E> PIX_DEVICE void prefetch_pair(Image in, int top) {
    constexpr int LINE_BYTES = 128;
    const int y = top + (int)(threadIdx.x % PAIR_ROWS);
    constexpr int LINES = E::FLOATS * (int)sizeof(float) / LINE_BYTES;
#pragma unroll
    for (int done = 0; done < LINES; done += E::THREADS / PAIR_ROWS) {
        const int line = done + (int)(thread_anew() / PAIR_ROWS);
        const int byte = ((int)blockIdx.x * LINES + line) * LINE_BYTES;
        if (line < LINES && y < in.height && byte < in.row_bytes) {
            prefetch_line(in.row(y) + byte);
        }
    }
}

template <typename E>
PIX_DEVICE void store_staged(const TensorJob &job, int top, const float *staged, float scale) {
    const Image out = job.out[blockIdx.z];
    const int x = (int)(blockIdx.x * E::FLOATS + thread_anew());
    const int floats = out.row_bytes / (int)sizeof(float) - x;
    uint8_t *to = out.row(top) + sizeof(float) * x;
    const auto store_row = [&](int row, bool whole) {
#pragma unroll
        for (int column = 0; column < E::FLOATS; column += E::THREADS) {
            const float sum =
                scale * staged[row * (E::FLOATS + STAGED_PADDING) + column + threadIdx.x];
            if (whole || column < floats) {
                ((float *)to)[column] = job.clamps ? clamp_to_unit(sum) : sum;
            }
        }
        to += out.pitch;
    };
    if (top + PAIR_ROWS <= out.height && floats > E::FLOATS - E::THREADS) {
#pragma unroll
        for (int row = 0; row < PAIR_ROWS; row++) {
            store_row(row, true);
        }
    } else {
#pragma unroll 1
        for (int row = 0; row < min(PAIR_ROWS, out.height - top); row++) {
            store_row(row, false);
        }
    }
}

// From 32 samples along the strip's diagonal. Every warp takes the same ones, and so needs no
// barrier to agree with the others.
template <typename E> PIX_DEVICE float guess_gain(Image in, int first, int end) {
    const int lane = (int)(threadIdx.x % WARP);
    const int left = (int)blockIdx.x * E::FLOATS;
    constexpr int APART = E::FLOATS / WARP - 1; // floats, so that the samples meet every channel
    const auto *row = (const float *)in.row(first + lane * (end - first) / WARP);
    Range range = Range::empty();
    range.add(__ldg(row + min(left + lane * APART, in.width * E::CHANNELS - 1)));
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        range.largest = max(range.largest, __shfl_xor_sync(ALL_LANES, range.largest, distance));
    }
    return range.likely_gain();
}

// Fills the ring, and convolves the strip from row `first` until `end` or until a step meets
// samples that do not fit the gain. It returns where it stopped, and adds those samples to
// `misfits`. Results leave through the pair that the step has used for the last time.
template <typename E>
PIX_DEVICE int slide(const TensorJob &job, int first, int end, float gain, Range &misfits) {
    const int down = (int)blockDim.y;
    const RingShape ring = job.ring;
    // Each row of threads loads a pair at a step. The first steps only fill the ring.
    const int history = ring.pairs - down;
    const int early = round_up(history, down);
    int pair = (int)threadIdx.y + history - early; // the oldest, and so the next to be loaded
    Range range = Range::empty();
#pragma unroll 1
    for (int step_top = first - early * PAIR_ROWS; step_top < end; step_top += down * PAIR_ROWS) {
        const int top = step_top + (int)threadIdx.y * PAIR_ROWS;
        const int loaded = top + history * PAIR_ROWS - job.radius;
        if ((unsigned)(loaded + down * PAIR_ROWS) < (unsigned)(end + job.radius)) {
            prefetch_pair<E>(job.in[blockIdx.z], loaded + down * PAIR_ROWS);
        }
        if (pair >= 0) {
            load_pair<E>(job, ring, conv_ring + pair * 4 * ring.plane, loaded, gain, range);
        }
        pair += pair + down < ring.pairs ? down : -history;
        if (step_top < first) {
            continue;
        }
        cp_async_wait_group<0>();
        E::publish();
        if (__syncthreads_or(!range.fits(gain))) {
            misfits.add_atomically(range);
            return step_top;
        }
        range = Range::empty();
        auto *staged = (float *)(conv_ring + pair * 4 * ring.plane);
        E sums;
#pragma unroll 1
        for (int nth = 0; nth < ring.groups; nth++) {
            sums.add(job, 2 * pair + nth, nth);
        }
        __syncthreads();
        sums.stage(job.scale, staged);
        __syncthreads();
        store_staged<E>(job, top, staged, inverse_of_power(gain));
        __syncthreads();
    }
    return end;
}

template <typename E>
static __global__ void __launch_bounds__(E::THREADS *E::MOST_DOWN, 1)
    conv_on_tensor_cores(int first_block, const TensorJob job) {
    if constexpr (E::COMPILED) {
        __shared__ Range misfits;
        const int strip = first_block + (int)blockIdx.y;
        const int end = min((strip + 1) * job.leftovers.strip_rows, job.in.height);
        if (threadIdx.x + threadIdx.y == 0) {
            misfits = Range::empty();
        }
        for (int i = (int)(threadIdx.y * E::THREADS + threadIdx.x); i < job.ring.kept;
             i += (int)blockDim.y * E::THREADS) {
            copy_async(kept_bands(job.ring) + i, job.bands + i, VECTOR_BYTES);
        }
        cp_async_commit_group();
        int row = strip * job.leftovers.strip_rows;
        prefetch_pair<E>(job.in[blockIdx.z], row);
        float gain = guess_gain<E>(job.in[blockIdx.z], row, end);
#pragma unroll 1
        for (int gains = 0; gains <= MOST_NEW_GAINS; gains++) {
            row = slide<E>(job, row, end, gain, misfits);
            if (row == end) {
                break;
            }
            __syncthreads();
            gain = misfits.centring_gain();
            if (!misfits.fits(gain)) {
                break;
            }
        }
        if (threadIdx.x + threadIdx.y == 0) {
            job.leftovers.of(blockIdx.z, (int)blockIdx.x, strip) = row;
        }
    }
}

} // namespace pix
