// A block's strip of the image, which it takes 16 rows at a step. A block has a thread for each
// byte of the strip's width.
#pragma once

#include "../core/image.cuh"
#include "../core/ptx.cuh"

namespace pix {

constexpr int STEP_ROWS = 16;
constexpr int WARP_BYTES = 32;
constexpr int LANE_BYTES = 8;
constexpr int UNALIGNED_LANES = WARP / 2; // that fetch a row which starts anywhere

// What a launch is told. Its grid is strips across, strips down, and images.
struct StripJob {
    Image in, out;
    int radius;
    pix_border border;
    float scale;   // for the Filter
    uint32_t bias; // for the Filter
    int strip_rows;
    uint32_t prefetch_bytes; // of each step, for each strip; 0: none
};

// A strip counts its rows from the end where it starts. Every other strip slides upwards, so that
// two strips need the rows between them at about the same time, and DRAM delivers them once.
struct Strip {
    int left, end; // in bytes: where it starts in a row, and where the row ends in it
    int top, rows;
    bool upwards;

    __device__ int image_row(int row) const {
        return upwards ? top + rows - 1 - row : top + row;
    }
    // How many rows of the image lie before its first, and after its last.
    __device__ int before(int height) const {
        return upwards ? height - top - rows : top;
    }
    __device__ int after(int height) const {
        return height - rows - before(height);
    }
    __device__ int step_rows() const {
        return upwards ? -STEP_ROWS : STEP_ROWS;
    }
};

// Strips with an edge to fix are slower, and would finish last. So the grid may have up to four
// more columns than the image, which take the lower halves of the last strips, of the first, and of
// those next to them.
// The first strip starts `head` bytes before the rows.
PIX_DEVICE Strip my_strip(Image image, int width, int rows, int head = 0) {
    const int row_bytes = image.row_bytes + head;
    const int last = (row_bytes - 1) / width;
    const int spare = (int)gridDim.x - 1 - last;
    const int x = (int)blockIdx.x;
    const int nth = x - 1 - last; // of the spare ones
    const int column = nth < 0 ? x : nth % 2 == 0 ? last - nth / 2 : nth / 2;
    const bool halved = 2 * (last - column) < spare || 2 * column + 1 < spare;
    const int upper = halved ? rows / (2 * STEP_ROWS) * STEP_ROWS : rows;
    const int top = (int)blockIdx.y * rows + (x > last ? upper : 0);
    return {column * width - head, row_bytes - column * width, top,
            min(x > last ? rows - upper : upper, image.height - top), blockIdx.y % 2 != 0};
}

// The first step that starts at or after `row`.
PIX_DEVICE int steps_to(int row) {
    return (row + STEP_ROWS - 1) >> 4;
}

// Where a thread stands when LANES threads share each row of a step, a vector each.
template <int LANES> struct Place {
    int row, index, column;

    __device__ explicit Place(unsigned thread)
        : row((int)(thread / LANES)), index((int)(thread % LANES)), column(VECTOR_BYTES * index) {}
};

} // namespace pix
