// The host's side of warpgroup.cuh: the bands, the strips and the tensor maps.
#pragma once

#include "../algorithm.cuh"
#include "../core/driver.cuh"
#include "band.cuh"
#include "warpgroup.cuh"

#include <iterator>

namespace pix {

// Describes images to TMA.
class Mapper {
  public:
    Status prepare() {
        return find_in_driver("cuTensorMapEncodeTiled", &encode);
    }

    Status map(CUtensorMap *map, Image image, unsigned images, unsigned box_rows) const {
        const cuuint64_t extents[] = {(cuuint64_t)image.row_bytes, (cuuint64_t)image.height,
                                      images};
        const cuuint64_t strides[] = {(cuuint64_t)image.pitch,
                                      images > 1 ? image.stride : (cuuint64_t)image.pitch};
        const cuuint32_t box[] = {PANEL_WIDTH, box_rows, 1};
        const cuuint32_t every_one[] = {1, 1, 1};
        const auto attempt = [&] {
            return encode(map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 3, image.data, extents, strides, box,
                          every_one, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                          CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
        };
        return call_driver(attempt, "the driver made no tensor map of the input");
    }

  private:
    decltype(cuTensorMapEncodeTiled) *encode = nullptr;
};

template <typename G> class GroupAlgorithm : public Algorithm {
    using Weights = typename G::Filter::Weights;

  public:
    explicit GroupAlgorithm(const Task &task) : weights(task.shared_weights<Weights>()) {
        if (!weights->suit) {
            return;
        }
        name = "banded products by wgmma, to radius " +
               std::to_string(std::min(G::SHAPE.most_radius, G::HALO / task.channels)) + "; " +
               std::to_string(G::BLOCKS) + " x " + std::to_string(G::WIDTH) + " bytes";
        block = {G::THREADS, sizeof(GroupTiles<G>), G::BLOCKS * G::THREADS};
        takes = ALIGNED_ROWS;
        on_tensor_cores = true;
        job.strips = {{}, {}, task.radius, task.border, weights->scale, weights->bias};
        job.channels = task.channels;
        cut_up(task);
    }

    static Status load() {
        return load_kernels(group_filter<G>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        PIX_TRY(mapper.prepare());
        halo = (double)G::PANELS * PANEL_WIDTH / G::WIDTH *
                   (1 + 2.0 * task.radius / job.strips.strip_rows) -
               1;
        const auto filled = std::make_unique<GroupBands<G>>();
        fill(*filled, *weights, task.channels);
        return tables.upload(&bands, filled.get(), 1);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        GroupJob now = job;
        now.strips.in = in;
        now.strips.out = out;
        now.strips.prefetch_bytes = prefetches ? prefetch_bytes(in, G::WIDTH, GROUP_ROWS) : 0;
        PIX_TRY(mapper.map(&now.steps, in, grid.z, GROUP_ROWS));
        PIX_TRY(is_zero_outside(job.strips.border) ? Status()
                                                   : mapper.map(&now.rows, in, grid.z, 1));
        return launch(group_filter<G>, {grid, G::THREADS, run.stream, block.shared_bytes}, now,
                      bands);
    }

  private:
    // Rows g and g + 8 of a warp's band across make its bytes 2g and 2g + 1.
    static void fill(GroupBands<G> &bands, const Weights &weights, int channels) {
        for (int thread = 0; thread < WARPGROUP; thread++) {
            for (int chunk = 0; chunk < G::CHUNKS; chunk++) {
                const int first = chunk * WARP_BYTES + thread % 4 * 4 - G::HALO - thread / 4 * 2;
                const auto word = [&](int offset) {
                    return band_word(weights, channels, first + offset);
                };
                bands.across[chunk][thread] = {word(0), word(-1), word(16), word(15)};
            }
        }
        for (int row = 0; row < G::BAND_ROWS; row++) {
            uint2 words[4];
            for (int t = 0; t < 4; t++) {
                const int away = 2 * t + weights.radius + STEP_ROWS - row;
                words[t] = weights.down(abs(away), abs(away + 1), abs(away + 8), abs(away + 9));
            }
            bands.down[row] = {words[0].x, words[1].x, words[2].x, words[3].x};
            bands.down[G::BAND_ROWS + row] = {words[0].y, words[1].y, words[2].y, words[3].y};
        }
    }

    // The strips at the sides are halved where they have a border to fill, as my_strip describes.
    void cut_up(const Task &task) {
        constexpr int STARTING_STEPS = 3;
        const auto steps = [&](int rows) { return ceil_div(rows + 2 * task.radius, GROUP_ROWS); };
        const int columns = ceil_div(task.width * task.channels, G::WIDTH);
        const int resident = std::max(task.card.blocks(block), 1) * task.card.multiprocessors;
        const auto rows_for = [&](int across) {
            return strip_rows(task.height, (long long)across * task.batch, resident,
                              [&](int rows) { return steps(rows) + STARTING_STEPS; });
        };
        const bool halve = !is_zero_outside(task.border) && columns >= 10 &&
                           rows_for(columns + 2) >= 4 * GROUP_ROWS;
        const int across = halve ? columns + 2 : columns;
        job.strips.strip_rows = steps(rows_for(across)) * GROUP_ROWS - 2 * task.radius;
        grid = dim3(across, ceil_div(task.height, job.strips.strip_rows), task.batch);
        const double waves = ceil((double)across * grid.y * task.batch / resident);
        cost = waves * (steps(job.strips.strip_rows) + STARTING_STEPS) * resident * G::WIDTH;
        prefetches = waves == 1 && is_beyond_l2(task);
    }

    std::shared_ptr<const Weights> weights;
    GroupJob job = {};
    Mapper mapper;
    const GroupBands<G> *bands = nullptr;
    dim3 grid;
    bool prefetches = false;
};

// Lists the first of a Filter's shapes that spans the task's window, and those after it that span
// just as much, the one that fills the card best first.
template <typename Filter, int INDEX = 0>
void list_groups(const Task &task, Algorithms &algorithms, const GroupShape *first = nullptr) {
    static constexpr GroupShape SHAPE = GROUP_SHAPES[INDEX];
    if (first != nullptr ? first->halo == SHAPE.halo && first->most_radius == SHAPE.most_radius
                         : task.card.has_wgmma && task.radius <= SHAPE.most_radius &&
                               task.radius * task.channels <= SHAPE.halo) {
        const size_t before = algorithms.size();
        add_algorithm<GroupAlgorithm<GroupGeometry<Filter, INDEX>>>(task, algorithms);
        for (size_t i = algorithms.size() - 1;
             algorithms.size() > before && i > 0 && algorithms[i]->cost < algorithms[i - 1]->cost;
             i--) {
            std::swap(algorithms[i], algorithms[i - 1]);
        }
        first = &SHAPE;
    }
    if constexpr (INDEX + 1 < Filter::SHAPES) {
        list_groups<Filter, INDEX + 1>(task, algorithms, first);
    }
}

} // namespace pix
