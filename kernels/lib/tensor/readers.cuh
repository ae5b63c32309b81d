// Two ways to stream a strip into a ring of tiles, from `radius` rows before it. Steps are fetched
// in order. From the step that find_edges names, `meet_edge` comes before each `fetch`. `realign`
// comes when the thread's own copies have arrived.
#pragma once

#include "edges.cuh"

namespace pix {

// Strips side by side read short pieces of many rows, which DRAM serves slowly. But the rows of a
// step are one run of memory, so each strip has a whole piece of that run brought into L2 ahead of
// time. The run stays clear of the image's first row and its last.
PIX_DEVICE void prefetch_step(Image in, Strip strip, int row, uint32_t piece, uint32_t bytes) {
    const int top = min(strip.image_row(row), strip.image_row(row + STEP_ROWS - 1));
    if (row < strip.rows && top > 0 && top + STEP_ROWS < in.height) {
        prefetch(in.row(top) - misalignment_of(in.row(top)) + (size_t)piece * bytes, bytes);
    }
}

// For rows that start on a vector. Each thread fetches one a step, and a few one more for the halo.
// `fetch` has no branch, so that the compiler can schedule it among the products.
template <typename G> class AlignedReader {
  public:
    __device__ AlignedReader(const StripJob &job, Strip strip)
        : stride((ptrdiff_t)strip.step_rows() * job.in.pitch) {
        const Place<G::LANES> mine(threadIdx.x);
        const bool zeros = is_zero_outside(job.border);
        const int before = strip.before(job.in.height);
        const int after = strip.after(job.in.height);
        const int below = zeros ? min(job.radius, after) : job.radius;
        const int skipped = zeros ? max(job.radius - before, 0) : 0;
        row = mine.row - skipped;
        rows = job.radius + strip.rows + below - skipped;
        next = job.in[blockIdx.z].row(strip.image_row(mine.row - job.radius)) + strip.left +
               mine.column;
        place = mine.row * G::PITCH + G::HALO + mine.column;
        to_halo = G::halo_column(mine.column) - mine.column;
        const int own = bytes_inside(strip.left + mine.column, job.in.row_bytes);
        const int halo = bytes_inside(strip.left + mine.column + to_halo, job.in.row_bytes);
        has_own = own % VECTOR_BYTES == 0;
        has_halo = halo % VECTOR_BYTES == 0 && mine.column < 2 * G::HALO;
        own_inside = own > 0;
        halo_inside = halo > 0;
    }

    // Points at the row that the border names, and fetches the vector in which the row ends.
    __device__ void meet_edge(int stage, int step, bool copies_before) {
        const Place<G::LANES> mine(thread_anew());
        if ((copies_before || step >= edges.copies_after) && is_needed(step)) {
            next = edges.source(step, mine.row) + mine.column;
        }
        if (edges.ragged && mine.index == 0) {
            const int last = edges.strip.end & -VECTOR_BYTES;
            copy_before(edges.end,
                        tile_at(stage * G::TILE_BYTES + mine.row * G::PITCH + G::HALO + last),
                        next + last, is_needed(step) ? edges.strip.end - last : 0);
        }
    }

    __device__ void fetch(int stage, int step) {
        uint8_t *to = tile_at(stage * G::TILE_BYTES + place);
        if (has_own) {
            copy_or_zero(to, next, is_needed(step) && own_inside);
        }
        if (has_halo) {
            copy_or_zero(to + to_halo, next + to_halo, is_needed(step) && halo_inside);
        }
        next += stride;
    }

    __device__ static void realign(int /*stage*/) {}

  private:
    __device__ bool is_needed(int step) const {
        return (unsigned)(step * STEP_ROWS + row) < (unsigned)rows;
    }

    ptrdiff_t stride;
    const uint8_t *next;
    int rows, row; // of the tiles: how many are not zeros, and the thread's first among those
    int place, to_halo;
    bool has_own, has_halo; // a vector that lies wholly inside the image, or wholly outside
    bool own_inside, halo_inside;
};

// The steps whose rows are all needed and all lie in the image. The others go to edges.cuh.
struct PlainSteps {
    int first, count;

    __device__ PlainSteps(const StripJob &job, Strip strip, bool any)
        : first(max(steps_to(job.radius - strip.before(job.in.height)), 0)) {
        const int rows = job.radius + strip.rows + min(job.radius, strip.after(job.in.height));
        count = any ? max(rows / STEP_ROWS - first, 0) : 0;
    }

    __device__ bool has(int step) const {
        return (unsigned)(step - first) < (unsigned)count;
    }
};

// For rows that start anywhere. Half a warp fetches the aligned vectors around a row, which are one
// more than the row has, and later shifts them into place.
template <typename G> class UnalignedReader {
    static constexpr int PASS_BYTES = UNALIGNED_LANES * VECTOR_BYTES;
    static_assert(4 * (G::STAGES - 1) <= 32, "`misalignments` holds those of all steps under way");
    using Mine = Place<UNALIGNED_LANES>;

  public:
    __device__ UnalignedReader(const StripJob &job, Strip strip)
        : plain(job, strip, strip.left > 0 && strip.end >= G::WIDTH + G::HALO + VECTOR_BYTES),
          stride((ptrdiff_t)strip.step_rows() * job.in.pitch) {
        const Mine mine(threadIdx.x);
        next = job.in[blockIdx.z].row(strip.image_row(mine.row - job.radius)) + strip.left +
               mine.column - G::HALO;
        place = mine.row * G::PITCH + mine.column;
    }

    __device__ static void meet_edge(int /*stage*/, int /*step*/, bool /*copies_before*/) {}

    __device__ void fetch(int stage, int step) {
        if (!takes_part()) {
            return;
        }
        int misalignment = misalignment_of(next);
        if (plain.has(step)) {
            uint8_t *to = tile_at(stage * G::TILE_BYTES + place);
            for_vectors<G::PITCH>(
                [&](int at) { copy_or_zero(to + at, next - misalignment + at, true); });
        } else {
            const uint8_t *source = fetch_unaligned<G>(stage * G::TILE_BYTES, step);
            misalignment = misalignment_of(source);
            if (edges.strip.left == 0) {
                fetch_head(source, stage, step);
            }
        }
        misalignments = misalignments << 4 | misalignment;
        next += stride;
    }

    __device__ void realign(int stage) const {
        if (!takes_part()) {
            return;
        }
        constexpr int BYTES = G::WIDTH + 2 * G::HALO;
        const int misalignment = (int)(misalignments >> 4 * (G::STAGES - 2)) & (VECTOR_BYTES - 1);
        uint8_t *mine = tile_at(stage * G::TILE_BYTES + place);
        uint4 vectors[ceil_div(BYTES, PASS_BYTES)];
        __syncwarp();
        for_vectors<BYTES>(
            [&](int at) { vectors[at / PASS_BYTES] = read_unaligned(mine + at, misalignment); });
        __syncwarp();
        for_vectors<BYTES>([&](int at) { *(uint4 *)(mine + at) = vectors[at / PASS_BYTES]; });
    }

  private:
    __device__ static bool takes_part() {
        return G::LANES == UNALIGNED_LANES || threadIdx.x < UNALIGNED_LANES * STEP_ROWS;
    }

    // The thread's vectors among the first BYTES of its row, by their distance from its first.
    template <int BYTES, typename Each> __device__ static void for_vectors(Each each) {
#pragma unroll
        for (int at = 0; at < BYTES; at += PASS_BYTES) {
            if (at + PASS_BYTES <= BYTES || at + Mine(threadIdx.x).column < BYTES) {
                each(at);
            }
        }
    }

    // The vector in which a row starts comes a byte from each lane. That byte is stored a step
    // later, by when it has arrived.
    __device__ void fetch_head(const uint8_t *source, int stage, int step) {
        const Mine mine(thread_anew());
        if (step > 0) {
            const int last_stage = (stage + G::STAGES - 1) % G::STAGES;
            tile_at(last_stage * G::TILE_BYTES)[mine.row * G::PITCH + G::HALO + mine.index] =
                (uint8_t)head;
        }
        const int byte = mine.index - misalignment_of(source);
        const bool inside = source != nullptr && (unsigned)byte < (unsigned)edges.in.row_bytes;
        head = inside ? __ldg(source + byte) : 0;
    }

    PlainSteps plain;
    ptrdiff_t stride;
    const uint8_t *next;
    int place;
    uint32_t misalignments = 0; // of the steps under way, 4 bits each
    uint32_t head = 0;
};

} // namespace pix
