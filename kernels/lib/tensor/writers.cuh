// Two ways for a strip's results to reach the image. At each step a lane puts 8 bytes of two rows
// that lie 8 apart. After the next barrier comes `store`.
#pragma once

#include "strip.cuh"

namespace pix {

// A lane's first byte in its block's strip, and its upper row in a step.
PIX_DEVICE int lane_column() {
    return (int)(threadIdx.x / WARP * WARP_BYTES + threadIdx.x % 4 * LANE_BYTES);
}

PIX_DEVICE int lane_row(unsigned thread) {
    return (int)(thread % WARP / 4);
}

// The four rows that half a warp stores at once fall in different banks.
constexpr __host__ __device__ int staged_pitch(int width) {
    return width + 32;
}

// For a kernel that memory limits, and for UNALIGNED rows, which start anywhere: results pass
// through shared memory and leave in aligned vectors. The bytes at either end leave one from each
// thread.
template <int WIDTH, bool UNALIGNED> class StagedWriter {
    static constexpr int PITCH = staged_pitch(WIDTH);
    using Mine = Place<WIDTH / VECTOR_BYTES>;
    static_assert(WIDTH >= VECTOR_BYTES * VECTOR_BYTES,
                  "a row has a thread for each byte of a vector");

  public:
    // Steps come in order, from `first_step` on. Those before step 0 store nothing.
    __device__ StagedWriter(Image out, Strip strip_, int first_step)
        : strip(strip_), stride((ptrdiff_t)strip.step_rows() * out.pitch) {
        const Mine mine(threadIdx.x);
        uint8_t *start = out.row(strip.image_row(mine.row)) + strip.left;
        head = UNALIGNED ? -misalignment_of(start) & (VECTOR_BYTES - 1) : 0;
        at = start + head + mine.column + first_step * stride;
        place = mine.row * PITCH + mine.column;
        steps = head + mine.column + VECTOR_BYTES <= min(strip.end, WIDTH) ? steps_of(mine) : 0;
    }

    __device__ static void put(uint8_t *tile, int /*step*/, uint2 upper, uint2 lower) {
        uint8_t *mine = tile + lane_row(threadIdx.x) * PITCH + lane_column();
        *(uint2 *)mine = upper;
        *(uint2 *)(mine + 8 * PITCH) = lower;
    }

    __device__ void store(const uint8_t *tile, int step) {
        if ((unsigned)step < (unsigned)steps) {
            *(uint4 *)at =
                UNALIGNED ? read_unaligned(tile + place, head) : *(const uint4 *)(tile + place);
        }
        if constexpr (UNALIGNED) {
            store_end(tile, step, Mine(threadIdx.x), 0);
        }
        at += stride;
    }

    // Whether the strip has more bytes at its ends than `store` takes.
    __device__ bool has_tail() const {
        return strip.end < WIDTH && strip.end % VECTOR_BYTES != 0;
    }

    // Where has_tail, before `store`.
    __device__ void store_tail(const uint8_t *tile, int step) const {
        store_end(tile, step, Mine(thread_anew()), UNALIGNED ? WIDTH / VECTOR_BYTES : 0);
    }

  private:
    __device__ int steps_of(Mine mine) const {
        return max(steps_to(strip.rows - mine.row), 0);
    }

    // Counts through the bytes before the first vector and then those after the last, from `first`.
    __device__ void store_end(const uint8_t *tile, int step, Mine mine, int first) const {
        const int bytes = min(strip.end, WIDTH);
        const int nth = first + mine.index;
        const int byte = nth < head ? nth : nth + (max(bytes - head, 0) & -VECTOR_BYTES);
        if (byte < bytes && (unsigned)step < (unsigned)steps_of(mine)) {
            at[byte - head - mine.column] = tile[mine.row * PITCH + byte];
        }
    }

    Strip strip;
    ptrdiff_t stride;
    uint8_t *at;
    int head, steps, place;
};

// For a kernel that its products limit: fewer instructions, for writes of a sector at a time.
class DirectWriter {
  public:
    __device__ DirectWriter(Image out, Strip strip_, int /*first_step*/)
        : strip(strip_), half((ptrdiff_t)(strip.step_rows() / 2) * out.pitch) {
        const int row = lane_row(threadIdx.x);
        at = out.row(strip.image_row(row)) + strip.left + lane_column();
        whole_steps = lane_column() + LANE_BYTES <= strip.end ? steps_to(strip.rows - row - 8) : 0;
    }

    __device__ void put(uint8_t * /*tile*/, int step, uint2 upper, uint2 lower) {
        if (step < whole_steps) {
            *(uint2 *)at = upper;
            *(uint2 *)(at + half) = lower;
        } else {
            const int rows = strip.rows - step * STEP_ROWS - lane_row(thread_anew());
            store_first(at, upper, rows > 0 ? strip.end - lane_column() : 0);
            store_first(at + half, lower, rows > 8 ? strip.end - lane_column() : 0);
        }
        at += 2 * half;
    }

    __device__ static void store(const uint8_t * /*tile*/, int /*step*/) {}
    __device__ static bool has_tail() {
        return false;
    }
    __device__ static void store_tail(const uint8_t * /*tile*/, int /*step*/) {}

  private:
    Strip strip;
    ptrdiff_t half; // bytes from the upper row to the lower
    uint8_t *at;
    int whole_steps;
};

} // namespace pix
