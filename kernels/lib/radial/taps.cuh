// Loading a pixel and its right neighbour from any row, without a byte from outside the row.
#pragma once

#include "ray.cuh"

namespace pix {

constexpr uint32_t ACROSS_PARTS = 255;

// Each half word holds one channel of both pixels.
template <int BYTES> struct Taps {
    uint32_t words[(BYTES + 1) / 2];
};

// What is known of the rows, and so how taps are loaded.
enum Rows {
    ALIGNED,   // they have two pixels or more, and in colour are whole words that start on a word
    UNALIGNED, // RGB that starts anywhere, with a pixel to spare on either side of the taps
    ANY        // nothing: a byte at a time
};

// Where a column's taps lie in every row. BYTES_ is the length of a pixel.
template <int BYTES_, Rows ROWS_ARE_> struct TapColumn {
    static constexpr int BYTES = BYTES_;
    static constexpr Rows ROWS_ARE = ROWS_ARE_;

    uint32_t offset;
    uint32_t weights;      // of the left tap and of the right one, a half word each
    uint32_t misalignment; // of ALIGNED RGB in its word
    int to_right;

    __device__ TapColumn(int64_t position, int width)
        : to_right(ROWS_ARE == ANY && width == 1 ? 0 : BYTES) {
        const uint32_t first = whole_part(position) * BYTES;
        const uint32_t right = (((uint32_t)position >> 8) * ACROSS_PARTS + (1U << 23)) >> 24;
        misalignment = BYTES == 3 && ROWS_ARE == ALIGNED ? first % 4 : 0;
        offset = first - misalignment;
        weights = ACROSS_PARTS + right * 0xffff;
    }

    __device__ Taps<BYTES> load(const uint8_t *at) const {
        if constexpr (BYTES == 1 || ROWS_ARE == ANY) {
            Taps<BYTES> taps = {};
#pragma unroll
            for (int c = 0; c < BYTES; c++) {
                taps.words[c / 2] += (__ldg(at + c) + 256U * __ldg(at + to_right + c))
                                     << 16 * (c % 2);
            }
            return taps;
        } else {
            const uint32_t into =
                ROWS_ARE == UNALIGNED ? (uint32_t)(uintptr_t)at % 4 : misalignment;
            const auto *words =
                (const uint32_t *)(ROWS_ARE == UNALIGNED ? (uintptr_t)at & ~(uintptr_t)3
                                                         : (uintptr_t)at);
            const uint32_t first = __ldg(words);
            const uint32_t second = __ldg(words + 1);
            if constexpr (BYTES == 4) {
                return {{__byte_perm(first, second, 0x5140), __byte_perm(first, second, 0x7362)}};
            } else {
                // Only the last offset reaches a third word, and its blue taps need nothing of the
                // first.
                const uint32_t outer = into == 3 ? __ldg(words + 2) : first;
                return {{__byte_perm(first, second, 0x4130 + 0x1111 * into),
                         __byte_perm(outer, second, (0x52 + 0x11 * into) & 0x77)}};
            }
        }
    }
};

} // namespace pix
