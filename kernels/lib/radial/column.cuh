// Samples in integers, for a thread that has ROWS pixels of one column.
//
// Sample k of every pixel is the same zoom of the image. So those pixels share their horizontal
// weights, and each one's lower row of taps is mostly the next one's upper row: one row is loaded
// for each. The taps stay bytes, and a dot product weighs a left and a right one at once.
//
// A weight is a number of 255ths across times a number of 256ths down. Positions are whole 400ths,
// so that rounding moves a sample by at most 0.5 + 0.48 of a level, whatever the image.
#pragma once

#include "../core/dot.cuh"
#include "../core/image.cuh"
#include "ray.cuh"
#include "taps.cuh"

namespace pix {

constexpr uint32_t DOWN_PARTS = 256;
constexpr uint32_t SAMPLE_WEIGHT = ACROSS_PARTS * DOWN_PARTS;

template <int BYTES, int CHANNELS>
PIX_DEVICE void add_taps(uint32_t (&sums)[CHANNELS], Taps<BYTES> row, uint32_t weights) {
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        sums[c] = c % 2 == 0 ? dot2<0>(weights, row.words[c / 2], sums[c])
                             : dot2<1>(weights, row.words[c / 2], sums[c]);
    }
}

// Adds one sample to each pixel of a column. The first lies `fraction` below the row of `at`, and
// each next one `zoom` further, which is less than a row: most move on to the next pair of rows,
// and the rest stay. STAYS is false where none does.
template <typename Column, bool STAYS, int ROWS, int CHANNELS>
PIX_DEVICE void add_samples(uint32_t (&sums)[ROWS][CHANNELS], const uint8_t *at, uint32_t pitch,
                            Column across, uint32_t fraction, uint32_t zoom) {
    Taps<Column::BYTES> rows[ROWS + 1];
    rows[0] = across.load(at);
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        at += !STAYS || i == 0 || fraction + i * zoom < zoom ? pitch : 0;
        rows[i + 1] = across.load(at);
    }
    auto upper = rows[0];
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
template <typename Column, int CHANNELS>
PIX_DEVICE void start_sums(uint32_t (&sums)[CHANNELS], const uint8_t *at) {
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        sums[c] = Column::BYTES == 4 && Column::ROWS_ARE == ALIGNED
                      ? dot1(SAMPLE_WEIGHT, __ldg((const uint32_t *)at), c, 0)
                      : SAMPLE_WEIGHT * __ldg(at + c);
    }
}

// Adds up the first `samples` samples of the pixels from (x, top) down, each times SAMPLE_WEIGHT.
// Every sample but the first lies at least 1/400 of a pixel short of the last row and column, so no
// tap needs clamping. Where there is just one of either, the second tap has no weight.
template <typename Column, int ROWS, int CHANNELS>
PIX_DEVICE void sum_column(uint32_t (&sums)[ROWS][CHANNELS], Image in, int x, int top,
                           int samples) {
    const uint8_t *own = in.row(top) + x * Column::BYTES;
#pragma unroll
    for (int i = 0; i < ROWS; i++, own += in.pitch) {
        start_sums<Column>(sums[i], own);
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
        const auto shrink = (uint32_t)(k * ((ONE_PIXEL << 8) / RADIAL_STEPS) >> 8);
        const Column across(position_x, in.width);
        const uint8_t *at =
            in.data + (size_t)(uint32_t)whole_part(position_y) * pitch + across.offset;
        const auto fraction = (uint32_t)position_y;
        if (fraction >= (uint64_t)shrink * (ROWS - 1)) {
            add_samples<Column, false>(sums, at, pitch, across, fraction, -shrink);
        } else {
            add_samples<Column, true>(sums, at, pitch, across, fraction, -shrink);
        }
    }
}

} // namespace pix
