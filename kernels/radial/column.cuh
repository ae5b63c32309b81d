// Samples in integers, for a thread that has ROWS pixels of one column.
//
// Sample k of every pixel is the same zoom of the image. So those pixels share their horizontal
// weights, and each one's lower row of taps is mostly the next one's upper row: one row is loaded
// for each. The taps stay bytes, and a dot product weighs a left and a right one at once.
//
// A weight is a number of 255ths across times a number of 256ths down. Positions are whole 400ths,
// so that rounding moves a sample by at most 0.5 + 0.48 of a level, whatever the image.
//
// BYTES is the length of a source pixel, which for 3 channels may be 4.
#pragma once

#include "kernels/common/dot.cuh"
#include "kernels/radial/ray.cuh"

constexpr uint32_t ACROSS_PARTS = 255;
constexpr uint32_t DOWN_PARTS = 256;
constexpr uint32_t SAMPLE_WEIGHT = ACROSS_PARTS * DOWN_PARTS;

// A pixel and its right neighbour. Each half word holds one channel of both.
template <int BYTES> struct taps {
    uint32_t words[(BYTES + 1) / 2];
};

// Where a column's taps lie in every row. RGB taps start `skew` bytes into an aligned word.
struct column {
    uint32_t offset, skew;
    uint32_t weights; // of the left tap and of the right one, a half word each
};

template <int BYTES> static __device__ __forceinline__ column column_at(int64_t position) {
    const uint32_t offset = whole_part(position) * BYTES;
    const uint32_t skew = BYTES == 3 ? offset % 4 : 0;
    const uint32_t right = (((uint32_t)position >> 8) * ACROSS_PARTS + (1U << 23)) >> 24;
    return {offset - skew, skew, ACROSS_PARTS + right * 0xffff};
}

template <int BYTES>
static __device__ __forceinline__ taps<BYTES> load_taps(const uint8_t *at, uint32_t skew) {
    if constexpr (BYTES == 1) {
        return {{__ldg(at) + 256U * __ldg(at + 1)}};
    } else {
        const auto *words = (const uint32_t *)at;
        const uint32_t first = __ldg(words);
        const uint32_t second = __ldg(words + 1);
        if constexpr (BYTES == 4) {
            return {{__byte_perm(first, second, 0x5140), __byte_perm(first, second, 0x7362)}};
        } else {
            // Only the last skew reaches a third word, and its blue taps need nothing of the first.
            const uint32_t outer = skew == 3 ? __ldg(words + 2) : first;
            return {{__byte_perm(first, second, 0x4130 + 0x1111 * skew),
                     __byte_perm(outer, second, (0x52 + 0x11 * skew) & 0x77)}};
        }
    }
}

template <int BYTES, int CHANNELS>
static __device__ __forceinline__ void add_taps(uint32_t (&sums)[CHANNELS], taps<BYTES> row,
                                                uint32_t weights) {
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        sums[c] = c % 2 == 0 ? pb_dot2<0>(weights, row.words[c / 2], sums[c])
                             : pb_dot2<1>(weights, row.words[c / 2], sums[c]);
    }
}

// Adds one sample to each pixel of a column. The first lies `fraction` below the row of `at`, and
// each next one `zoom` further, which is less than a row: most move on to the next pair of rows,
// and the rest stay. STAYS is false where none does.
template <int BYTES, bool STAYS, int ROWS, int CHANNELS>
static __device__ __forceinline__ void add_samples(uint32_t (&sums)[ROWS][CHANNELS],
                                                   const uint8_t *at, uint32_t pitch, column across,
                                                   uint32_t fraction, uint32_t zoom) {
    taps<BYTES> rows[ROWS + 1];
    rows[0] = load_taps<BYTES>(at, across.skew);
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        at += !STAYS || i == 0 || fraction + i * zoom < zoom ? pitch : 0;
        rows[i + 1] = load_taps<BYTES>(at, across.skew);
    }
    taps<BYTES> upper = rows[0];
#pragma unroll
    for (int i = 0; i < ROWS; i++, fraction += zoom) {
        if (!STAYS || fraction < zoom) {
            upper = rows[i];
        }
        const uint32_t lower_weights = across.weights * (fraction >> 24);
        add_taps(sums[i], upper, across.weights * DOWN_PARTS - lower_weights);
        add_taps(sums[i], rows[i + 1], lower_weights);
    }
}

// Sample 0 is the pixel itself.
template <int BYTES, int CHANNELS>
static __device__ __forceinline__ void start_sums(uint32_t (&sums)[CHANNELS], const uint8_t *at) {
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        sums[c] = BYTES == 4 ? pb_dot1(SAMPLE_WEIGHT, __ldg((const uint32_t *)at), c, 0)
                             : SAMPLE_WEIGHT * __ldg(at + c);
    }
}

// Adds up the first `samples` samples of the pixels from (x, top) down, each times SAMPLE_WEIGHT.
// Every sample but the first lies at least 1/400 of a pixel short of the last row and column, so no
// tap needs clamping. Where there is just one of either, the second tap has no weight.
template <int BYTES, int ROWS, int CHANNELS>
static __device__ __forceinline__ void sum_column(uint32_t (&sums)[ROWS][CHANNELS], pb_image in,
                                                  int x, int top, int samples) {
    const uint8_t *own = pb_row_u8(in, top) + x * BYTES;
#pragma unroll
    for (int i = 0; i < ROWS; i++, own += in.pitch) {
        start_sums<BYTES>(sums[i], own);
    }
    const uint32_t pitch = in.height == 1 ? 0 : (uint32_t)in.pitch;
    const int64_t step_x = ray_step(x, in.width);
    const int64_t step_y = ray_step(top, in.height);
    int64_t position_x = x * ONE_PIXEL;
    int64_t position_y = top * ONE_PIXEL + ONE_PIXEL / (2 * DOWN_PARTS);
#pragma unroll 1
    for (int k = 1; k < samples; k++) {
        position_x += step_x;
        position_y += step_y;
        const auto shrink = (uint32_t)(k * ((ONE_PIXEL << 8) / PB_RADIAL_STEPS) >> 8);
        const column across = column_at<BYTES>(position_x);
        const uint8_t *at = (const uint8_t *)in.data +
                            (size_t)(uint32_t)whole_part(position_y) * pitch + across.offset;
        const auto fraction = (uint32_t)position_y;
        if (fraction >= (uint64_t)shrink * (ROWS - 1)) {
            add_samples<BYTES, false>(sums, at, pitch, across, fraction, -shrink);
        } else {
            add_samples<BYTES, true>(sums, at, pitch, across, fraction, -shrink);
        }
    }
}
