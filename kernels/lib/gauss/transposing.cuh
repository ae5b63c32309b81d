// A Gaussian of any radius: a kernel that filters down the columns on the tensor cores and writes
// its result transposed, run twice. Down the columns, channels do not matter, and a band has no
// gaps.
//
// A block makes 128 rows. Its input passes through a ring of stages of 32 rows, and each of its
// four rows of warps takes the stage after that of the row above. A warp makes 32 rows of a few
// tiles of 16 bytes. A byte, read as FP16, is that number times 2^-24, so widening it is all that
// it needs.
//
// Between the passes a row is a column of the image, in runs of 32 bytes of each channel in turn.
// So in the second pass a warp's tiles are the channels, and a lane ends with 8 whole pixels.
//
// Bytes: each is read and written twice. Products: 2r + 32 for each byte and pass.
// Error: at most 1/8 of a level from each pass's weights, and 1/2 from the bytes between them.
#pragma once

#include "../core/image.cuh"
#include "../core/ptx.cuh"

namespace pix {

constexpr int STAGE_ROWS = 32;
constexpr int RUN_BYTES = 32;
constexpr int PASS_THREADS = 256;
constexpr int WARPS_DOWN = PASS_THREADS / WARP / 2;
constexpr int PASS_ROWS = WARPS_DOWN * STAGE_ROWS;
constexpr int ROW_VECTORS = PASS_THREADS / STAGE_ROWS;
constexpr int STAGE_PITCH = (ROW_VECTORS + 1) * VECTOR_BYTES;
constexpr int RING_STAGES = 8;
constexpr int STAGE_BYTES = STAGE_ROWS * STAGE_PITCH;
constexpr int RING_BYTES = RING_STAGES * STAGE_BYTES;
constexpr float PASS_GAIN = 0x1p14F; // keeps small weights normal in FP16

struct PassJob {
    Image in, out;
    // Entry STAGE_ROWS + i has the FP16 weights of taps i and i + 1, and then i + 8 and i + 9.
    const uint2 *band;
    int radius;
    pix_border border;
};

static __shared__ uint4 pass_ring[RING_BYTES / VECTOR_BYTES];

// How many runs a block takes of each row.
template <int CHANNELS> constexpr int PASS_TILES = CHANNELS == 3 ? 3 : 4;

// Starts to fill the thread's vector of a stage, near an edge of the image.
// For UNALIGNED rows that is an aligned vector, and the last thread of a row takes one more.
template <bool UNALIGNED>
static __device__ __noinline__ void fetch_any(Image in, int row, pix_border border, int column,
                                              uint32_t place) {
    const int y = source_of(row, in.height, border);
    const int offset = column - (UNALIGNED ? misalignment_of(in.row(y)) : 0);
    const bool last = UNALIGNED && threadIdx.x % ROW_VECTORS == ROW_VECTORS - 1;
#pragma unroll 1
    for (int at = 0; at <= (last ? VECTOR_BYTES : 0); at += VECTOR_BYTES) {
        uint8_t *to = (uint8_t *)pass_ring + place + at;
        if (UNALIGNED && offset + at < 0) {
#pragma unroll 1
            for (int i = -offset; i < min(VECTOR_BYTES, in.row_bytes - offset); i++) {
                to[i] = y != NO_SOURCE ? __ldg(in.row(y) + offset + i) : 0;
            }
        } else {
            copy_before(in.end(), to, in.row(y) + offset + at,
                        y != NO_SOURCE ? bytes_inside(offset + at, in.row_bytes) : 0);
        }
    }
}

// Each thread fetches one vector of each stage, in order. UNALIGNED rows are shifted into place
// when they have come.
template <int TILES, bool UNALIGNED> class StageReader {
  public:
    __device__ StageReader(const PassJob &job_, int top)
        : job(job_), row(top - job.radius + (int)(threadIdx.x / ROW_VECTORS)),
          next(job.in[blockIdx.z].row(row) + column()) {
        const int spare = UNALIGNED ? VECTOR_BYTES : 0;
        const bool whole = column() >= spare && column() + VECTOR_BYTES + spare <= job.in.row_bytes;
        plain_rows = whole ? job.in.height : 0;
    }

    __device__ void fetch(int stage) {
        const int y = row + stage * STAGE_ROWS;
        if (threadIdx.x % ROW_VECTORS >= TILES * RUN_BYTES / VECTOR_BYTES) {
            return;
        }
        if ((unsigned)y < (unsigned)plain_rows) {
            const uint8_t *from = next - (UNALIGNED ? misalignment_of(next) : 0);
            copy_async(place(stage), from, VECTOR_BYTES);
            if (UNALIGNED && threadIdx.x % ROW_VECTORS == ROW_VECTORS - 1) {
                copy_async(place(stage) + VECTOR_BYTES, from + VECTOR_BYTES, VECTOR_BYTES);
            }
        } else {
            fetch_any<UNALIGNED>(job.in[blockIdx.z], y, job.border, column(),
                                 (uint32_t)(place(stage) - (uint8_t *)pass_ring));
        }
        next += (ptrdiff_t)STAGE_ROWS * job.in.pitch;
    }

    __device__ void realign(int stage) const {
        if constexpr (UNALIGNED) {
            __syncwarp();
            const int y = source_of(row + stage * STAGE_ROWS, job.in.height, job.border);
            const uint4 vector =
                read_unaligned(place(stage), misalignment_of(job.in[blockIdx.z].row(y)));
            __syncwarp();
            *(uint4 *)place(stage) = vector;
        }
    }

  private:
    __device__ static int column() {
        return (int)(blockIdx.x * TILES * RUN_BYTES + threadIdx.x % ROW_VECTORS * VECTOR_BYTES);
    }

    __device__ static uint8_t *place(int stage) {
        const unsigned row = (unsigned)stage % RING_STAGES * STAGE_ROWS + threadIdx.x / ROW_VECTORS;
        return (uint8_t *)pass_ring + row * STAGE_PITCH + threadIdx.x % ROW_VECTORS * VECTOR_BYTES;
    }

    const PassJob &job;
    int row, plain_rows; // of the image, in which the thread's vectors are whole: all or none
    const uint8_t *next;
};

// With lane = 4g + t: rows 8t to 8t + 7 of bytes 2g and 2g + 1 of each of the warp's tiles.
template <int TILES> struct PassSums {
    uint4 pairs[TILES][4] = {};

    __device__ void add(const uint8_t *row, const uint2 (&weights)[2][4]) {
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            const uint4 bytes = ldmatrix_trans(row + tile * RUN_BYTES);
#pragma unroll
            for (int half = 0; half < 2; half++) {
                const uint2 rows = half == 0 ? uint2{bytes.x, bytes.y} : uint2{bytes.z, bytes.w};
                const uint4 samples = {rows.x & 0x00ff00ff, __byte_perm(rows.x, 0, 0x4341),
                                       rows.y & 0x00ff00ff, __byte_perm(rows.y, 0, 0x4341)};
#pragma unroll
                for (int p = 0; p < 4; p++) {
                    pairs[tile][p] = mma_fp16(samples, weights[half][p], pairs[tile][p]);
                }
            }
        }
    }

    // Adding 2^23 leaves the nearest whole number in the low byte.
    __device__ uint32_t level(int tile, int byte, int row) const {
        const uint4 four = pairs[tile][row / 2];
        const uint2 two = byte == 0 ? uint2{four.x, four.y} : uint2{four.z, four.w};
        return __float_as_uint(
            fmaf(__uint_as_float(row % 2 == 0 ? two.x : two.y), 0x1p24F / PASS_GAIN, 0x1p23F));
    }
};

template <int TILES, bool UNALIGNED>
PIX_DEVICE PassSums<TILES> filter_columns(const PassJob &job, int top) {
    const int lane = (int)(threadIdx.x % WARP);
    const int warp = (int)(threadIdx.x / WARP);
    const int steps = ceil_div(2 * job.radius + STAGE_ROWS, STAGE_ROWS);
    StageReader<TILES, UNALIGNED> reader(job, top);
    const auto fetch = [&](int stage) {
        if (stage < steps + WARPS_DOWN - 1) {
            reader.fetch(stage);
        }
        cp_async_commit_group();
    };
#pragma unroll 1
    for (int stage = 0; stage < RING_STAGES - 1; stage++) {
        fetch(stage);
    }
    const uint2 *band = job.band + STAGE_ROWS + 2 * (lane % 4) - lane / 8 * 8 - lane / 4 % 2;
    const uint8_t *row = (const uint8_t *)pass_ring + lane * STAGE_PITCH + warp % 2 * VECTOR_BYTES;
    int place = warp / 2 * STAGE_BYTES;
    PassSums<TILES> sums;
#pragma unroll 1
    for (int step = 0; step < steps; step++, band += STAGE_ROWS) {
        uint2 weights[2][4];
#pragma unroll
        for (int i = 0; i < 8; i++) {
            weights[i / 4][i % 4] = __ldg(band + i / 4 * 16 - i % 4 * 2);
        }
        cp_async_wait_group<RING_STAGES - 1 - WARPS_DOWN>();
#pragma unroll 1
        for (int stage = step == 0 ? 0 : step + WARPS_DOWN - 1;
             UNALIGNED && stage < step + WARPS_DOWN; stage++) {
            reader.realign(stage);
        }
        __syncthreads();
        sums.add(row + place, weights);
        place = place + STAGE_BYTES < RING_BYTES ? place + STAGE_BYTES : 0;
        fetch(step + RING_STAGES - 1);
    }
    return sums;
}

// The first of the thread's two bytes in a run, and the first of its 8 rows.
PIX_DEVICE int first_byte() {
    return (int)(threadIdx.x / WARP % 2 * VECTOR_BYTES + threadIdx.x % WARP / 4 * 2);
}

PIX_DEVICE int first_row() {
    return (int)(threadIdx.x / WARP / 2 * STAGE_ROWS + threadIdx.x % 4 * 8);
}

template <int CHANNELS, bool UNALIGNED>
static __global__ void __launch_bounds__(PASS_THREADS, 2)
    filter_down(int first_block, const PassJob job) {
    if constexpr (HAS_TENSOR_CORES) {
        constexpr int TILES = PASS_TILES<1>;
        const int top = (first_block + (int)blockIdx.y) * PASS_ROWS;
        const auto sums = filter_columns<TILES, UNALIGNED>(job, top);
        const int y = top + first_row();
        const Image out = job.out[blockIdx.z];
        uint8_t *to = out.data + y / RUN_BYTES * RUN_BYTES * CHANNELS + y % RUN_BYTES;
        const unsigned first = blockIdx.x * TILES * RUN_BYTES + first_byte();
        const unsigned end = y < round_up(job.in.height, RUN_BYTES) ? job.in.row_bytes : 0;
#pragma unroll
        for (int i = 0; i < 2 * TILES; i++) {
            const unsigned byte = first + i / 2 * RUN_BYTES + i % 2;
            const auto run = gather<2>([&](int row) { return sums.level(i / 2, i % 2, row); });
            auto *place = (uint2 *)(to + (size_t)(byte / CHANNELS) * (unsigned)out.pitch +
                                    byte % CHANNELS * RUN_BYTES);
            if (byte < end) {
                *place = {run.words[0], run.words[1]};
            }
        }
    }
}

// Stores rows of up to BYTES from shared memory to any address, in the aligned vectors that they
// cover. For the whole block.
template <int ROWS, int BYTES, int PITCH>
PIX_DEVICE void store_rows(const uint8_t *tile, Image out, int left, int top) {
    constexpr int WHOLE = BYTES / VECTOR_BYTES;
    const int bytes = min(BYTES, out.row_bytes - left);
    if (out.is_aligned() && bytes == BYTES && top + ROWS <= out.height) {
#pragma unroll
        for (unsigned done = 0; done < ROWS * WHOLE; done += PASS_THREADS) {
            const unsigned row = (done + threadIdx.x) / WHOLE;
            const unsigned byte = (done + threadIdx.x) % WHOLE * VECTOR_BYTES;
            *(uint4 *)(out.row(top + (int)row) + left + byte) =
                *(const uint4 *)(tile + row * PITCH + byte);
        }
        return;
    }
    constexpr int VECTORS = WHOLE + 1;
#pragma unroll 1
    for (int i = (int)threadIdx.x; i < min(ROWS, out.height - top) * VECTORS; i += PASS_THREADS) {
        const int row = i / VECTORS;
        uint8_t *to = out.row(top + row) + left;
        const int first = (i - row * VECTORS) * VECTOR_BYTES - misalignment_of(to);
        if (first >= 0 && first + VECTOR_BYTES <= bytes) {
            *(uint4 *)(to + first) = read_unaligned(tile + row * PITCH, first);
            continue;
        }
#pragma unroll 1
        for (int byte = max(first, 0); byte < min(first + VECTOR_BYTES, bytes); byte++) {
            to[byte] = tile[row * PITCH + byte];
        }
    }
}

// On a multiprocessor. Blackwell's code for the second pass needs more registers than two may take.
constexpr __host__ __device__ int pass_blocks(int code) {
    return code >= 100 ? 1 : 2;
}

template <int CHANNELS>
static __global__ void __launch_bounds__(PASS_THREADS, pass_blocks(CODE))
    filter_across(int first_block, const PassJob job) {
    if constexpr (HAS_TENSOR_CORES) {
        constexpr int TILES = PASS_TILES<CHANNELS>;
        constexpr int RUNS = TILES / CHANNELS;
        constexpr int PITCH = PASS_ROWS * CHANNELS + VECTOR_BYTES;
        auto *tile = (uint8_t *)pass_ring;
        const int left = (first_block + (int)blockIdx.y) * PASS_ROWS;
        const auto sums = filter_columns<TILES, false>(job, left);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 2 * RUNS; i++) {
            const auto pixels = gather<2 * CHANNELS>([&](int byte) {
                return sums.level(i / 2 + byte % CHANNELS, i % 2, byte / CHANNELS);
            });
            auto *to = (uint2 *)(tile + (i / 2 * RUN_BYTES + first_byte() + i % 2) * PITCH +
                                 first_row() * CHANNELS);
#pragma unroll
            for (int p = 0; p < CHANNELS; p++) {
                to[p] = {pixels.words[2 * p], pixels.words[2 * p + 1]};
            }
        }
        __syncthreads();
        store_rows<RUNS * RUN_BYTES, PASS_ROWS * CHANNELS, PITCH>(
            tile, job.out[blockIdx.z], left * CHANNELS, (int)blockIdx.x * RUNS * RUN_BYTES);
    }
}

} // namespace pix
