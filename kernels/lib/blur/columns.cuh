// The running sums of a thread's columns, for scan.cuh.
//
// A strip would have to read a whole window of rows before its first result. So for a window taller
// than the strips, a first kernel adds up the columns of each band of rows, and strips start from
// those totals.
#pragma once

#include "../core/image.cuh"
#include "../core/ptx.cuh"

namespace pix {

constexpr int MOST_BAND_ROWS = 256; // a band's column total fits 16 bits
constexpr int SUM_WEIGHT = 4;       // sums are kept times this, which the division relies on
constexpr int TOTAL_THREADS = 128;

// Totals of the four columns of a word: bytes 0 and 2 in x, bytes 1 and 3 in y.
using WordTotals = uint2;

// Band b starts with the first row of the window of the row above strip b. A window is some whole
// bands and the head of one more, so each band has two rows of totals: its own, then its head's.
struct ScanJob {
    Image in, out;
    Image totals; // no data: strips add up their first window by themselves
    int radius;
    pix_border border;
    uint32_t bias; // for the rounding
    int strip_rows;
    int halo_threads; // on either side; they load and scan, but write nothing
};

// A real call, so that other threads keep their registers.
template <int WORDS>
static __device__ __noinline__ Words<WORDS> load_bytes(const uint8_t *from, int bytes) {
    return gather<WORDS>([&](int i) -> uint32_t { return i < bytes ? __ldg(from + i) : 0; });
}

// A thread's BYTES of every row. PLAIN: rows are aligned, and a whole number of shares.
template <int BYTES, bool PLAIN> struct Share {
    static constexpr int WORDS = BYTES / 4;
    static constexpr int LOADED = PLAIN ? WORDS : WORDS + 2;

    struct Row {
        Words<LOADED> loaded;
        int source;
    };

    Image in;
    int offset, bytes; // where it starts in a row, and how much of the row is left there

    __device__ Share(Image image, int start)
        : in(image), offset(start), bytes(start < 0 ? 0 : max(image.row_bytes - start, 0)) {}

    // Nothing waits for a row until `bytes_of`. For a row of zeros, or outside the image, this
    // loads another that must get no weight.
    __device__ Row load(int y, pix_border border) const {
        Row row = {{}, source_of(y, in.height, border)};
        const uint8_t *from = start_of(row);
        if constexpr (PLAIN && BYTES % VECTOR_BYTES == 0) {
#pragma unroll
            for (int v = 0; v < WORDS / 4; v++) {
                row.loaded.set(v, __ldg((const uint4 *)from + v));
            }
        } else if (PLAIN || is_clear_of_ends()) {
#pragma unroll
            for (int p = 0; p < LOADED / 2; p++) {
                row.loaded.set(
                    p, __ldg((const uint2 *)(from - (PLAIN ? 0 : misalignment_of(from) % 8)) + p));
            }
        } else if (bytes > 0) {
            prefetch_byte(from);
            prefetch_byte(from + min(bytes, BYTES) - 1);
        }
        return row;
    }

    __device__ bool counts(const Row &row) const {
        return bytes > 0 && row.source != NO_SOURCE;
    }

    __device__ Words<WORDS> bytes_of(const Row &row) const {
        if constexpr (PLAIN) {
            return row.loaded;
        } else {
            const uint8_t *from = start_of(row);
            if (bytes > 0 && !is_clear_of_ends()) {
                return load_bytes<WORDS>(from, bytes);
            }
            return row.loaded.from(misalignment_of(from));
        }
    }

  private:
    __device__ bool is_clear_of_ends() const {
        return offset > 0 && bytes >= 4 * LOADED;
    }
    __device__ const uint8_t *start_of(const Row &row) const {
        return in.row(max(row.source, 0)) + (bytes > 0 ? offset : 0);
    }
};

template <bool PLAIN>
static __global__ void __launch_bounds__(TOTAL_THREADS) total_bands(const ScanJob job) {
    constexpr int AT_ONCE = PLAIN ? 8 : 4;
    using Mine = Share<VECTOR_BYTES, PLAIN>;
    const Mine mine(job.in[blockIdx.z],
                    (int)(blockIdx.x * TOTAL_THREADS + threadIdx.x) * VECTOR_BYTES);
    // The totals of the padding are read too, and so must be written: they are zeros.
    if (2 * mine.offset >= job.totals.pitch) {
        return;
    }
    const int band = (int)blockIdx.y;
    const int top = band * job.strip_rows - job.radius - 1;
    const int head = top + (2 * job.radius + 1) % job.strip_rows;
    Words<8> totals = {};
#pragma unroll 1
    for (int part = 0; part < 2; part++) {
        const int end = part == 0 ? head : top + job.strip_rows;
#pragma unroll 1
        for (int y = part == 0 ? top : head; y < end; y += AT_ONCE) {
            typename Mine::Row rows[AT_ONCE];
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                rows[i] = mine.load(min(y + i, end - 1), job.border);
            }
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                const Words<4> bytes = mine.bytes_of(rows[i]);
                const uint32_t weight = y + i < end && mine.counts(rows[i]) ? 1 : 0;
#pragma unroll
                for (int w = 0; w < 8; w++) {
                    totals.words[w] +=
                        weight * __byte_perm(bytes.words[w / 2], 0, w % 2 == 0 ? 0x4240 : 0x4341);
                }
            }
        }
        auto *to = (uint4 *)(job.totals[blockIdx.z].row(2 * band + 1 - part) + 2 * mine.offset);
        to[0] = totals.vector(0);
        to[1] = totals.vector(1);
    }
}

// Columns outside the image stay zero.
template <int BYTES, bool PLAIN> struct Columns : Share<BYTES, PLAIN> {
    using Mine = Share<BYTES, PLAIN>;
    using Mine::Mine;
    uint32_t sums[BYTES] = {};

    __device__ void add(const typename Mine::Row &row, int sign) {
        const auto bytes = this->bytes_of(row);
        const int weight = this->counts(row) ? sign * SUM_WEIGHT : 0;
#pragma unroll
        for (int i = 0; i < BYTES; i++) {
            sums[i] = add_byte(sums[i], bytes.words[i / 4], i % 4, weight);
        }
    }

    __device__ void add_totals(const uint8_t *row) {
#pragma unroll
        for (int v = 0; v < BYTES / 8; v++) {
            Words<4> pairs;
            pairs.set(0, __ldg((const uint4 *)(row + 2 * this->offset) + v));
#pragma unroll
            for (int p = 0; p < 4; p++) {
                const int first = 8 * v + p / 2 * 4 + p % 2;
                sums[first] += SUM_WEIGHT * (pairs.words[p] & 0xffff);
                sums[first + 2] += SUM_WEIGHT * (pairs.words[p] >> 16);
            }
        }
    }

    // The window of the row above the strip, so many rows at once.
    template <int AT_ONCE> __device__ void start(const ScanJob &job, int strip) {
        const int window = 2 * job.radius + 1;
        if (job.totals.data == nullptr) {
#pragma unroll(PLAIN ? AT_ONCE : 1)
            for (int i = 0; i < window; i++) {
                add(this->load(strip * job.strip_rows - job.radius - 1 + i, job.border), 1);
            }
        } else if (this->bytes > 0) {
            const int last = strip + window / job.strip_rows;
#pragma unroll AT_ONCE
            for (int band = strip; band <= last; band++) {
                add_totals(job.totals[blockIdx.z].row(2 * band + (band == last ? 1 : 0)));
            }
        }
    }
};

} // namespace pix
