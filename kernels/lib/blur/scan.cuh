// A box blur whose cost does not depend on the radius, for any card.
//
// A block slides down a wide strip. Each thread keeps running sums of its columns, adding the row
// that enters the window and taking away the one that leaves. The block scans those sums along the
// row into shared memory, where any window is the difference of two entries.
#pragma once

#include "../core/division.h"
#include "columns.cuh"

namespace pix {

// A block of up to THREADS_ threads, each with a share of PIXELS.
template <int CHANNELS_, int THREADS_> struct ScanShape {
    static constexpr int CHANNELS = CHANNELS_, THREADS = THREADS_;
    static constexpr int PIXELS = CHANNELS == 1 ? 16 : 8;
    static constexpr int BYTES = PIXELS * CHANNELS;
    static constexpr int ROWS_AHEAD = CHANNELS == 1 ? 2 : 1;

    // Where the scan through one of the block's pixels lies. Byte i of thread t is at [i][t], so
    // that a warp reads at any distance without bank conflicts.
    static constexpr __host__ __device__ int entry(int pixel, int channel) {
        const int within = pixel & (PIXELS - 1);
        return (within * CHANNELS + channel) * THREADS + (pixel - within) / PIXELS;
    }
};

// Writes the inclusive scan of the block's column sums. They may wrap: their differences are still
// right.
template <typename S>
PIX_DEVICE void scan_row(const uint32_t (&sums)[S::BYTES], uint32_t *scanned) {
    __shared__ uint32_t warp_totals[S::CHANNELS][S::THREADS / WARP];
    const int lane = (int)(threadIdx.x % WARP);
    const int warp = (int)(threadIdx.x / WARP);
    uint32_t before[S::CHANNELS];
#pragma unroll
    for (int c = 0; c < S::CHANNELS; c++) {
        uint32_t mine = 0;
#pragma unroll
        for (int i = c; i < S::BYTES; i += S::CHANNELS) {
            mine += sums[i];
        }
        const uint32_t through = warp_scan(mine);
        before[c] = through - mine;
        if (lane == WARP - 1) {
            warp_totals[c][warp] = through;
        }
    }
    __syncthreads();
#pragma unroll
    for (int c = 0; c < S::CHANNELS; c++) {
        before[c] += warp_sum(lane < warp ? warp_totals[c][lane] : 0);
    }
#pragma unroll
    for (int i = 0; i < S::BYTES; i++) {
        before[i % S::CHANNELS] += sums[i];
        scanned[i * S::THREADS + threadIdx.x] = before[i % S::CHANNELS];
    }
    __syncthreads();
}

// Continues the scan past the ends of the row as the border would have it. With E(x) the sum of the
// columns before x, a repeated edge continues E in a line, and a mirror between E(a) and E(b) gives
// E(x) = E(a) + E(b) - E(a + b - x). `left` is the block's first pixel, and `before` and `after`
// count the entries that it needs beyond the row's own.
template <typename S>
PIX_DEVICE void extend_scan(uint32_t *scanned, int left, int before, int after, int width,
                            pix_border border) {
#pragma unroll 1
    for (int i = (int)threadIdx.x; i < (before + after) * S::CHANNELS; i += (int)blockDim.x) {
        const auto sum_before = [&](int x) -> uint32_t & {
            return scanned[S::entry(x - 1 - left, i % S::CHANNELS)];
        };
        const int nth = i / S::CHANNELS;
        const int x = nth < before ? -1 - nth : width + 1 + nth - before;
        if (border == PIX_BORDER_REPLICATE || width == 1) {
            const int edge = x < 0 ? 0 : width - 1;
            sum_before(x) =
                sum_before(edge) + (x - edge) * (sum_before(edge + 1) - sum_before(edge));
            continue;
        }
        const int apart = border == PIX_BORDER_REFLECT101 ? 1 : 0;
        uint32_t sum = 0;
        int sign = 1;
        int at = x;
#pragma unroll 1
        for (; at < 0 || at > width; sign = -sign) {
            const int a = at < 0 ? 0 : width - apart;
            sum += sign * (sum_before(a) + sum_before(a + apart));
            at = 2 * a + apart - at;
        }
        sum_before(x) = sum + sign * sum_before(at);
    }
    __syncthreads();
}

// How far in bytes the two ends of each of a thread's windows lie from its own first entry. It is
// the same for all threads, so the host works it out.
template <typename S> struct Lookups {
    int last[S::BYTES], before_first[S::BYTES];

    explicit Lookups(int radius) {
        for (int i = 0; i < S::BYTES; i++) {
            last[i] = S::entry(i / S::CHANNELS + radius, i % S::CHANNELS) * (int)sizeof(uint32_t);
            before_first[i] =
                S::entry(i / S::CHANNELS - radius - 1, i % S::CHANNELS) * (int)sizeof(uint32_t);
        }
    }
};

// A window's sum is divided by its rows in integers, which leaves twice the quotient so that half a
// level is a whole number, and then by its columns as a float.
template <typename S> struct Means {
    float per_column[S::PIXELS];
    pix_divisor lanes_row = {}; // each lane works out that of one of the next 32 rows

    __device__ Means(const ScanJob &job, int x) {
        const float of_whole = pix_mean_factor(2 * (2 * job.radius + 1));
#pragma unroll
        for (float &factor : per_column) {
            factor = of_whole;
        }
        if (job.border == PIX_BORDER_CLIP &&
            (x < job.radius || x + S::PIXELS + job.radius > job.in.width)) {
#pragma unroll
            for (int i = 0; i < S::PIXELS; i++) {
                per_column[i] = pix_mean_factor(2 * count_inside(x + i, job.radius, job.in.width));
            }
        }
    }

    __device__ void look_ahead(const ScanJob &job, int y) {
        lanes_row = pix_divisor_of(
            job.border == PIX_BORDER_CLIP
                ? count_inside(y + (int)(threadIdx.x % WARP), job.radius, job.in.height)
                : 2 * job.radius + 1);
    }

    // For the whole warp.
    __device__ pix_divisor rows(int ahead) const {
        return {__shfl_sync(ALL_LANES, lanes_row.shift, ahead),
                __shfl_sync(ALL_LANES, lanes_row.multiplier, ahead)};
    }

    __device__ auto of(const uint32_t *mine, const Lookups<S> &lookups, pix_divisor by_rows,
                       uint32_t bias) const {
        const auto entry = [mine](int bytes) {
            return *(const uint32_t *)((const char *)mine + bytes);
        };
        return gather<S::BYTES / 4, PIX_LEVEL_BYTE>([&](int i) {
            const uint32_t sum = entry(lookups.last[i]) - entry(lookups.before_first[i]);
            return pix_scale_down(pix_divide(sum, by_rows), per_column[i / S::CHANNELS], bias);
        });
    }
};

template <int WORDS> PIX_DEVICE void store_aligned(uint8_t *to, const Words<WORDS> &row) {
#pragma unroll
    for (int w = 0; w < WORDS; w += WORDS % 4 == 0 ? 4 : 2) {
        if constexpr (WORDS % 4 == 0) {
            *(uint4 *)(to + 4 * w) = row.vector(w / 4);
        } else {
            *(uint2 *)(to + 4 * w) = {row.words[w], row.words[w + 1]};
        }
    }
}

template <typename S, bool PLAIN>
static __global__ void __launch_bounds__(S::THREADS, 512 / S::THREADS)
    blur_by_scan(const ScanJob job, const Lookups<S> lookups) {
    __shared__ uint32_t scanned[S::BYTES * S::THREADS];
    const int writers = (int)blockDim.x - 2 * job.halo_threads;
    const int writer = (int)threadIdx.x - job.halo_threads;
    const int first = (int)blockIdx.x * writers * S::PIXELS;
    const int x = first + writer * S::PIXELS;
    const int top = (int)blockIdx.y * job.strip_rows;
    const int end = min(top + job.strip_rows, job.in.height);
    const int reach = is_zero_outside(job.border) ? 0 : job.radius;
    const int before = max(reach - first, 0);
    const int after = max(min(first + writers * S::PIXELS - job.in.width, 0) + reach, 0);

    Columns<S::BYTES, PLAIN> columns(job.in[blockIdx.z], x * S::CHANNELS);
    typename Share<S::BYTES, PLAIN>::Row entering[S::ROWS_AHEAD], leaving[S::ROWS_AHEAD];
    const auto fetch = [&](int slot, int y) {
        entering[slot] = columns.load(min(y, end - 1) + job.radius, job.border);
        leaving[slot] = columns.load(min(y, end - 1) - job.radius - 1, job.border);
    };
#pragma unroll
    for (int slot = 0; slot < S::ROWS_AHEAD; slot++) {
        fetch(slot, top + slot);
    }
    columns.template start<2 * S::ROWS_AHEAD>(job, (int)blockIdx.y);
    Means<S> means(job, x);
    const bool writes = writer >= 0 && writer < writers && columns.bytes > 0;
    for (int done = 0; top + done < end; done += S::ROWS_AHEAD) {
        if (done % WARP == 0) {
            means.look_ahead(job, top + done);
        }
#pragma unroll
        for (int slot = 0; slot < S::ROWS_AHEAD; slot++) {
            const int y = top + done + slot;
            columns.add(entering[slot], 1);
            columns.add(leaving[slot], -1);
            fetch(slot, y + S::ROWS_AHEAD);
            if (y >= end) {
                return;
            }
            const pix_divisor by_rows = means.rows((done + slot) % WARP);
            scan_row<S>(columns.sums, scanned);
            if (before + after > 0) {
                extend_scan<S>(scanned, first - job.halo_threads * S::PIXELS, before, after,
                               job.in.width, job.border);
            }
            uint8_t *to = job.out[blockIdx.z].row(y) + columns.offset;
            Words<S::BYTES / 4> row = {};
            if (writes) {
                row = means.of(scanned + threadIdx.x, lookups, by_rows, job.bias);
            }
            if (!PLAIN) {
                store_joined(to, row, writes ? columns.bytes : 0,
                             writer == 0 || threadIdx.x % WARP == 0,
                             writer == writers - 1 || threadIdx.x % WARP == WARP - 1);
            } else if (writes) {
                store_aligned(to, row);
            }
        }
    }
}

} // namespace pix
