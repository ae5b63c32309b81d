// What a strip needs where it meets an edge of the image. This code finds its facts in shared
// memory, so that other strips and steps pay no registers for them.
// G is a Geometry. A row of a tile holds the strip's bytes with G::HALO more on either side.
#pragma once

#include "strip.cuh"

#include <limits.h>
#include <type_traits>

namespace pix {

constexpr int NEVER = INT_MAX;

struct alignas(128) Edges {
    Image in; // the block's own, of the batch
    const uint8_t *end;
    Strip strip;
    int radius;
    pix_border border;
    // Whether the border copies pixels to the strip's sides, and to the rows before it.
    bool copies_columns, copies_before;
    bool ragged;      // the row ends within a vector of the strip's tiles
    int copies_after; // the first step with a copied row after the strip, or NEVER

    // Where the strip starts in the image's row for a row of a step. NULL: the row is zeros.
    __device__ const uint8_t *source(int step, int row) const {
        const int at = step * STEP_ROWS + row - radius;
        const int y = source_of(strip.image_row(at), in.height, border);
        return at < strip.rows + radius && y != NO_SOURCE ? in.row(y) + strip.left : nullptr;
    }
};

static __shared__ Edges edges;
extern __shared__ uint4 strip_tiles[];

// One thread fills in `edges`, and all wait for it. Returns the first step that needs any of this.
template <typename G> PIX_DEVICE int find_edges(const StripJob &job, Strip strip) {
    const bool copies = !is_zero_outside(job.border);
    const bool right = strip.end < G::WIDTH + G::HALO;
    const int after = strip.after(job.in.height);
    const Edges found = {
        job.in[blockIdx.z],
        job.in[blockIdx.z].end(),
        strip,
        job.radius,
        job.border,
        copies && (strip.left == 0 || right),
        copies && strip.before(job.in.height) < job.radius,
        right && strip.end % VECTOR_BYTES != 0,
        copies && after < job.radius ? (job.radius + strip.rows + after) / STEP_ROWS : NEVER};
    if (threadIdx.x == 0) {
        edges = found;
    }
    __syncthreads();
    return found.copies_columns || found.ragged ? 0 : found.copies_after;
}

// A call takes a tile as its offset, since it could not tell that a pointer is to shared memory.
PIX_DEVICE uint8_t *tile_at(int offset) {
    return (uint8_t *)strip_tiles + offset;
}

// Copies pixels within each row, to where the border puts them. Every one that matters has its
// source in the tile, since the halo is no wider than half the strip.
template <typename G> PIX_DEVICE void copy_border(int tile) {
    using Sample = std::conditional_t<G::CHANNELS == 4, uint32_t, uint8_t>;
    const Place<G::LANES> mine(thread_anew());
    uint8_t *row = tile_at(tile) + mine.row * G::PITCH + G::HALO;
    const int left = edges.strip.left;
    const int before = left == 0 ? edges.radius : 0;
    const int after = edges.strip.end < G::WIDTH + G::HALO ? edges.radius : 0;
#pragma unroll 1
    for (int i = mine.index; i < before + after; i += G::LANES) {
        const int x = i < before ? -1 - i : edges.in.width + i - before;
        const int to = x * G::CHANNELS - left;
        const int from = source_of(x, edges.in.width, edges.border) * G::CHANNELS - left;
#pragma unroll
        for (int c = 0; c < G::CHANNELS; c += sizeof(Sample)) {
            if (from + c >= -G::HALO && to + c < G::WIDTH + G::HALO) {
                *(Sample *)(row + to + c) = *(const Sample *)(row + from + c);
            }
        }
    }
}

template <typename G> static __device__ __noinline__ void call_copy_border(int tile) {
    copy_border<G>(tile);
}

// A call misses the instruction cache, which small images feel. But it takes fewer registers.
template <typename G> PIX_DEVICE void fill_border(int tile) {
    if constexpr (G::SHORT_OF_REGISTERS) {
        call_copy_border<G>(tile);
    } else {
        copy_border<G>(tile);
    }
}

// Fetches the aligned vectors around any step of rows that start anywhere. A copy can stop short
// but not start late, so it leaves out the vector in which the image's row starts. Returns where
// the strip starts in the thread's row.
template <typename G>
static __device__ __noinline__ const uint8_t *fetch_unaligned(int tile, int step) {
    const Place<UNALIGNED_LANES> mine(threadIdx.x);
    uint8_t *row = tile_at(tile) + mine.row * G::PITCH + G::HALO;
    const uint8_t *source = edges.source(step, mine.row);
#pragma unroll
    for (int at = 0; at < G::PITCH; at += UNALIGNED_LANES * VECTOR_BYTES) {
        const int column = mine.column + at - G::HALO;
        if (mine.column + at < G::PITCH && edges.strip.left + column != 0) {
            const int from = column - misalignment_of(source);
            copy_before(
                edges.end, row + column, source + from,
                source != nullptr ? bytes_inside(edges.strip.left + from, edges.in.row_bytes) : 0);
        }
    }
    return source;
}

} // namespace pix
