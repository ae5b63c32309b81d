// The input of a convolution's block, by asynchronous copies into shared memory.
#pragma once

#include "../core/image.cuh"
#include "../core/ptx.cuh"

namespace pix {

constexpr int VECTOR = 4; // floats
constexpr int LINE = 32;  // floats
// Lanes 48 bytes apart read vectors from shared memory without bank conflicts.
constexpr int LANE_FLOATS = 3 * VECTOR;
constexpr int TILE_FLOATS = WARP * LANE_FLOATS;

extern __shared__ float4 conv_tile[];

struct ConvJob {
    Image in, out;
    pix_border border;
    bool clamps;
    bool aligned; // both images are
};

// Part of an image in shared memory. A row has the block's own TILE_FLOATS, from float `left` of
// the image's, and whole vectors of halo on either side.
struct Tile {
    int start; // of the first row's own floats, in conv_tile
    int before, after, pitch;
    int left, top, rows;

    __device__ float *row(int index) const {
        return (float *)conv_tile + start + index * pitch;
    }

    // Calls copy(x) for each of the lane's pieces of a row. The block's own floats go apart from
    // the halo, in whole cache lines.
    template <int FLOATS, typename Copy> __device__ void for_pieces(Copy copy) const {
        const int first = (int)threadIdx.x * FLOATS;
#pragma unroll
        for (int x = 0; x < TILE_FLOATS; x += WARP * FLOATS) {
            copy(first + x);
        }
        for (int done = 0; done < before + after; done += WARP * FLOATS) {
            const int x = done + first - before;
            if (x < after) {
                copy(x < 0 ? x : x + TILE_FLOATS);
            }
        }
    }
};

// For a tile that reaches outside the image, or whose rows start anywhere.
template <int CHANNELS>
static __device__ __noinline__ void fetch_any_tile(Tile tile, Image in, pix_border border,
                                                   bool aligned) {
    const int floats = in.width * CHANNELS;
    const bool has_edge = tile.left < tile.before || tile.left + TILE_FLOATS + tile.after > floats;
    const auto each_row = [&](auto fetch) {
#pragma unroll 1
        for (int row = (int)threadIdx.y; row < tile.rows; row += (int)blockDim.y) {
            const int y = source_of(tile.top + row, in.height, border);
            fetch(tile.row(row), (const float *)in.row(y) + tile.left, y != NO_SOURCE);
        }
    };
    // With a border, these floats outside the row come after the others.
    const int first = is_zero_outside(border) ? 0 : -tile.before;
    const int end = is_zero_outside(border) ? floats : floats + tile.after;
    const int whole_end = aligned ? floats / VECTOR * VECTOR : floats;
    const auto is_later = [&](int x) {
        return tile.left + x < 0
                   ? tile.left + x >= first
                   : tile.left + x >= whole_end && tile.left + x < round_up(end, VECTOR);
    };
    const auto is_inside = [&](int x) { return (unsigned)(tile.left + x) < (unsigned)whole_end; };
    if (aligned) {
        each_row([&](float *to, const float *from, bool any) {
            tile.for_pieces<VECTOR>([&](int x) {
                if (!is_later(x)) {
                    copy_or_zero(to + x, from + x, any && is_inside(x));
                }
            });
        });
    } else if (has_edge) {
        each_row([&](float *to, const float *from, bool any) {
            tile.for_pieces<1>([&](int x) {
                if (!is_later(x)) {
                    copy_float_or_zero(to + x, from + x, any && is_inside(x));
                }
            });
        });
    } else {
        each_row([&](float *to, const float *from, bool any) {
            tile.for_pieces<1>([&](int x) { copy_float_or_zero(to + x, from + x, any); });
        });
    }
    const int to_left = max(-first - tile.left, 0);
    const int to_right =
        max(min(round_up(end, VECTOR), tile.left + TILE_FLOATS + tile.after) - whole_end, 0);
#pragma unroll 1
    for (int i = (int)threadIdx.x; i < to_left + to_right; i += WARP) {
        const int at = i < to_left ? -1 - i : whole_end + i - to_left;
        const int pixel = (at < 0 ? at - (CHANNELS - 1) : at) / CHANNELS;
        const int source = source_of(pixel, in.width, border);
        each_row([&](float *to, const float *from, bool any) {
            copy_float_or_zero(to + at - tile.left,
                               from + at - tile.left + (source - pixel) * CHANNELS,
                               any && source != NO_SOURCE);
        });
    }
}

template <int CHANNELS>
PIX_DEVICE void load_tile(const Tile &tile, const ConvJob &job, unsigned image) {
    const Image in = job.in[image];
    if (job.aligned && tile.left >= tile.before &&
        tile.left + TILE_FLOATS + tile.after <= in.width * CHANNELS && tile.top >= 0 &&
        tile.top + tile.rows <= in.height) {
#pragma unroll 2
        for (int row = (int)threadIdx.y; row < tile.rows; row += (int)blockDim.y) {
            const float *from = (const float *)in.row(tile.top + row) + tile.left;
            tile.for_pieces<VECTOR>(
                [&](int x) { copy_async(tile.row(row) + x, from + x, VECTOR_BYTES); });
        }
    } else {
        fetch_any_tile<CHANNELS>(tile, in, job.border, job.aligned);
    }
    cp_async_commit_group();
    cp_async_wait_group<0>();
    __syncthreads();
}

} // namespace pix
