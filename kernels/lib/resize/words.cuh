// A resize of bytes to bytes with one or two taps each way: `nearest`, enlarging by `linear` or
// `area`, and halving by `area`. A thread makes one word of each of a tile's rows, so its stores
// are whole whatever the channels, and it reads its columns' weights once. The sums are integers,
// with a level in their top byte, so nothing is converted.
//
// Across comes first, since an enlargement has fewer rows before it than after. All of the tile's
// loads are in flight together, and each row of the result then takes only registers.
#pragma once

#include "../core/ptx.cuh"
#include "job.cuh"

namespace pix {

constexpr int WORD_THREADS = 128, WORD_BYTES = 4;
constexpr int WINDOW_STARTS = 12; // the rows at which the windows of a tile may start
constexpr uint32_t WHOLE_WEIGHT = 1 << 12;

// A window of one pixel at the end of a line is moved back, so that the second tap exists.
template <int TAPS> struct Taps {
    int first;
    uint32_t second_weight;

    __device__ void read(const uint8_t *set, const Table &table, int result, int extent) {
        const Span window = window_of(set, table, result);
        const float *weights = (const float *)(set + table.weights) + result;
        // Loaded beside the window and not after it, though a window of one pixel has none.
        const float loaded = TAPS == 2 ? load_once(weights + table.results) : 0;
        const float second = window.count > 1 ? loaded : 0;
        first = min(window.first, extent - TAPS);
        second_weight = first < window.first ? WHOLE_WEIGHT : __float2int_rn(second * WHOLE_WEIGHT);
    }
};

// STEP is the bytes from a sample to the next one of its channel. WHOLE: the rows of the result are
// whole, aligned words.
template <int TAPS, int STEP, bool WHOLE>
static __global__ void __launch_bounds__(WORD_THREADS)
    resize_by_words(int first_block, const ResizeJob job) {
    constexpr int ROWS = WINDOW_STARTS + TAPS - 1;
    const unsigned planes = STEP == 1 ? job.planes : 1;
    const int plane = (int)(blockIdx.x % planes);
    const int left = (int)(blockIdx.x / planes * WORD_THREADS + threadIdx.x) * WORD_BYTES;
    const int bytes = min(job.out.row_bytes - left, WORD_BYTES);
    const int top = (first_block + (int)blockIdx.y) * job.tile_rows;
    const int rows = min(job.tile_rows, job.out.height - top);
    const uint8_t *set = job.set();
    const Image in = job.plane(plane);
    Taps<TAPS> down; // Each lane holds those of one row for the whole warp.
    Taps<TAPS> across[WORD_BYTES];
    const uint8_t *columns[WORD_BYTES];
    down.read(set, job.down[0], top + min((int)(threadIdx.x % WARP), rows - 1), in.height);
#pragma unroll
    for (int b = 0; b < WORD_BYTES; b++) {
        const unsigned sample = left + min(b, bytes - 1);
        across[b].read(set, job.across[0], sample / STEP, in.width);
        columns[b] = in.data + (across[b].first * STEP + sample % STEP);
        asm("" : "+l"(columns[b])); // The compiler would add its parts up again for each load.
    }
    const int start = __shfl_sync(ALL_LANES, down.first, 0);
    if constexpr (TAPS == 2) {
        // The compiler keeps the last rows' loads back, and each would wait for DRAM in turn.
        const int lane = (int)(threadIdx.x % WARP);
        prefetch_byte(columns[0] + (size_t)min(start + lane % ROWS, in.height - 1) * in.pitch);
    }
    uint32_t sums[ROWS][WORD_BYTES];
#pragma unroll
    for (int j = 0; j < ROWS; j++) {
        const unsigned row =
            TAPS == 1 ? __shfl_sync(ALL_LANES, down.first, j) : min(start + j, in.height - 1);
#pragma unroll
        for (int b = 0; b < WORD_BYTES; b++) {
            const uint8_t *from = columns[b] + (size_t)row * (unsigned)in.pitch;
            const uint32_t weight = across[b].second_weight;
            sums[j][b] = TAPS == 1
                             ? __ldg(from)
                             : __ldg(from) * (WHOLE_WEIGHT - weight) + __ldg(from + STEP) * weight;
        }
    }
    uint8_t *to = job.result(plane, top) + left;
    const bool whole = bytes == WORD_BYTES && (WHOLE || job.out.is_aligned(WORD_BYTES));
    const auto store = [&](const uint32_t (&levels)[WORD_BYTES]) {
        constexpr int LEVEL_BYTE = TAPS == 1 ? 0 : 3;
        const uint32_t word = pack_bytes<LEVEL_BYTE>(levels[0], levels[1], levels[2], levels[3]);
        if (whole) {
            *(uint32_t *)to = word;
        } else if (!WHOLE) {
#pragma unroll 1
            for (int b = 0; b < bytes; b++) {
                to[b] = (uint8_t)(word >> 8 * b);
            }
        }
        to += job.out.pitch;
    };
    int y = 0;
#pragma unroll
    for (int j = 0; j < WINDOW_STARTS; j++) {
        if constexpr (TAPS == 1) {
            if (y++ < rows) {
                store(sums[j]);
            }
        } else {
            const int end = min(__popc(__ballot_sync(ALL_LANES, down.first <= start + j)), rows);
#pragma unroll 1
            for (; y < end; y++) {
                const uint32_t weight = __shfl_sync(ALL_LANES, down.second_weight, y);
                uint32_t levels[WORD_BYTES];
#pragma unroll
                for (int b = 0; b < WORD_BYTES; b++) {
                    levels[b] = sums[j][b] * (WHOLE_WEIGHT - weight) + sums[j + 1][b] * weight +
                                WHOLE_WEIGHT * WHOLE_WEIGHT / 2;
                }
                store(levels);
            }
        }
    }
}

} // namespace pix
