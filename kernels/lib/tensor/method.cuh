// The host's side of banded.cuh: which kernel suits, and how the image is cut into strips.
//
// A Filter's Weights are made from the Task, and supply:
//   suit                      whether this Filter can do the task at all
//   across(distance)          the byte that weighs a pixel so far to the side, within the radius
//   down(a, b, c, d)          the operand that weighs Filter::narrow's rows at these distances
//   scale, bias               passed on to the Filter
#pragma once

#include "../method.cuh"
#include "banded.cuh"

#include <iterator>
#include <limits.h>

namespace pix {

// Tall strips start less often, and short ones fill the last wave of blocks better.
static inline int strip_rows(int height, long long across, int resident, int starting_steps) {
    const int all_steps = ceil_div(height, STEP_ROWS);
    int best = all_steps;
    long long least = LLONG_MAX;
    for (int down = 1; down <= all_steps && down <= resident; down++) {
        const int steps = ceil_div(all_steps, down);
        const long long waves = (across * down + resident - 1) / resident;
        if (waves * (steps + starting_steps) < least) {
            least = waves * (steps + starting_steps);
            best = steps;
        }
    }
    return best * STEP_ROWS;
}

// One compiled kernel, and how it cuts the image into strips.
template <typename G> class StripMethod : public Method {
    static constexpr size_t SHARED = sizeof(Tiles<G>);

  public:
    Status prepare(const Task &task) override {
        if (task.channels != G::CHANNELS || task.radius < G::LEAST || task.radius > G::MOST ||
            SHARED + sizeof(Edges) > (size_t)task.card.shared_bytes) {
            return {};
        }
        const typename G::Filter::Weights weights(task);
        int architecture = 0;
        PIX_TRY(load_kernel(banded_filter<G>, &architecture));
        if (!weights.suit || architecture < TENSOR_CORE_ARCH) {
            return {};
        }
        job = {{}, {}, task.radius, task.border, weights.scale, weights.bias};
        PIX_TRY(cut_up(task));
        name = "banded products on the tensor cores";
        halo = (1 + 2.0 * G::HALO / G::WIDTH) * (1 + 2.0 * task.radius / job.strip_rows) - 1;
        const Bands<G> filled(weights, task.radius);
        return upload(&bands, &filled, 1);
    }

    Status enqueue(Image in, Image out, cudaStream_t stream) const override {
        constexpr int MOST_PADDING = 1024; // that is worth prefetching with the rows
        StripJob now = job;
        now.in = in;
        now.out = out;
        if (prefetches && in.pitch - in.row_bytes <= MOST_PADDING) {
            now.prefetch_bytes = in.pitch / ceil_div(in.row_bytes, G::WIDTH) * STEP_ROWS;
        }
        return launch(banded_filter<G>, {grid, G::WIDTH, stream, SHARED}, now, bands);
    }

  private:
    Status cut_up(const Task &task) {
        int blocks = 0;
        PIX_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, banded_filter<G>, G::WIDTH,
                                                              SHARED));
        const int row_bytes = task.width * G::CHANNELS;
        const int columns = ceil_div(row_bytes, G::WIDTH);
        const int resident = blocks * task.card.multiprocessors;
        const auto rows_for = [&](int across) {
            return strip_rows(task.height, (long long)across * task.batch, resident, G::SLOTS + 1);
        };
        // So many columns of strips are slower than the rest: none, the last, or the first too.
        // Halving their strips pays only when they are tall, and few among many.
        const int slow =
            G::SKEWED || !is_zero_outside(task.border) ? 2 : (int)(row_bytes % VECTOR_BYTES != 0);
        const bool halve = columns >= 5 * slow && rows_for(columns + slow) >= 8 * STEP_ROWS;
        const int across = halve ? columns + slow : columns;
        job.strip_rows = rows_for(across);
        grid = dim3(across, ceil_div(task.height, job.strip_rows), task.batch);
        prefetches = (double)across * grid.y * task.batch <= resident &&
                     (double)row_bytes * task.height * task.batch > task.card.l2_bytes;
        return {};
    }

    StripJob job = {};
    const Bands<G> *bands = nullptr;
    dim3 grid;
    bool prefetches = false;
};

// Considers each of a Filter's SHAPES.
template <typename Filter, int INDEX = 0> Status plan_banded(const Task &task, Chosen &chosen) {
    using Aligned = StripMethod<Geometry<Filter, INDEX, false>>;
    using Skewed = StripMethod<Geometry<Filter, INDEX, true>>;
    PIX_TRY(consider<ByAlignment<consider<Aligned>, consider<Skewed>>>(task, chosen));
    if constexpr (INDEX + 1 < std::size(Filter::SHAPES)) {
        return plan_banded<Filter, INDEX + 1>(task, chosen);
    } else {
        return {};
    }
}

} // namespace pix
