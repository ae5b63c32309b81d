// Streams a strip into shared memory. Each thread fetches 16 bytes a step, and a few fetch 16 more
// for the halo. All that an edge of the image needs is kept apart, so that other strips do not pay
// for it.
#pragma once

#include "kernels/common/tensor/strip.cuh"

// Strips side by side read short pieces of many rows, which DRAM serves slowly. But the rows of a
// step are one run of memory, so each strip has a whole piece of that run brought into L2 ahead of
// time.
static __device__ __forceinline__ void prefetch_step(pb_image in, Strip strip, int row,
                                                     uint32_t piece, uint32_t bytes) {
    const int top = min(strip.image_row(row), strip.image_row(row + STEP_ROWS - 1));
    if (row < strip.rows && top >= 0 && top + STEP_ROWS <= in.height) {
        pb_prefetch(pb_row_u8(in, top) + (size_t)piece * bytes, bytes);
    }
}

// Reading starts `radius` rows before the strip. Outside the image a tile holds zeros, or with
// REPEAT the nearest pixel.
template <int WIDTH, int HALO, int CHANNELS, bool REPEAT> class StripReader {
  public:
    // An odd multiple of 16 bytes, so that ldmatrix meets no bank conflicts.
    static constexpr int PITCH = WIDTH + 2 * HALO + 16;
    static constexpr int STEP_BYTES = STEP_ROWS * PITCH;
    static_assert(2 * HALO <= WIDTH, "a thread fetches at most one vector of the halo");

    __device__ StripReader(pb_image in, Strip strip_, int radius)
        : strip(strip_), pitch((int)in.pitch), last_row(in.height - 1) {
        const Place<WIDTH> mine(threadIdx.x);
        const int below = REPEAT ? radius : min(radius, strip.after(in.height));
        y = strip.image_row(mine.row - radius);
        first_step = REPEAT ? 0 : max(steps_to(radius - strip.before(in.height) - mine.row), 0);
        steps = max(steps_to(radius + strip.rows + below - mine.row) - first_step, 0);
        next = pb_row_u8(in, REPEAT ? nearest(y) : y) + strip.left + mine.column;
        place = mine.row * PITCH + HALO + mine.column;
        to_halo = halo_column(mine) - mine.column;
        has_halo = mine.column < 2 * HALO;
        own_inside = is_inside(mine.column);
        halo_inside = is_inside(halo_column(mine));
    }

    // Starts to fetch a step. They must be asked for in order.
    __device__ void fetch(uint8_t *tile, int step) {
        const bool needed = (unsigned)(step - first_step) < (unsigned)steps;
        pb_copy_or_zero(tile + place, next, needed && own_inside);
        if (has_halo) {
            pb_copy_or_zero(tile + place + to_halo, next + to_halo, needed && halo_inside);
        }
        const int rows = REPEAT ? nearest(y + strip.step_rows()) - nearest(y) : strip.step_rows();
        y += strip.step_rows();
        next += (ptrdiff_t)rows * pitch;
    }

    __device__ bool has_edge() const {
        const bool right = strip.end < WIDTH + HALO;
        return REPEAT ? right || strip.left == 0 : right && strip.end % 16 != 0;
    }

    // Where has_edge: once a step has arrived, replaces what lies outside the image.
    __device__ void fix_edges(uint8_t *tile) const {
        const Place<WIDTH> mine(pb_thread_anew());
        uint8_t *row = tile + mine.row * PITCH + HALO;
        const uint32_t last =
            REPEAT && strip.end < WIDTH + HALO ? pixel(row + strip.end - CHANNELS) : 0;
        if (strip.end + mine.index < min((strip.end + 15) & ~15, WIDTH + HALO)) {
            row[strip.end + mine.index] = (uint8_t)repeated(last, mine.index).x;
        }
        if (REPEAT && !own_inside) {
            *(uint4 *)(row + mine.column) = repeated(last, mine.column - strip.end);
        }
        if (REPEAT && has_halo && !halo_inside) {
            const int column = halo_column(mine);
            *(uint4 *)(row + column) = column < 0 ? repeated(pixel(row), column + 3 * HALO)
                                                  : repeated(last, column - strip.end);
        }
    }

  private:
    __device__ static int halo_column(Place<WIDTH> mine) {
        return mine.column < HALO ? mine.column - HALO : mine.column - HALO + WIDTH;
    }
    __device__ bool is_inside(int column) const {
        return strip.left + column >= 0 && column < strip.end;
    }
    __device__ int nearest(int row) const {
        return min(max(row, 0), last_row);
    }

    // A word that starts with a pixel and goes on repeating it.
    __device__ static uint32_t pixel(const uint8_t *bytes) {
        if (CHANNELS == 4) {
            return *(const uint32_t *)bytes;
        }
        return pb_pack_bytes(bytes[0], bytes[1 % CHANNELS], bytes[2 % CHANNELS], bytes[0]);
    }

    // 16 bytes of such a word's run, from `offset` on.
    __device__ static uint4 repeated(uint32_t word, int offset) {
        if (CHANNELS != 3) {
            const uint32_t turned = __funnelshift_r(word, word, 8 * offset);
            return {turned, turned, turned, turned};
        }
        const uint32_t from = __byte_perm(word, 0, 0x210210 >> 4 * ((unsigned)offset % 3));
        return {from, __byte_perm(from, 0, 0x1021), __byte_perm(from, 0, 0x2102), from};
    }

    Strip strip;
    int pitch, last_row;
    const uint8_t *next;
    int y, first_step, steps; // of the thread's row: where it is, and when it is inside the image
    int place, to_halo;
    bool has_halo, own_inside, halo_inside;
};
