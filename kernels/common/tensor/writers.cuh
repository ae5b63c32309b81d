// Two ways for a strip's results to reach the image. At each step a lane puts 8 bytes of two rows
// that lie 8 apart. After the next barrier come store_tail, where the strip has an edge, and store.
#pragma once

#include "kernels/common/tensor/strip.cuh"

// A lane's first byte in its block's strip, and its upper row in a step.
static __device__ __forceinline__ int lane_column() {
    return (int)(threadIdx.x / PB_WARP * WARP_BYTES + threadIdx.x % 4 * LANE_BYTES);
}

static __device__ __forceinline__ int lane_row(unsigned thread) {
    return (int)(thread % PB_WARP / 4);
}

// For a kernel that memory limits: results pass through shared memory and leave in whole cache
// lines.
template <int WIDTH> class StagedWriter {
  public:
    // The four rows that half a warp stores at once fall in different banks.
    static constexpr int PITCH = WIDTH + 32;
    static constexpr int STEP_BYTES = STEP_ROWS * PITCH;

    // Steps come in order, from `first_step` on. Those before step 0 store nothing.
    __device__ StagedWriter(pb_image out, Strip strip_, int first_step)
        : strip(strip_), stride((ptrdiff_t)strip.step_rows() * (ptrdiff_t)out.pitch) {
        const Place<WIDTH> mine(threadIdx.x);
        at = pb_row_u8(out, strip.image_row(mine.row)) + strip.left + mine.column +
             first_step * stride;
        steps = mine.column + 16 <= strip.end ? max(steps_to(strip.rows - mine.row), 0) : 0;
        place = mine.row * PITCH + mine.column;
    }

    __device__ static void put(uint8_t *tile, int /*step*/, uint2 upper, uint2 lower) {
        uint8_t *mine = tile + lane_row(threadIdx.x) * PITCH + lane_column();
        *(uint2 *)mine = upper;
        *(uint2 *)(mine + 8 * PITCH) = lower;
    }

    __device__ void store(const uint8_t *tile, int step) {
        if ((unsigned)step < (unsigned)steps) {
            *(uint4 *)at = *(const uint4 *)(tile + place);
        }
        at += stride;
    }

    // Before store: the bytes of a row that do not fill a vector.
    __device__ void store_tail(const uint8_t *tile, int step) const {
        const Place<WIDTH> mine(pb_thread_anew());
        const int byte = (strip.end & ~15) + mine.index;
        if (byte < min(strip.end, WIDTH) && step >= 0 && step * STEP_ROWS + mine.row < strip.rows) {
            at[byte - mine.column] = tile[mine.row * PITCH + byte];
        }
    }

  private:
    Strip strip;
    ptrdiff_t stride;
    uint8_t *at;
    int steps, place;
};

// For a kernel that its products limit: fewer instructions, for writes of a sector at a time.
class DirectWriter {
  public:
    __device__ DirectWriter(pb_image out, Strip strip_, int /*first_step*/)
        : strip(strip_), half(strip.step_rows() / 2 * (int)out.pitch) {
        const int row = lane_row(threadIdx.x);
        at = pb_row_u8(out, strip.image_row(row)) + strip.left + lane_column();
        whole_steps = lane_column() + LANE_BYTES <= strip.end ? steps_to(strip.rows - row - 8) : 0;
    }

    __device__ void put(uint8_t * /*tile*/, int step, uint2 upper, uint2 lower) {
        if (step < whole_steps) {
            *(uint2 *)at = upper;
            *(uint2 *)(at + half) = lower;
        } else {
            const int rows = strip.rows - step * STEP_ROWS - lane_row(pb_thread_anew());
            pb_store_first(at, upper, rows > 0 ? strip.end - lane_column() : 0);
            pb_store_first(at + half, lower, rows > 8 ? strip.end - lane_column() : 0);
        }
        at += 2 * (ptrdiff_t)half;
    }

    __device__ static void store(const uint8_t * /*tile*/, int /*step*/) {}
    __device__ static void store_tail(const uint8_t * /*tile*/, int /*step*/) {}

  private:
    Strip strip;
    int half; // bytes from the upper row to the lower
    uint8_t *at;
    int whole_steps;
};
