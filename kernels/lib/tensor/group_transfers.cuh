// How the kernel in warpgroup.cuh brings a step into its panels, and takes results to the image.
#pragma once

#include "group_geometry.cuh"

namespace pix {

// As prefetch_step in readers.cuh, which says why. Further ahead than a step, it does harm.
template <typename G> PIX_DEVICE void prefetch_rows(const GroupJob &job, Strip strip, int step) {
    const int row = step * G::ROWS - job.strips.radius;
    const int top = strip.top + row;
    const uint32_t bytes = job.strips.prefetch_bytes;
    if (bytes > 0 && row < strip.rows && top >= 0 && top + G::ROWS < job.strips.in.height) {
        const size_t piece = (unsigned)(strip.left + job.head) / G::WIDTH;
        prefetch(job.strips.in[blockIdx.z].row(top) - job.in_head + piece * bytes, bytes);
    }
}

// For a whole warp. Where the border copies rows, each lane fetches the one that it names.
template <typename G>
PIX_DEVICE void fetch_step(const GroupJob &job, Strip strip, int step, GroupTiles<G> &tiles,
                           int stage) {
    const int lane = (int)(threadIdx.x % WARP);
    const int top = strip.top - job.strips.radius + step * G::ROWS;
    const int left = strip.left + job.in_head - job.shift - G::HALO;
    const int height = job.strips.in.height;
    const uint32_t to = shared_address(tiles.in[stage]);
    const uint32_t arrival = shared_address(tiles.arrivals + stage);
    const auto copy = [&](const CUtensorMap &map, int row, int y) {
#pragma unroll
        for (int p = 0; p < G::PANELS; p++) {
            copy_box(to + p * G::PANEL_BYTES + row * PANEL_WIDTH, map, left + p * PANEL_WIDTH, y,
                     (int)blockIdx.z, arrival);
        }
    };
    const bool plain = is_zero_outside(job.strips.border) || (top >= 0 && top + G::ROWS <= height);
    if (lane == 0) {
        mbarrier_expect_tx(arrival, sizeof tiles.in[0]);
        if (plain) {
            copy(job.steps, 0, top);
        }
    }
    __syncwarp();
    if (!plain) {
#pragma unroll 1
        for (int row = lane; row < G::ROWS; row += WARP) {
            copy(job.rows, row, source_of(top + row, height, job.strips.border));
        }
        __syncwarp();
    }
}

// The bytes on either side of the image's rows that TMA leaves wrong: those that the border
// copies, or else those that came with a row's first vector.
template <typename G> struct Sides {
    int before, after;

    __device__ Sides(const GroupJob &job, Strip strip) {
        const int reach = job.strips.radius * job.channels;
        const bool zeros = is_zero_outside(job.strips.border);
        before = min(max(reach - max(strip.left, 0), 0), zeros ? job.in_head : reach);
        after = zeros ? 0 : min(max(G::WIDTH + reach - strip.end, 0), reach);
    }

    // For the whole block.
    __device__ void fill(const GroupJob &job, Strip strip, uint8_t *panels) const {
        constexpr int WARPS = G::THREADS >= 8 * WARP ? 8 : 4; // that take part
        const int first_row = (int)(thread_anew() / WARP);
#pragma unroll 1
        for (int i = (int)(thread_anew() % WARP); i < before + after && first_row < WARPS;
             i += WARP) {
            const int byte = i < before ? -1 - i : job.strips.in.row_bytes + i - before;
            const unsigned ahead = byte + job.strips.radius * job.channels; // never negative
            const int x = (int)(job.channels == 3 ? ahead / 3 : ahead >> job.channels / 2) -
                          job.strips.radius;
            const int source = source_of(x, job.strips.in.width, job.strips.border);
            const int to = byte - strip.left + G::HALO + job.shift;
            // A source beyond the panels is in no result's window.
            const int from =
                min(max(to + (source - x) * job.channels, 0), G::PANELS * PANEL_WIDTH - 1);
            const auto at = [&](int nth, unsigned column) -> uint8_t & {
                return panels[column / PANEL_WIDTH * G::PANEL_BYTES +
                              swizzled(first_row + nth * WARPS, (int)(column % PANEL_WIDTH))];
            };
            uint8_t bytes[G::ROWS / WARPS] = {};
#pragma unroll
            for (int nth = 0; nth < G::ROWS / WARPS && source != NO_SOURCE; nth++) {
                bytes[nth] = at(nth, from);
            }
#pragma unroll
            for (int nth = 0; nth < G::ROWS / WARPS; nth++) {
                at(nth, to) = bytes[nth];
            }
        }
        fence_proxy_async();
        __syncthreads();
    }
};

// Takes the steps' results from shared memory to the image, in order, an aligned vector from each
// thread. The bytes before a row's first such vector and after its last leave one at a time.
template <typename G> class GroupWriter {
    static constexpr int LANES = G::WIDTH / VECTOR_BYTES, PASS_ROWS = G::THREADS / LANES;
    using Mine = Place<LANES>;

  public:
    __device__ GroupWriter(Image out, Strip strip_, int first_row)
        : strip(strip_), pitch(out.pitch), row(first_row + Mine(thread_anew()).row),
          to(out.row(strip.top + row) + strip.left + Mine(thread_anew()).column) {}

    __device__ void store(const uint8_t (&tile)[G::ROWS][G::WIDTH + VECTOR_BYTES]) {
        const auto for_rows = [&](Mine mine, auto copy) {
#pragma unroll
            for (int p = 0; p < G::ROWS; p += PASS_ROWS) {
                if ((unsigned)(row + p) < (unsigned)strip.rows) {
                    copy(to + (ptrdiff_t)p * pitch, tile[mine.row + p] + mine.column);
                }
            }
        };
        if (strip.left >= 0 && strip.end >= G::WIDTH) {
            for_rows(Mine(threadIdx.x), [](uint8_t *image, const uint8_t *staged) {
                *(uint4 *)image = *(const uint4 *)staged;
            });
        } else {
            const Mine mine(thread_anew());
            const int first = max(-strip.left, 0);
            const int bytes = min(strip.end, G::WIDTH) - first;
            const int head = min(-first & (VECTOR_BYTES - 1), bytes);
            const int body = (bytes - head) & -VECTOR_BYTES;
            if (mine.column < body) {
                for_rows(mine, [at = first + head](uint8_t *image, const uint8_t *staged) {
                    *(uint4 *)(image + at) = *(const uint4 *)(staged + at);
                });
            }
#pragma unroll 1
            for (int i = mine.index; i < bytes - body; i += LANES) {
                const int at = first + i + (i < head ? 0 : body) - mine.column;
                for_rows(mine,
                         [at](uint8_t *image, const uint8_t *staged) { image[at] = staged[at]; });
            }
        }
        row += G::ROWS;
        to += (ptrdiff_t)G::ROWS * pitch;
    }

  private:
    Strip strip;
    int pitch, row;
    uint8_t *to;
};

} // namespace pix
