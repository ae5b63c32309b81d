// A box blur whose cost does not depend on the radius, for any card.
//
// A block slides down a wide strip. Each thread keeps running sums of its columns, adding the row
// that enters the window and taking away the one that leaves. The block scans those sums along the
// row into shared memory, where any window is the difference of two entries.
//
// A strip would have to read a whole window of rows before its first result. So for a window taller
// than the strips, a first kernel adds up the columns of each band of rows, and strips start from
// those totals.
#pragma once

#include "kernels/common/bytes.cuh"
#include "kernels/common/ptx.cuh"
#include "ref/blur.h"

#include <type_traits>

constexpr int MAX_STRIP_ROWS = 256; // a band's column total fits 16 bits
constexpr int SUM_WEIGHT = 4;       // sums are kept times this, which `Divisor` relies on

// Totals of the four columns of a word: bytes 0 and 2 in x, bytes 1 and 3 in y.
using WordTotals = uint2;

// Band b starts with the first row of the window of the row above strip b. A window is some whole
// bands and the head of one more, so each band has two rows of totals: its own, then its head's.
struct Scan {
    pb_image in, out;
    int radius;
    int strip_rows;
    int halo_threads;   // on either side; they load and scan, but write nothing
    WordTotals *totals; // NULL: strips add up their first window by themselves
};

template <int CHANNELS> struct Share {
    static constexpr int PIXELS = CHANNELS == 1 ? 16 : 8;
    static constexpr int BYTES = PIXELS * CHANNELS;
    static constexpr int WORDS = BYTES / 4;
    static constexpr int ROWS_AHEAD = CHANNELS == 1 ? 2 : 1;
    using Vector = std::conditional_t<BYTES % 16 == 0, uint4, uint2>;
    static constexpr int VECTORS = BYTES / sizeof(Vector);

    // A thread's part of one row.
    union Row {
        Vector vectors[VECTORS];
        uint32_t words[WORDS];
    };
};

static __global__ void __launch_bounds__(128) total_bands(const Scan job) {
    const int offset = pb_thread_x() * (int)sizeof(uint4);
    if (offset >= (int)pb_row_bytes(job.in)) {
        return;
    }
    const int band = (int)blockIdx.y;
    const int top = band * job.strip_rows - job.radius - 1;
    WordTotals totals[4] = {};
    const auto add_rows = [&](int first, int end, int totals_row) {
#pragma unroll 8
        for (int y = max(first, 0); y < min(end, job.in.height); y++) {
            const uint4 bytes = __ldg((const uint4 *)(pb_row_u8(job.in, y) + offset));
            const uint32_t words[] = {bytes.x, bytes.y, bytes.z, bytes.w};
#pragma unroll
            for (int w = 0; w < 4; w++) {
                totals[w].x += __byte_perm(words[w], 0, 0x4240);
                totals[w].y += __byte_perm(words[w], 0, 0x4341);
            }
        }
        auto *to = (uint4 *)(job.totals + (totals_row * job.in.pitch + offset) / 4);
        to[0] = {totals[0].x, totals[0].y, totals[1].x, totals[1].y};
        to[1] = {totals[2].x, totals[2].y, totals[3].x, totals[3].y};
    };
    const int head = top + (2 * job.radius + 1) % job.strip_rows;
    add_rows(top, head, 2 * band + 1);
    add_rows(head, top + job.strip_rows, 2 * band);
}

// A thread's running sums. Columns outside the image stay zero.
template <int CHANNELS> struct Columns {
    using S = Share<CHANNELS>;
    const Scan &job;
    int offset, bytes; // where its share starts in a row, and how much of the row is left there
    uint32_t sums[S::BYTES] = {};

    __device__ Columns(const Scan &scan, int x)
        : job(scan), offset(x * CHANNELS), bytes(x < 0 ? 0 : (scan.in.width - x) * CHANNELS) {}

    // Loads without a test, so that nothing waits for the row until it is added. Where the row or
    // the share lies outside the image, it is some other that add() ignores.
    __device__ typename S::Row load(int y) const {
        const uint8_t *from = pb_row_u8(job.in, min(max(y, 0), job.in.height - 1));
        typename S::Row row;
#pragma unroll
        for (int v = 0; v < S::VECTORS; v++) {
            const int at = v * (int)sizeof(typename S::Vector);
            row.vectors[v] =
                __ldg((const typename S::Vector *)(from + (at < bytes ? offset + at : 0)));
        }
        return row;
    }

    __device__ void add(const typename S::Row &row, int y, int sign) {
        const uint32_t row_inside = y >= 0 && y < job.in.height ? ~0U : 0;
#pragma unroll
        for (int i = 0; i < S::BYTES; i++) {
            const uint32_t word = row.words[i / 4] & pb_first_bytes(bytes - i / 4 * 4) & row_inside;
            sums[i] = pb_add_byte(sums[i], word, i % 4, sign * SUM_WEIGHT);
        }
    }

    __device__ void add_totals(int totals_row) {
        const WordTotals *from = job.totals + totals_row * job.in.pitch / 4;
#pragma unroll
        for (int w = 0; w < S::WORDS; w += 2) {
            const uint4 two = __ldg((const uint4 *)(from + (4 * w < bytes ? offset / 4 + w : 0)));
            const uint32_t pairs[] = {two.x, two.y, two.z, two.w};
#pragma unroll
            for (int p = 0; p < 4; p++) {
                const int first = 4 * (w + p / 2) + p % 2;
                sums[first] += SUM_WEIGHT * (pairs[p] & 0xffff);
                sums[first + 2] += SUM_WEIGHT * (pairs[p] >> 16);
            }
        }
    }

    // The window of the row above the strip.
    __device__ void start(int strip) {
        const int window = 2 * job.radius + 1;
        if (job.totals == nullptr) {
#pragma unroll(2 * S::ROWS_AHEAD)
            for (int i = 0; i < window; i++) {
                const int y = strip * job.strip_rows - job.radius - 1 + i;
                add(load(y), y, 1);
            }
            return;
        }
        const int last = strip + window / job.strip_rows;
#pragma unroll(2 * S::ROWS_AHEAD)
        for (int band = strip; band <= last; band++) {
            add_totals(2 * band + (band == last ? 1 : 0));
        }
#pragma unroll
        for (int i = 0; i < S::BYTES; i++) {
            sums[i] = i < bytes ? sums[i] : 0;
        }
    }
};

// Divides SUM_WEIGHT times a sum below 2^30 by a count of rows, exactly.
struct Divisor {
    int shift;
    uint32_t multiplier;

    __device__ static Divisor of(int rows) {
        const int shift = 32 - __clz(rows - 1);
        return {shift, (uint32_t)(((1ULL << (30 + shift)) + rows - 1) / rows)};
    }

    __device__ Divisor of_lane(int lane) const {
        return {__shfl_sync(PB_ALL_LANES, shift, lane),
                __shfl_sync(PB_ALL_LANES, multiplier, lane)};
    }

    __device__ uint32_t divide(uint32_t sum) const {
        return __umulhi(sum, multiplier) >> shift;
    }
};

static __device__ __forceinline__ uint32_t scan_warp(uint32_t value) {
#pragma unroll
    for (int distance = 1; distance < PB_WARP; distance *= 2) {
        const uint32_t before = __shfl_up_sync(PB_ALL_LANES, value, distance);
        value += (int)(threadIdx.x % PB_WARP) >= distance ? before : 0;
    }
    return value;
}

// Writes the inclusive scan of the block's column sums, byte i of thread t at [i][t], so that a
// warp reads at any distance without bank conflicts. The sums may wrap: their differences are still
// right.
template <int THREADS, int CHANNELS>
static __device__ __forceinline__ void scan_row(const Columns<CHANNELS> &columns,
                                                uint32_t *prefix) {
    constexpr int WARPS = THREADS / PB_WARP;
    __shared__ uint32_t warp_totals[CHANNELS][WARPS];
    const int lane = (int)(threadIdx.x % PB_WARP);
    const int warp = (int)(threadIdx.x / PB_WARP);
    uint32_t before[CHANNELS];
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        uint32_t mine = 0;
#pragma unroll
        for (int i = c; i < Share<CHANNELS>::BYTES; i += CHANNELS) {
            mine += columns.sums[i];
        }
        const uint32_t through = scan_warp(mine);
        before[c] = through - mine;
        if (lane == PB_WARP - 1) {
            warp_totals[c][warp] = through;
        }
    }
    __syncthreads();
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        before[c] += pb_warp_sum(lane < warp ? warp_totals[c][lane] : 0);
    }
#pragma unroll
    for (int i = 0; i < Share<CHANNELS>::BYTES; i++) {
        before[i % CHANNELS] += columns.sums[i];
        prefix[i * THREADS + threadIdx.x] = before[i % CHANNELS];
    }
    __syncthreads();
}

// Where the scan through each pixel of a thread's share, moved along the row, lies from the
// thread's own entry. It is the same for all threads, so the host works it out.
template <int CHANNELS> struct Lookups {
    int last[Share<CHANNELS>::BYTES], before_first[Share<CHANNELS>::BYTES];

    Lookups(int radius, int threads) {
        constexpr int PIXELS = Share<CHANNELS>::PIXELS;
        const auto entry = [threads](int pixel, int channel) {
            const int within = pixel & (PIXELS - 1);
            return ((within * CHANNELS + channel) * threads + (pixel - within) / PIXELS) *
                   (int)sizeof(uint32_t);
        };
        for (int i = 0; i < Share<CHANNELS>::BYTES; i++) {
            last[i] = entry(i / CHANNELS + radius, i % CHANNELS);
            before_first[i] = entry(i / CHANNELS - radius - 1, i % CHANNELS);
        }
    }
};

template <int CHANNELS>
static __device__ __forceinline__ void
write_row(const Columns<CHANNELS> &columns, const uint32_t *mine, const Lookups<CHANNELS> &lookups,
          const Divisor &rows, const float (&per_column)[Share<CHANNELS>::PIXELS], int y) {
    using S = Share<CHANNELS>;
    const auto entry = [mine](int bytes) {
        return *(const uint32_t *)((const char *)mine + bytes);
    };
    const auto mean = [&](int i) {
        const uint32_t sum = entry(lookups.last[i]) - entry(lookups.before_first[i]);
        return pb_scale_down(rows.divide(sum), per_column[i / CHANNELS]);
    };
    typename S::Row row;
#pragma unroll
    for (int i = 0; i < S::BYTES; i += 4) {
        row.words[i / 4] = pb_pack_bytes(mean(i), mean(i + 1), mean(i + 2), mean(i + 3));
    }
#pragma unroll
    for (int v = 0; v < S::VECTORS; v++) {
        const int at = v * (int)sizeof(typename S::Vector);
        pb_store_first(pb_row_u8(columns.job.out, y) + columns.offset + at, row.vectors[v],
                       columns.bytes - at);
    }
}

// One over the columns of each pixel's window, rounded up, for pb_scale_down.
template <int PIXELS>
static __device__ __forceinline__ void fill_reciprocals(float (&reciprocals)[PIXELS], int x,
                                                        const Scan &job) {
    const bool whole = x >= job.radius && x + PIXELS + job.radius <= job.in.width;
    const float of_whole = __frcp_ru((float)(2 * job.radius + 1));
#pragma unroll
    for (float &reciprocal : reciprocals) {
        reciprocal = of_whole;
    }
    if (!whole) {
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            reciprocals[i] =
                __frcp_ru((float)max(pb_window_count(x + i, job.radius, job.in.width), 1));
        }
    }
}

// A block may have fewer than THREADS threads.
template <int CHANNELS, int THREADS>
static __global__ void __launch_bounds__(THREADS, 512 / THREADS)
    blur_by_scan(const Scan job, const Lookups<CHANNELS> lookups) {
    using S = Share<CHANNELS>;
    __shared__ uint32_t scanned_row[S::BYTES * THREADS];
    const int writers = (int)blockDim.x - 2 * job.halo_threads;
    const int writer = (int)threadIdx.x - job.halo_threads;
    const int x = ((int)blockIdx.x * writers + writer) * S::PIXELS;
    const int top = (int)blockIdx.y * job.strip_rows;
    const int end = min(top + job.strip_rows, job.in.height);

    Columns<CHANNELS> columns(job, x);
    typename S::Row entering[S::ROWS_AHEAD];
    typename S::Row leaving[S::ROWS_AHEAD];
    const auto fetch = [&](int slot, int y) {
        entering[slot] = columns.load(min(y, end - 1) + job.radius);
        leaving[slot] = columns.load(min(y, end - 1) - job.radius - 1);
    };
#pragma unroll
    for (int slot = 0; slot < S::ROWS_AHEAD; slot++) {
        fetch(slot, top + slot);
    }
    columns.start((int)blockIdx.y);
    float per_column[S::PIXELS];
    fill_reciprocals(per_column, x, job);
    Divisor lanes_row = {}; // each lane works out that of one of the next 32 rows
    for (int done = 0; top + done < end; done += S::ROWS_AHEAD) {
        if (done % PB_WARP == 0) {
            const int y = min(top + done + (int)(threadIdx.x % PB_WARP), end - 1);
            lanes_row = Divisor::of(pb_window_count(y, job.radius, job.in.height));
        }
#pragma unroll
        for (int slot = 0; slot < S::ROWS_AHEAD; slot++) {
            const int y = top + done + slot;
            columns.add(entering[slot], y + job.radius, 1);
            columns.add(leaving[slot], y - job.radius - 1, -1);
            fetch(slot, y + S::ROWS_AHEAD);
            if (y >= end) {
                return;
            }
            const Divisor rows = lanes_row.of_lane((done + slot) % PB_WARP);
            scan_row<THREADS>(columns, scanned_row);
            if (writer >= 0 && writer < writers) {
                write_row(columns, scanned_row + threadIdx.x, lookups, rows, per_column, y);
            }
        }
    }
}
