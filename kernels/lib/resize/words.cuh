// A resize of bytes to bytes with one or two taps each way: `nearest`, enlarging by `linear` or
// `area`, and halving by `area`. A thread makes one word of each of a tile's rows, so its stores
// are whole whatever the channels. It works out its own positions, so its loads wait for no table.
// No sample is converted: the integer sums across lie in the low bits of floats, and the sums down
// leave a level in their second byte.
//
// Across comes first, since an enlargement has fewer rows before it than after. All of the tile's
// loads are in flight together, and each row of the result then takes only registers.
#pragma once

#include "../core/ptx.cuh"
#include "job.cuh"

namespace pix {

constexpr int WORD_THREADS = 64, WORD_BYTES = 4;
constexpr int WINDOW_STARTS = 12; // the rows at which the windows of a tile may start
constexpr uint32_t WHOLE_WEIGHT = 1 << 12;
constexpr int PLACE_BITS = 46, LONGEST_WORD_SIDE = 1 << (62 - PLACE_BITS);

struct Taps {
    int first;
    uint32_t second_weight;
};

// One axis, with positions in fixed point. Most cards are too slow at the doubles of Axis.
struct FixedAxis {
    Span side;
    uint64_t half_step; // Rounded up, so a centre on the line between pixels goes to the later one.
    float slope;

    __host__ __device__ FixedAxis(Filter1d filter, Span side_, int results)
        : side(side_),
          half_step((((uint64_t)side.count << (PLACE_BITS - 1)) + results - 1) / results),
          slope(filter.name == PIX_FILTER_AREA ? fmaxf((float)results / (float)side.count, 1) : 1) {
    }

    // A window of one pixel at the end of a line is moved back, so that the second tap exists.
    template <int TAPS> __device__ Taps taps(unsigned result, int extent) const {
        const uint64_t place = (2 * result + 1) * half_step;
        const int pixel = (int)(place >> PLACE_BITS);
        if constexpr (TAPS == 1) {
            return {side.first + pixel, 0};
        }
        const int past_edge = (int)(uint32_t)(place >> (PLACE_BITS - 32)); // the nearest one
        const int before = past_edge < 0 ? pixel : pixel - 1;
        const float second = before >= 0 && before < side.count - 1
                                 ? __saturatef((float)past_edge * 0x1p-32F * slope + 0.5F)
                                 : 0;
        const int first = side.first + max(before, 0);
        return first < extent - 1 ? Taps{first, (uint32_t)__float2int_rn(second * WHOLE_WEIGHT)}
                                  : Taps{extent - 2, WHOLE_WEIGHT};
    }
};

struct FixedAxes {
    FixedAxis across, down;
};

// STEP is the bytes from a sample to the next one of its channel. WHOLE: the rows of the result are
// whole, aligned words.
template <int TAPS, int STEP, bool WHOLE>
static __global__ void __launch_bounds__(WORD_THREADS)
    resize_by_words(int first_block, const ResizeJob job, const FixedAxes whole_image) {
    constexpr int ROWS = WINDOW_STARTS + TAPS - 1;
    constexpr float OFFSET = 0x1p23F, GAIN = 256.0F / WHOLE_WEIGHT;
    const unsigned planes = STEP == 1 ? job.planes : 1;
    const int plane = (int)(blockIdx.x % planes);
    const int left = (int)(blockIdx.x / planes * WORD_THREADS + threadIdx.x) * WORD_BYTES;
    const int bytes = min(job.out.row_bytes - left, WORD_BYTES);
    const int top = (first_block + (int)blockIdx.y) * job.tile_rows;
    const int rows = min(job.tile_rows, job.out.height - top);
    const Image in = job.plane(plane);
    const auto of_box = [&](bool is_down, int results) {
        return FixedAxis(job.filter, job.side_of_box(job.nth_image(), is_down), results);
    };
    const FixedAxes axes = job.boxes == nullptr ? whole_image
                                                : FixedAxes{of_box(false, job.out.width),
                                                            of_box(true, job.out.height)};
    // Each lane holds the taps of one row for the whole warp.
    const Taps down =
        axes.down.taps<TAPS>(top + min((int)(threadIdx.x % WARP), rows - 1), in.height);
    Taps across[WORD_BYTES];
    const uint8_t *columns[WORD_BYTES];
#pragma unroll
    for (int b = 0; b < WORD_BYTES; b++) {
        const unsigned sample = left + min(b, bytes - 1);
        across[b] = axes.across.taps<TAPS>(sample / STEP, in.width);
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
                             : __float_as_uint(OFFSET) + __ldg(from) * (WHOLE_WEIGHT - weight) +
                                   __ldg(from + STEP) * weight;
        }
    }
    uint8_t *to = job.result(plane, top) + left;
    const bool whole = bytes == WORD_BYTES && (WHOLE || job.out.is_aligned(WORD_BYTES));
    const auto store = [&](const uint32_t (&levels)[WORD_BYTES]) {
        const uint32_t word = pack_bytes<TAPS - 1>(levels[0], levels[1], levels[2], levels[3]);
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
    const float own_weight = (float)down.second_weight * (GAIN / WHOLE_WEIGHT);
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
                const float weight = __shfl_sync(ALL_LANES, own_weight, y);
                uint32_t levels[WORD_BYTES];
#pragma unroll
                for (int b = 0; b < WORD_BYTES; b++) {
                    const float upper =
                        fmaf(__uint_as_float(sums[j][b]), GAIN - weight, OFFSET * (1 - GAIN) + 128);
                    levels[b] =
                        __float_as_uint(fmaf(__uint_as_float(sums[j + 1][b]), weight, upper));
                }
                store(levels);
            }
        }
    }
}

} // namespace pix
