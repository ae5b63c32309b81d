// The host's work that both banded kernels share: a band's words, and the height of the strips.
//
// A Filter's Weights are made from the Task, and supply:
//   suit, radius              whether this Filter can do the task at all
//   across(distance)          the byte that weighs a pixel so far to the side, within the radius
//   down(a, b, c, d)          the operand that weighs Filter::narrow's rows at these distances
//   scale, bias               passed on to the Filter
#pragma once

#include "../core/image.cuh"

#include <limits.h>
#include <stdlib.h>

namespace pix {

// The weights of four bytes of a row, from the one that lies `first` bytes right of the result.
template <typename Weights> uint32_t band_word(const Weights &weights, int channels, int first) {
    uint32_t word = 0;
    for (int i = 0; i < 4; i++) {
        const int bytes_away = abs(first + i);
        if (bytes_away % channels == 0 && bytes_away <= weights.radius * channels) {
            word |= (uint32_t)weights.across(bytes_away / channels) << 8 * i;
        }
    }
    return word;
}

// The rows of a strip, with `across` strips side by side. Tall strips start less often, and short
// ones fill the last wave of blocks better. steps(rows) is what a strip costs.
template <typename Steps> int strip_rows(int height, long long across, int resident, Steps steps) {
    int best = height;
    long long least = LLONG_MAX;
    for (int down = 1; down <= height && down <= resident; down++) {
        const int rows = ceil_div(height, down);
        const long long waves = (across * down + resident - 1) / resident;
        if (waves * steps(rows) < least) {
            least = waves * steps(rows);
            best = rows;
        }
    }
    return best;
}

// A strip's piece of the run of memory that a step's rows are. 0: too much of it is padding.
inline uint32_t prefetch_bytes(Image in, int columns, int rows) {
    constexpr int MOST_PADDING = 1024;
    return in.pitch - in.row_bytes <= MOST_PADDING ? in.pitch / columns * rows : 0;
}

} // namespace pix
