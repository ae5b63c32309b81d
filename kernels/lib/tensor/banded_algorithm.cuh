// The host's side of banded.cuh: which kernel suits, and how the image is cut into strips.
#pragma once

#include "../algorithm.cuh"
#include "banded.cuh"

#include <iterator>

namespace pix {

// One compiled kernel, and how it cuts the image into strips.
template <typename G> class StripAlgorithm : public Algorithm {
  public:
    explicit StripAlgorithm(const Task &task) : shared_bytes(Tiles<G>::bytes(task.card.code)) {
        if (task.channels != G::CHANNELS || task.radius < G::LEAST || task.radius > G::MOST) {
            return;
        }
        weights = task.shared_weights<typename G::Filter::Weights>();
        if (!weights->suit) {
            return;
        }
        name = "banded products by mma, to radius " + std::to_string(G::MOST);
        block = {G::WIDTH, shared_bytes + sizeof(Edges), G::blocks(task.card.code) * G::WIDTH};
        takes = G::UNALIGNED ? UNALIGNED_ROWS : ALIGNED_ROWS;
        on_tensor_cores = in_int8 = true;
    }

    static Status load() {
        return load_kernels(banded_filter<G>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        job = {{}, {}, task.radius, task.border, weights->scale, weights->bias};
        PIX_TRY(cut_up(task));
        halo = (1 + 2.0 * G::HALO / G::WIDTH) * (1 + 2.0 * task.radius / job.strip_rows) - 1;
        const Bands<G> filled(*weights, task.radius);
        return tables.upload(&bands, &filled, 1);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        StripJob now = job;
        now.in = in;
        now.out = out;
        now.prefetch_bytes =
            prefetches ? prefetch_bytes(in, ceil_div(in.row_bytes, G::WIDTH), STEP_ROWS) : 0;
        return launch(banded_filter<G>, {grid, G::WIDTH, run.stream, shared_bytes}, now, bands);
    }

  private:
    Status cut_up(const Task &task) {
        int blocks = 0;
        PIX_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, banded_filter<G>, G::WIDTH,
                                                              shared_bytes));
        const int row_bytes = task.width * G::CHANNELS;
        const int columns = ceil_div(row_bytes, G::WIDTH);
        const int resident = blocks * task.card.multiprocessors;
        const auto rows_for = [&](int across) {
            const auto steps = [](int rows) { return ceil_div(rows, STEP_ROWS) + G::SLOTS + 1; };
            return round_up(
                strip_rows(task.height, (long long)across * task.batch, resident, steps),
                STEP_ROWS);
        };
        // So many columns of strips are slower than the rest: none, the last, or the first too.
        // Halving their strips pays only when they are tall, and few among many.
        const int slow = G::UNALIGNED || !is_zero_outside(task.border)
                             ? 2
                             : (int)(row_bytes % VECTOR_BYTES != 0);
        const bool halve = columns >= 5 * slow && rows_for(columns + slow) >= 8 * STEP_ROWS;
        const int across = halve ? columns + slow : columns;
        job.strip_rows = rows_for(across);
        grid = dim3(across, ceil_div(task.height, job.strip_rows), task.batch);
        prefetches = (double)across * grid.y * task.batch <= resident && is_beyond_l2(task);
        return {};
    }

    std::shared_ptr<const typename G::Filter::Weights> weights;
    size_t shared_bytes;
    StripJob job = {};
    const Bands<G> *bands = nullptr;
    dim3 grid;
    bool prefetches = false;
};

// Lists each of a Filter's SHAPES.
template <typename Filter, int INDEX = 0>
void list_banded(const Task &task, Algorithms &algorithms) {
    add_algorithm<StripAlgorithm<Geometry<Filter, INDEX, false>>>(task, algorithms);
    add_algorithm<StripAlgorithm<Geometry<Filter, INDEX, true>>>(task, algorithms);
    if constexpr (INDEX + 1 < std::size(Filter::SHAPES)) {
        list_banded<Filter, INDEX + 1>(task, algorithms);
    }
}

} // namespace pix
