// A Gaussian of any radius: a kernel that filters down the columns on the tensor cores and writes its
// result turned, run twice. Down the columns, channels do not matter, and a band has no gaps.
//
// A block makes 128 rows. Its input passes through a ring of stages of 32 rows, and each of its four
// rows of warps takes the stage after that of the row above. A warp makes 32 rows of a few tiles of
// 16 bytes. A byte, read as a half, is that number times 2^-24, so widening it is all that it needs.
//
// Between the passes a row is a column of the image, in runs of 32 bytes of each channel in turn. So
// in the second pass a warp's tiles are the channels, and a lane ends with 8 whole pixels.
//
// Bytes: each is read and written twice. Products: 2r + 32 for each byte and pass.
// Error: at most 1/8 of a level from each pass's weights, and 1/2 from the bytes between them.
#pragma once

#include "../core/image.cuh"
#include "../core/ptx.cuh"

namespace pix {

constexpr int STAGE_ROWS = 32;
constexpr int RUN_BYTES = 32;
constexpr int TURN_THREADS = 256;
constexpr int WARPS_DOWN = TURN_THREADS / WARP / 2;
constexpr int TURN_ROWS = WARPS_DOWN * STAGE_ROWS;
constexpr int ROW_VECTORS = TURN_THREADS / STAGE_ROWS;
constexpr int STAGE_PITCH = (ROW_VECTORS + 1) * VECTOR_BYTES;
constexpr int RING_STAGES = 8;
constexpr int RING_BYTES = RING_STAGES * STAGE_ROWS * STAGE_PITCH;
constexpr float TURN_GAIN = 0x1p14F; // keeps small weights normal halves

struct Turn {
    Image in, out;
    // Entry STAGE_ROWS + i has the halves that weigh taps i and i + 1, and then i + 8 and i + 9.
    const uint2 *band;
    int radius, channels;
    pix_border border;
};

// How many runs a block takes of each row.
template <int CHANNELS> constexpr int TURN_TILES = CHANNELS == 3 ? 3 : 4;

// Each thread fetches one vector of a stage. For SKEWED rows that is an aligned one, which is
// shifted into place when it has come.
template <int TILES, bool SKEWED> class StageReader {
  public:
    __device__ StageReader(const Turn &turn, uint8_t *ring, int top)
        : in(turn.in[blockIdx.z]), border(turn.border),
          row(top - turn.radius + (int)(threadIdx.x / ROW_VECTORS)),
          column((int)(threadIdx.x % ROW_VECTORS) * VECTOR_BYTES),
          mine(ring + threadIdx.x / ROW_VECTORS * STAGE_PITCH + column) {}

    __device__ void fetch(int stage) const {
        const int y = source_of(row + stage * STAGE_ROWS, in.height, border);
        const int offset = (int)blockIdx.x * TILES * RUN_BYTES + column - (SKEWED ? skew_of(in.row(y)) : 0);
        const auto copy = [&](int at) {
            uint8_t *to = place(stage) + at;
            if (SKEWED && offset + at < 0) {
#pragma unroll 1
                for (int i = -offset; i < min(VECTOR_BYTES, in.row_bytes - offset); i++) {
                    to[i] = y != NO_SOURCE ? __ldg(in.row(y) + offset + i) : 0;
                }
            } else {
                copy_before(in.end(), to, in.row(y) + offset + at,
                            y != NO_SOURCE ? bytes_inside(offset + at, in.row_bytes) : 0);
            }
        };
        if (column < TILES * RUN_BYTES) {
            copy(0);
        }
        if (SKEWED && column == (ROW_VECTORS - 1) * VECTOR_BYTES) {
            copy(VECTOR_BYTES);
        }
    }

    __device__ void realign(int stage) const {
        if constexpr (SKEWED) {
            __syncwarp();
            const int y = source_of(row + stage * STAGE_ROWS, in.height, border);
            const uint4 vector = read_skewed(place(stage), skew_of(in.row(y)));
            __syncwarp();
            *(uint4 *)place(stage) = vector;
        }
    }

  private:
    __device__ uint8_t *place(int stage) const {
        return mine + (unsigned)stage % RING_STAGES * STAGE_ROWS * STAGE_PITCH;
    }

    Image in;
    pix_border border;
    int row, column;
    uint8_t *mine;
};

// With lane = 4g + t: rows 8t to 8t + 7 of bytes 2g and 2g + 1 of each of the warp's tiles.
template <int TILES> struct TurnSums {
    uint4 pairs[TILES][4] = {};

    __device__ void add(const uint8_t *row, const uint2 *band) {
        uint2 weights[2][4];
#pragma unroll
        for (int i = 0; i < 8; i++) {
            weights[i / 4][i % 4] = __ldg(band + i / 4 * 16 - i % 4 * 2);
        }
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            const uint4 bytes = load_turned_matrices(row + tile * RUN_BYTES);
#pragma unroll
            for (int half = 0; half < 2; half++) {
                const uint2 rows = half == 0 ? uint2{bytes.x, bytes.y} : uint2{bytes.z, bytes.w};
                const uint4 halves = {rows.x & 0x00ff00ff, __byte_perm(rows.x, 0, 0x4341),
                                      rows.y & 0x00ff00ff, __byte_perm(rows.y, 0, 0x4341)};
#pragma unroll
                for (int p = 0; p < 4; p++) {
                    pairs[tile][p] = mma_halves(halves, weights[half][p], pairs[tile][p]);
                }
            }
        }
    }

    // Adding 2^23 leaves the nearest whole number in the low byte.
    __device__ uint32_t level(int tile, int byte, int row) const {
        const uint4 four = pairs[tile][row / 2];
        const uint2 two = byte == 0 ? uint2{four.x, four.y} : uint2{four.z, four.w};
        return __float_as_uint(
            fmaf(__uint_as_float(row % 2 == 0 ? two.x : two.y), 0x1p24F / TURN_GAIN, 0x1p23F));
    }
};

template <int TILES, bool SKEWED>
PIX_DEVICE TurnSums<TILES> filter_columns(const Turn &turn, uint8_t *ring, int top) {
    const int lane = (int)(threadIdx.x % WARP);
    const int warp = (int)(threadIdx.x / WARP);
    const int steps = ceil_div(2 * turn.radius + STAGE_ROWS, STAGE_ROWS);
    const StageReader<TILES, SKEWED> reader(turn, ring, top);
    const auto fetch = [&](int stage) {
        if (stage < steps + WARPS_DOWN - 1) {
            reader.fetch(stage);
        }
        commit_copies();
    };
#pragma unroll 1
    for (int stage = 0; stage < RING_STAGES - 1; stage++) {
        fetch(stage);
    }
    const uint2 *band = turn.band + STAGE_ROWS + 2 * (lane % 4) - lane / 8 * 8 - lane / 4 % 2;
    const uint8_t *row = ring + lane * STAGE_PITCH + warp % 2 * VECTOR_BYTES;
    TurnSums<TILES> sums;
#pragma unroll 1
    for (int step = 0; step < steps; step++, band += STAGE_ROWS) {
        await_copies<RING_STAGES - 1 - WARPS_DOWN>();
#pragma unroll 1
        for (int stage = step == 0 ? 0 : step + WARPS_DOWN - 1; SKEWED && stage < step + WARPS_DOWN; stage++) {
            reader.realign(stage);
        }
        __syncthreads();
        sums.add(row + (unsigned)(step + warp / 2) % RING_STAGES * STAGE_ROWS * STAGE_PITCH, band);
        fetch(step + RING_STAGES - 1);
    }
    return sums;
}

// The first of the thread's two bytes in a run, and the first of its 8 rows.
PIX_DEVICE int turn_byte() {
    return (int)(threadIdx.x / WARP % 2 * VECTOR_BYTES + threadIdx.x % WARP / 4 * 2);
}

PIX_DEVICE int turn_row() {
    return (int)(threadIdx.x / WARP / 2 * STAGE_ROWS + threadIdx.x % 4 * 8);
}

template <bool SKEWED>
static __global__ void __launch_bounds__(TURN_THREADS, 2) turn_image(int first_block, const Turn turn) {
    if constexpr (HAS_TENSOR_CORES) {
        constexpr int TILES = TURN_TILES<1>;
        __shared__ uint4 ring[RING_BYTES / VECTOR_BYTES];
        const int top = (first_block + (int)blockIdx.y) * TURN_ROWS;
        const auto sums = filter_columns<TILES, SKEWED>(turn, (uint8_t *)ring, top);
        const int y = top + turn_row();
        const Image out = turn.out[blockIdx.z];
        uint8_t *to = out.data + y / RUN_BYTES * RUN_BYTES * turn.channels + y % RUN_BYTES;
#pragma unroll
        for (int i = 0; i < 2 * TILES; i++) {
            const unsigned byte = (blockIdx.x * TILES + i / 2) * RUN_BYTES + turn_byte() + i % 2;
            const unsigned x = turn.channels == 3 ? byte / 3 : byte >> turn.channels / 2;
            const auto run = gather<2>([&](int row) { return sums.level(i / 2, i % 2, row); });
            if ((int)x < out.height && y < round_up(turn.in.height, RUN_BYTES)) {
                *(uint2 *)(to + (size_t)x * out.pitch + (byte - x * turn.channels) * RUN_BYTES) = {
                    run.words[0], run.words[1]};
            }
        }
    }
}

// Stores rows of up to BYTES from shared memory to any address, in the aligned vectors that they
// cover. For the whole block.
template <int ROWS, int BYTES, int PITCH>
PIX_DEVICE void store_rows(const uint8_t *tile, Image out, int left, int top) {
    const int bytes = min(BYTES, out.row_bytes - left);
    const int vectors = BYTES / VECTOR_BYTES + (out.is_aligned() ? 0 : 1);
#pragma unroll 1
    for (int i = (int)threadIdx.x; i < min(ROWS, out.height - top) * vectors; i += TURN_THREADS) {
        const int row = out.is_aligned() ? i / (BYTES / VECTOR_BYTES) : i / (BYTES / VECTOR_BYTES + 1);
        uint8_t *to = out.row(top + row) + left;
        const int first = (i - row * vectors) * VECTOR_BYTES - skew_of(to);
        if (first >= 0 && first + VECTOR_BYTES <= bytes) {
            *(uint4 *)(to + first) = read_skewed(tile + row * PITCH, first);
            continue;
        }
#pragma unroll 1
        for (int byte = max(first, 0); byte < min(first + VECTOR_BYTES, bytes); byte++) {
            to[byte] = tile[row * PITCH + byte];
        }
    }
}

template <int CHANNELS>
static __global__ void __launch_bounds__(TURN_THREADS, 2) turn_back(int first_block, const Turn turn) {
    if constexpr (HAS_TENSOR_CORES) {
        constexpr int TILES = TURN_TILES<CHANNELS>;
        constexpr int RUNS = TILES / CHANNELS;
        constexpr int PITCH = TURN_ROWS * CHANNELS + VECTOR_BYTES;
        __shared__ uint4 ring[RING_BYTES / VECTOR_BYTES];
        auto *tile = (uint8_t *)ring;
        const int left = (first_block + (int)blockIdx.y) * TURN_ROWS;
        const auto sums = filter_columns<TILES, false>(turn, tile, left);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 2 * RUNS; i++) {
            const auto pixels = gather<2 * CHANNELS>([&](int byte) {
                return sums.level(i / 2 + byte % CHANNELS, i % 2, byte / CHANNELS);
            });
            auto *to = (uint2 *)(tile + (i / 2 * RUN_BYTES + turn_byte() + i % 2) * PITCH + turn_row() * CHANNELS);
#pragma unroll
            for (int p = 0; p < CHANNELS; p++) {
                to[p] = {pixels.words[2 * p], pixels.words[2 * p + 1]};
            }
        }
        __syncthreads();
        store_rows<RUNS * RUN_BYTES, TURN_ROWS * CHANNELS, PITCH>(
            tile, turn.out[blockIdx.z], left * CHANNELS, (int)blockIdx.x * RUNS * RUN_BYTES);
    }
}

} // namespace pix
