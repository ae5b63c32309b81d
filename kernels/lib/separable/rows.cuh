// A block's strip of engine.cuh, and its rows on their way in and out. In shared memory a row is as
// misaligned as in the image, so all but its ends move as vectors.
#pragma once

#include "window.cuh"

namespace pix {

constexpr int TILE_PIXELS = 16, GROUP_OF_ROWS = 8; // an mma's m and n
// A row of the ring starts with zeros, for the border, enough for any misalignment and channel.
constexpr int ZERO_BYTES = 2 * VECTOR_BYTES;

struct EngineJob {
    Image in, out;
    Window window;
    int channels;
    bool in_pairs, out_pairs; // it is a plane, in which two samples can move as one
    int strip_pixels, strip_rows;
    int in_pitch, out_pitch; // in shared memory: an odd number of vectors, against bank conflicts
};

template <typename E> struct StripTables {
    static constexpr int CENTRE = E::REACH + 2 * TILE_PIXELS;

    int starts[E::STAGES * E::ROWS]; // of the ring's rows
    uint16_t
        columns[E::THREADS + 2 * E::REACH]; // where such a row has each pixel, from the halo on
    float weights[2 * CENTRE];              // zero outside the window
    float gains[E::THREADS];                // of each pixel, under `clip`
};

// After the ring of STAGES steps of input come two steps of results.
template <typename E> struct EngineStrip {
    using T = typename E::Sample;

    const EngineJob &job;
    StripTables<E> &tables;
    int ring; // its address in shared memory
    int top;  // this and `left` are in the result

    __device__ int left() const {
        return (int)blockIdx.x * job.strip_pixels;
    }
    __device__ int rows() const {
        return min(job.strip_rows, job.out.height - top);
    }
    __device__ int steps() const {
        return (int)((unsigned)(rows() + 2 * E::REACH + E::ROWS - 1) / E::ROWS);
    }
    __device__ int pixel_bytes() const {
        return job.channels * (int)sizeof(T);
    }
    // The pixel of the input with which a row of the ring starts.
    __device__ int first() const {
        return max(left() + job.window.shift - E::REACH, 0);
    }
    __device__ int result_row(int step, int row) const {
        return top + step * E::ROWS + row - 2 * E::REACH;
    }
    __device__ uint8_t *result(int step, int row) const {
        return job.out[blockIdx.z].row(result_row(step, row)) + left() * pixel_bytes();
    }
    __device__ float *weights() const {
        return tables.weights + tables.CENTRE;
    }
    template <typename As = T> __device__ static As &at(int address) {
        return *(As *)__cvta_shared_to_generic((unsigned)address);
    }
    __device__ int &start_of(int step, int row) const {
        return tables.starts[(unsigned)step % E::STAGES * E::ROWS + row];
    }
    // Where the results of a row of an even step start. Each step's rows are equally misaligned.
    __device__ int place_of(int row) const {
        return ring + E::STAGES * E::ROWS * job.in_pitch + row * job.out_pitch +
               misalignment_of(result(0, row));
    }

    // The block must meet at a barrier before it uses them.
    __device__ void fill_tables() const {
        const Window &window = job.window;
        const auto for_each = [](int count, auto fill) {
#pragma unroll 1
            for (int i = (int)threadIdx.x; i < count; i += (int)blockDim.x) {
                fill(i);
            }
        };
        for_each(2 * E::STAGES * E::ROWS, [&](int i) {
            at<uint4>(ring + i / 2 * job.in_pitch + i % 2 * VECTOR_BYTES) = {};
        });
        for_each(job.strip_pixels + 2 * E::REACH, [&](int i) {
            const int x = left() + window.shift - E::REACH + i;
            const bool needed = x >= -window.radius && x < job.in.width + window.radius;
            const int source = needed ? source_of(x, job.in.width, window.border) : NO_SOURCE;
            tables.columns[i] =
                (uint16_t)(source == NO_SOURCE ? 0
                                               : ZERO_BYTES + (source - first()) * pixel_bytes());
        });
        for_each(job.strip_pixels,
                 [&](int i) { tables.gains[i] = window.gain(left() + i, job.in.width); });
        for_each(2 * tables.CENTRE, [&](int i) {
            if (abs(i - tables.CENTRE) > window.radius) {
                tables.weights[i] = 0;
            }
        });
        window.weigh(blockIdx.z, weights());
    }
};

// Some threads share each row of a step, a vector each at a time. They keep only what the usual
// step needs, and work the rest out anew.
template <typename E> class RowMover {
    using T = typename E::Sample;

    struct Share {
        int row, byte;

        __device__ explicit Share(unsigned thread)
            : row((int)(thread / lanes())), byte((int)(thread % lanes()) * VECTOR_BYTES) {}
    };

  public:
    __device__ explicit RowMover(const EngineStrip<E> &strip_) : strip(strip_), job(strip.job) {
        const Share share(threadIdx.x);
        row = share.row;
        from = job.in[blockIdx.z].row(source_row(0)) + before();
        const int first = share.byte - misalignment_of(from);
        into = strip.ring + row * job.in_pitch + ZERO_BYTES + share.byte;
        from += first;
        fetched = in_bytes() - first;
        const int last = first + (fetched - 1) / pass_bytes() * pass_bytes();
        const bool whole =
            before() + first >= 0 && before() + last + VECTOR_BYTES <= job.in.row_bytes;
        plain_rows = whole ? job.in.height : 0;

        to = strip.result(-1, row);
        const int head = -misalignment_of(to) & (VECTOR_BYTES - 1);
        has_ends = head != 0 || out_bytes() % VECTOR_BYTES != 0;
        to += head + share.byte;
        place = strip.place_of(row) + head + share.byte;
        stored = out_bytes() - head - share.byte - (VECTOR_BYTES - 1);
    }

    // Steps come in order, here from 0,
    __device__ void fetch(int step) {
        const int stage = (int)((unsigned)step % E::STAGES) * E::ROWS * job.in_pitch;
        if (step < strip.steps() && (unsigned)source_row(step) < (unsigned)plain_rows) {
            if (fetched >= in_bytes()) {
                strip.start_of(step, row) = stage + into - ZERO_BYTES + fetched - in_bytes();
            }
#pragma unroll 1
            for (int at = 0; at < fetched; at += pass_bytes()) {
                copy_or_zero(&strip.at(stage + into + at), from + (unsigned)at, true);
            }
        } else if (step < strip.steps()) {
            fetch_any(step, stage);
        }
        from += (ptrdiff_t)E::ROWS * job.in.pitch;
        cp_async_commit_group();
    }

    // and here from -1.
    __device__ void store(int step) {
        const int stage = (step & 1) * E::ROWS * job.out_pitch;
        if ((unsigned)(strip.result_row(step, row) - strip.top) < (unsigned)strip.rows()) {
#pragma unroll 1
            for (int at = 0; at < stored; at += pass_bytes()) {
                *(uint4 *)(to + (unsigned)at) = strip.template at<uint4>(stage + place + at);
            }
            if (has_ends) {
                store_ends(stage);
            }
        }
        to += (ptrdiff_t)E::ROWS * job.out.pitch;
    }

  private:
    __device__ static unsigned lanes() {
        return blockDim.x / E::ROWS;
    }
    __device__ static int pass_bytes() {
        return (int)lanes() * VECTOR_BYTES;
    }
    __device__ int source_row(int step) const {
        return strip.result_row(step, row) + job.window.shift + E::REACH;
    }
    __device__ int before() const {
        return strip.first() * strip.pixel_bytes();
    }
    __device__ int in_bytes() const {
        const int end = strip.left() + job.window.shift + job.strip_pixels + E::REACH;
        return min(end, job.in.width) * strip.pixel_bytes() - before();
    }
    __device__ int out_bytes() const {
        return min(job.strip_pixels, job.out.width - strip.left()) * strip.pixel_bytes();
    }
    __device__ int own_byte() const {
        return (int)(thread_anew() - row * lanes()) * VECTOR_BYTES;
    }

    // For the border, and vectors that are partly outside their row. Before a packed row is
    // another.
    __device__ void fetch_any(int step, int stage) const {
        const Image in = job.in[blockIdx.z];
        const int y = source_of(source_row(step), in.height, job.window.border);
        const uint8_t *source = in.row(max(y, 0));
        const uint8_t *readable = in.pitch == in.row_bytes ? in.data : source;
        const int misalignment = misalignment_of(source + before());
        const int own_start = strip.ring + stage + row * job.in_pitch + ZERO_BYTES + misalignment;
        if (own_byte() == 0) {
            strip.start_of(step, row) = own_start - ZERO_BYTES;
        }
#pragma unroll 1
        for (int at = own_byte() - misalignment; at < in_bytes(); at += pass_bytes()) {
            const int byte = before() + at;
            const int bytes = min(in.row_bytes - byte, VECTOR_BYTES);
            if (y == NO_SOURCE) {
                strip.template at<uint4>(own_start + at) = {};
            } else if (source + byte >= readable) {
                copy_before(in.end(), &strip.at(own_start + at), source + byte, bytes);
            } else {
#pragma unroll 1
                for (int i = -byte; i < bytes; i += (int)sizeof(T)) {
                    strip.at(own_start + at + i) = *(const T *)(source + byte + i);
                }
            }
        }
    }

    __device__ void store_ends(int stage) const {
        const int head = -misalignment_of(strip.result(0, row)) & (VECTOR_BYTES - 1);
        const int middle = max(out_bytes() - head, 0) / VECTOR_BYTES * VECTOR_BYTES;
        const int ahead = head + own_byte();
#pragma unroll 1
        for (int i = own_byte() / VECTOR_BYTES * (int)sizeof(T); i < out_bytes() - middle;
             i += (int)(lanes() * sizeof(T))) {
            const int at = (i < head ? i : i + middle) - ahead;
            *(T *)(to + at) = strip.at(stage + place + at);
        }
    }

    const EngineStrip<E> &strip;
    const EngineJob &job;
    int row;
    const uint8_t *from; // the thread's first vector of the next step,
    int into, fetched;   // its place in the ring, and the bytes of the row from there on
    int plain_rows;      // none, if one of its vectors is partly outside the row
    uint8_t *to;         // the same for the results
    int place, stored;
    bool has_ends;
};

} // namespace pix
