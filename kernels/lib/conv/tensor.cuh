// A convolution on the tensor cores, as accurate as one in FP32.
//
// Each sample and each weight is split into a half and the half nearest to its remainder. Three of
// their four products are summed in FP32; the fourth is below 2^-22 of the whole.
//
// One column of the mask is a product with a band, down the image's columns:
//
//     16 samples across, each with 8 rows   x   the band, 8 by 8   =   16 samples, each with 8 rows
//
// So shared memory holds the image in groups of 8 rows, with a column of a group in one vector. Moving
// on by a column of the mask is then moving on by a pixel's vectors, whatever the channels. A warp
// takes 8 runs of 8 pixels of one channel, in two groups. What serves pixel i + 1 of each run under
// one column of the mask serves pixel i under the next, so a column costs one load and 16 products.
//
// A block slides down a strip, 16 rows for each row of its warps at a step, over a ring of groups.
#pragma once

#include "../core/halves.cuh"
#include "../core/image.cuh"
#include "../core/ptx.cuh"

namespace pix {

constexpr int RUN = 8; // pixels
constexpr int GROUP_ROWS = 8;
constexpr int WARP_ROWS = 2 * GROUP_ROWS;
constexpr int THREADS_ACROSS = 3 * WARP;
constexpr int MOST_WARPS_DOWN = 4;
constexpr int STRIP_FLOATS = THREADS_ACROSS / WARP * 8 * RUN;
constexpr int STAGED_PITCH = STRIP_FLOATS + 2;
constexpr int BAND_DIAGONALS = 16;

// Samples are halved, so that those of 16 bits fit. A remainder is scaled up to stay a normal half.
constexpr float SAMPLE_GAIN = 0.5F, REST_GAIN = 2048;
// A block whose largest sample so far lies outside this range, and is not 0, works in FP32.
constexpr float LEAST_PEAK = 0x1p-13F, MOST_PEAK = 131000;

struct TensorJob {
    Image in, out;
    // For each group under the mask, column of it, and diagonal of the band: two weights as halves,
    // the same over REST_GAIN, and their remainders.
    const uint4 *bands;
    const float *mask;
    float scale; // undoes the gains of samples and weights
    int radius, steps;
    pix_border border;
    bool clamps;
};

// The ring in shared memory. It is made of pairs of groups, and a group of a plane of halves and a
// plane of remainders. A pixel of padding after each run spreads the runs over the banks.
struct RingShape {
    int groups; // under the mask, for one group of results
    int columns, plane, pairs;

    __host__ __device__ RingShape(int radius, int channels, int warps_down)
        : groups(1 + ceil_div(2 * radius, GROUP_ROWS)), columns(STRIP_FLOATS + 2 * radius * channels),
          plane(columns + columns / (RUN * channels) * channels), pairs(warps_down + groups / 2) {}

    __host__ __device__ size_t bytes() const {
        return (size_t)pairs * 4 * plane * VECTOR_BYTES;
    }
};

extern __shared__ uint4 conv_ring[];

// Splits 8 rows of a column. Returns the largest of their bits without the sign, which puts
// infinities and NaN above all numbers.
PIX_DEVICE uint32_t split_group(const float *samples, uint4 *to, int plane) {
    Words<4> halves;
    Words<4> rests;
    uint32_t peak = 0;
#pragma unroll
    for (int w = 0; w < 4; w++) {
        const float upper = SAMPLE_GAIN * samples[2 * w];
        const float lower = SAMPLE_GAIN * samples[2 * w + 1];
        halves.words[w] = pack_halves(upper, lower);
        const float2 rounded = unpack_halves(halves.words[w]);
        rests.words[w] = pack_halves(REST_GAIN * (upper - rounded.x), REST_GAIN * (lower - rounded.y));
        peak = max(peak, max(2 * __float_as_uint(samples[2 * w]), 2 * __float_as_uint(samples[2 * w + 1])));
    }
    to[0] = halves.vector(0);
    to[plane] = rests.vector(0);
    return peak;
}

// A thread's columns of 16 rows, a block's width apart. All their loads are in flight together.
constexpr int PASSES = 3;
using Samples = float[PASSES][WARP_ROWS];

// `from` is the first of the thread's `columns`, which lie inside the image with all their rows.
PIX_DEVICE void load_inside(Samples &samples, const uint8_t *from, int pitch, int columns) {
#pragma unroll
    for (int row = 0; row < WARP_ROWS; row++, from += pitch) {
#pragma unroll
        for (int p = 0; p < PASSES; p++) {
            samples[p][row] = p * THREADS_ACROSS < columns ? __ldg((const float *)from + p * THREADS_ACROSS) : 0;
        }
    }
}

// The same anywhere, from the float `first` after the start of pixel `left`.
template <int CHANNELS>
PIX_DEVICE void load_near_edge(Samples &samples, const TensorJob &job, int left, unsigned first, int top, int columns) {
    const Image in = job.in[blockIdx.z];
    const int lanes_row = source_of(top + (int)(threadIdx.x % WARP_ROWS), in.height, job.border);
    int floats[PASSES];
#pragma unroll
    for (int p = 0; p < PASSES; p++) {
        const unsigned column = first + p * THREADS_ACROSS;
        const int x = source_of(min(left + (int)(column / CHANNELS), in.width + job.radius), in.width, job.border);
        floats[p] = p * THREADS_ACROSS < columns && x != NO_SOURCE ? x * CHANNELS + (int)(column % CHANNELS) : NO_SOURCE;
    }
#pragma unroll
    for (int row = 0; row < WARP_ROWS; row++) {
        const int y = __shfl_sync(ALL_LANES, lanes_row, row);
#pragma unroll
        for (int p = 0; p < PASSES; p++) {
            samples[p][row] = y != NO_SOURCE && floats[p] != NO_SOURCE ? __ldg((const float *)in.row(y) + floats[p]) : 0;
        }
    }
}

// A row of warps brings 16 rows from `top` into a pair of the ring. Returns the thread's peak.
template <int CHANNELS>
PIX_DEVICE uint32_t load_pair(const TensorJob &job, RingShape ring, uint4 *pair, int top) {
    const Image in = job.in[blockIdx.z];
    const int left = (int)blockIdx.x * (STRIP_FLOATS / CHANNELS) - job.radius;
    const bool inside = left >= 0 && left * CHANNELS + ring.columns <= in.width * CHANNELS && top >= 0 &&
                        top + WARP_ROWS <= in.height;
    uint32_t peak = 0;
#pragma unroll 1
    for (int done = 0; done < ring.columns; done += PASSES * THREADS_ACROSS) {
        const unsigned first = done + threadIdx.x;
        const int columns = ring.columns - (int)first;
        Samples samples;
        if (inside) {
            load_inside(samples, in.row(top) + sizeof(float) * (left * CHANNELS + first), in.pitch, columns);
        } else {
            load_near_edge<CHANNELS>(samples, job, left, first, top, columns);
        }
#pragma unroll
        for (int p = 0; p < PASSES; p++) {
            const unsigned column = first + p * THREADS_ACROSS;
            uint4 *to = pair + column + column / (RUN * CHANNELS) * CHANNELS;
            if (p * THREADS_ACROSS < columns) {
                peak = max(peak, max(split_group(samples[p], to, ring.plane),
                                     split_group(samples[p] + GROUP_ROWS, to + 2 * ring.plane, ring.plane)));
            }
        }
    }
    return peak;
}

// Has the strip's own floats of 16 rows brought into L2, a line for each thread.
PIX_DEVICE void prefetch_pair(Image in, int top) {
    constexpr int LINE_BYTES = 128;
    const int y = top + (int)(threadIdx.x % WARP_ROWS);
    const int byte = (int)(blockIdx.x * STRIP_FLOATS * sizeof(float) + threadIdx.x / WARP_ROWS * LINE_BYTES);
    if (y < in.height && byte < in.row_bytes) {
        prefetch_line(in.row(y) + byte);
    }
}

// With lane = 4g + t, for each pixel of the warp's run g: rows 2t and 2t + 1 of either group.
struct RunSums {
    float4 pixels[RUN] = {};

    // Adds one group's share under the whole width of the mask. The tensor cores round toward zero,
    // so their sums are kept short, and added up here.
    template <int CHANNELS> __device__ void add(const uint4 *run, const uint4 *band, int side) {
        uint4 window[RUN];
#pragma unroll
        for (int i = 0; i < RUN - 1; i++) {
            window[i] = load_matrices(run + i * CHANNELS);
        }
        uint4 next = __ldg(band);
#pragma unroll 1
        for (int left = side; left > 0; left -= RUN) {
            uint4 sums[RUN] = {};
#pragma unroll
            for (int j = 0; j < RUN; j++) {
                if (j % 2 == 1 && j >= left) { // a side is odd
                    break;
                }
                const uint4 weights = next;
                next = __ldg(band + (j + 1) * BAND_DIAGONALS);
                window[(j + RUN - 1) % RUN] = load_matrices(run + (j == 0 ? RUN - 1 : RUN + j) * CHANNELS);
#pragma unroll
                for (int i = 0; i < RUN; i++) {
                    sums[i] = mma_halves(window[(j + i) % RUN], uint2{weights.x, weights.y}, sums[i]);
                }
#pragma unroll
                for (int i = 0; i < RUN; i++) {
                    const uint4 both = window[(j + i) % RUN];
                    sums[i] = mma_halves(uint2{both.x, both.y}, weights.z, sums[i]);
                }
            }
#pragma unroll
            for (int i = 0; i < RUN; i++) {
                pixels[i] = {pixels[i].x + __uint_as_float(sums[i].x), pixels[i].y + __uint_as_float(sums[i].y),
                             pixels[i].z + __uint_as_float(sums[i].z), pixels[i].w + __uint_as_float(sums[i].w)};
            }
            run += (RUN + 1) * CHANNELS;
            band += RUN * BAND_DIAGONALS;
        }
    }
};

// Where the lane's run starts, among runs that are `pixels` apart.
template <int CHANNELS> PIX_DEVICE int run_start(unsigned run_of_warp, int pixels) {
    const unsigned run = threadIdx.x / WARP * 8 + run_of_warp;
    return (int)(run / CHANNELS * pixels * CHANNELS + run % CHANNELS);
}

// `oldest` is the pair where the warp's window starts.
template <int CHANNELS> PIX_DEVICE RunSums multiply(const TensorJob &job, RingShape ring, int oldest) {
    const int lane = (int)(threadIdx.x % WARP);
    const int side = 2 * job.radius + 1;
    const uint4 *run = conv_ring + lane / 16 * ring.plane + run_start<CHANNELS>(lane % 8, RUN + 1);
    const uint4 *band = job.bands + GROUP_ROWS - 1 + 2 * (lane % 4) - lane / 4;
    int group = 2 * oldest + lane / 8 % 2;
    RunSums sums;
#pragma unroll 1
    for (int left = ring.groups; left > 0; left--, band += side * BAND_DIAGONALS) {
        sums.add<CHANNELS>(run + group * 2 * ring.plane, band, side);
        group = group + 1 < 2 * ring.pairs ? group + 1 : 0;
    }
    return sums;
}

template <int CHANNELS> PIX_DEVICE void stage(const RunSums &sums, float scale, float *staged) {
    float *mine = staged + 2 * (threadIdx.x % 4) * STAGED_PITCH + run_start<CHANNELS>(threadIdx.x % WARP / 4, RUN);
#pragma unroll
    for (int i = 0; i < RUN; i++, mine += CHANNELS) {
        mine[0] = scale * sums.pixels[i].x;
        mine[STAGED_PITCH] = scale * sums.pixels[i].y;
        mine[GROUP_ROWS * STAGED_PITCH] = scale * sums.pixels[i].z;
        mine[(GROUP_ROWS + 1) * STAGED_PITCH] = scale * sums.pixels[i].w;
    }
}

// The same results by the textbook's loop, for samples that halves cannot hold. A band would also
// spread a NaN or an infinity beyond its window.
template <int CHANNELS> PIX_DEVICE void stage_in_fp32(const TensorJob &job, int top, float *staged) {
    const Image in = job.in[blockIdx.z];
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < WARP_ROWS * STRIP_FLOATS; i += THREADS_ACROSS) {
        const unsigned column = i % STRIP_FLOATS;
        const int pixel = min((int)((blockIdx.x * STRIP_FLOATS + column) / CHANNELS), in.width - 1);
        const float *weight = job.mask;
        float sum = 0;
#pragma unroll 1
        for (int down = -job.radius; down <= job.radius; down++) {
            const int y = source_of(top + (int)(i / STRIP_FLOATS) + down, in.height, job.border);
            const float *row = (const float *)in.row(y) + column % CHANNELS;
#pragma unroll 2
            for (int right = -job.radius; right <= job.radius; right++, weight++) {
                const int x = source_of(pixel + right, in.width, job.border);
                sum = fmaf(x != NO_SOURCE && y != NO_SOURCE ? __ldg(row + x * CHANNELS) : 0, __ldg(weight), sum);
            }
        }
        staged[i / STRIP_FLOATS * STAGED_PITCH + column] = sum;
    }
}

PIX_DEVICE void store_staged(const TensorJob &job, int top, const float *staged) {
    const Image out = job.out[blockIdx.z];
    const int x = (int)(blockIdx.x * STRIP_FLOATS + threadIdx.x);
    const int floats = out.row_bytes / (int)sizeof(float) - x;
    uint8_t *to = out.row(top) + sizeof(float) * x;
    const auto store_row = [&](int row, bool whole) {
#pragma unroll
        for (int column = 0; column < STRIP_FLOATS; column += THREADS_ACROSS) {
            const float sum = staged[row * STAGED_PITCH + column + threadIdx.x];
            if (whole || column < floats) {
                ((float *)to)[column] = job.clamps ? __saturatef(sum) : sum;
            }
        }
        to += out.pitch;
    };
    if (top + WARP_ROWS <= out.height && floats > THREADS_ACROSS) {
#pragma unroll
        for (int row = 0; row < WARP_ROWS; row++) {
            store_row(row, true);
        }
    } else {
#pragma unroll 1
        for (int row = 0; row < min(WARP_ROWS, out.height - top); row++) {
            store_row(row, false);
        }
    }
}

// Results leave through the pair that the step has used for the last time.
template <int CHANNELS>
static __global__ void __launch_bounds__(THREADS_ACROSS *MOST_WARPS_DOWN, 1)
    conv_on_tensor_cores(int first_block, const TensorJob job) {
    if constexpr (HAS_TENSOR_CORES) {
        __shared__ uint32_t peak;
        const int down = (int)blockDim.y;
        const RingShape ring(job.radius, CHANNELS, down);
        const int first = (first_block + (int)blockIdx.y) * job.steps * down * WARP_ROWS;
        const int end = min(first + job.steps * down * WARP_ROWS, job.in.height);
        if (threadIdx.x + threadIdx.y == 0) {
            peak = 0;
        }
        __syncthreads();
        // Each row of warps loads every `down`th pair.
        int loaded = (int)threadIdx.y;
        int oldest = (int)threadIdx.y;
#pragma unroll 1
        for (int done = 0; first + done * WARP_ROWS < end; done += down) {
#pragma unroll 1
            for (; loaded < done + ring.pairs; loaded += down) {
                const int top = first - job.radius + loaded * WARP_ROWS;
                if ((unsigned)(top + down * WARP_ROWS) < (unsigned)(end + job.radius)) {
                    prefetch_pair(job.in[blockIdx.z], top + down * WARP_ROWS);
                }
                atomicMax(&peak, load_pair<CHANNELS>(job, ring, conv_ring + loaded % ring.pairs * 4 * ring.plane, top));
            }
            __syncthreads();
            const int top = first + (done + (int)threadIdx.y) * WARP_ROWS;
            auto *staged = (float *)(conv_ring + oldest * 4 * ring.plane);
            const float largest = __uint_as_float(peak / 2);
            if (largest == 0 || (largest >= LEAST_PEAK && largest <= MOST_PEAK)) {
                const RunSums sums = multiply<CHANNELS>(job, ring, oldest);
                __syncthreads();
                stage<CHANNELS>(sums, job.scale, staged);
            } else {
                stage_in_fp32<CHANNELS>(job, top, staged);
            }
            __syncthreads();
            store_staged(job, top, staged);
            __syncthreads();
            oldest = (oldest + down) % ring.pairs;
        }
    }
}

} // namespace pix
