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

    // A map starts at the vector in which the first row does.
    Status map(CUtensorMap *map, Image image, unsigned images, unsigned box_rows) const {
        const int head = misalignment_of(image.data);
        const cuuint64_t extents[] = {(cuuint64_t)image.row_bytes + head, (cuuint64_t)image.height,
                                      images};
        const cuuint64_t strides[] = {(cuuint64_t)image.pitch,
                                      images > 1 ? image.stride : (cuuint64_t)image.pitch};
        const cuuint32_t box[] = {PANEL_WIDTH, box_rows, 1};
        const cuuint32_t every_one[] = {1, 1, 1};
        const auto attempt = [&] {
            return encode(map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 3, image.data - head, extents,
                          strides, box, every_one, CU_TENSOR_MAP_INTERLEAVE_NONE,
                          CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                          CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
        };
        return call_driver(attempt, "the driver made no tensor map of the input");
    }

  private:
    decltype(cuTensorMapEncodeTiled) *encode = nullptr;
};

template <typename G> class GroupAlgorithm : public Algorithm {
    using Weights = typename G::Filter::Weights;

  public:
    GroupAlgorithm(const Task &task, Takes rows) : weights(task.shared_weights<Weights>()) {
        if (!weights->suit) {
            return;
        }
        name = "banded products by wgmma, to radius " +
               std::to_string(std::min(G::SHAPE.most_radius, G::HALO / task.channels)) + "; " +
               std::to_string(G::BLOCKS) + " x " + std::to_string(G::WIDTH) + " bytes by " +
               std::to_string(G::ROWS) + " rows" + (rows == CROPPED_ROWS ? " of a crop" : "");
        block = {G::THREADS, sizeof(GroupTiles<G>), G::BLOCKS * G::THREADS};
        takes = rows;
        on_tensor_cores = in_int8 = true;
        job.strips = {{}, {}, task.radius, task.border, weights->scale, weights->bias};
        job.channels = task.channels;
        cut_up(task);
    }

    static Status load() {
        return load_kernels(group_filter<G>);
    }

    // The halo must hold the shift as well as the window.
    bool accepts(Image in, Image out) const override {
        return takes != CROPPED_ROWS
                   ? Algorithm::accepts(in, out)
                   : in.has_one_offset() && out.has_one_offset() &&
                         abs(shift_of(in, out)) + job.strips.radius * job.channels <= G::HALO;
    }

    std::shared_ptr<Algorithm> for_crops(const Task &task) const override {
        return std::make_shared<GroupAlgorithm>(task, CROPPED_ROWS);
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
        now.head = (int)((uintptr_t)out.data % (takes == CROPPED_ROWS ? line_of(in.row_bytes) : 1));
        now.in_head = misalignment_of(in.data);
        now.shift = shift_of(in, out);
        PIX_TRY(mapper.map(&now.steps, in, grid.z, G::ROWS));
        PIX_TRY(is_zero_outside(job.strips.border) ? Status()
                                                   : mapper.map(&now.rows, in, grid.z, 1));
        const int columns = ceil_div(in.row_bytes + now.head, G::WIDTH);
        now.strips.prefetch_bytes = prefetches ? prefetch_bytes(in, columns, G::ROWS) : 0;
        return launch(
            group_filter<G>,
            {dim3(columns + spare, grid.y, grid.z), G::THREADS, run.stream, block.shared_bytes},
            now, bands);
    }

  private:
    // Blocks that share a line of the output write it at different times, which DRAM pays for. A
    // narrow image would pay more for the strip that whole lines can add.
    static int line_of(int row_bytes) {
        return row_bytes < 4 * PANEL_WIDTH ? VECTOR_BYTES : std::min(G::WIDTH, PANEL_WIDTH);
    }

    // From -8 to 7.
    static int shift_of(Image in, Image out) {
        constexpr int HALF = VECTOR_BYTES / 2;
        return ((misalignment_of(in.data) - misalignment_of(out.data) + HALF) & (2 * HALF - 1)) -
               HALF;
    }

    static void fill(GroupBands<G> &bands, const Weights &weights, int channels) {
        for (int i = 0; i < 2 * G::BAND_REACH; i++) {
            bands.across[i] = band_word(weights, channels, i - G::BAND_REACH);
        }
        for (int row = 0; row < G::BAND_ROWS; row++) {
            uint2 words[4];
            for (int t = 0; t < 4; t++) {
                const int away = 2 * t + weights.radius + G::ROWS - STEP_ROWS - row;
                words[t] = weights.down(abs(away), abs(away + 1), abs(away + 8), abs(away + 9));
            }
            bands.down[row] = {words[0].x, words[1].x, words[2].x, words[3].x};
            bands.down[G::BAND_ROWS + row] = {words[0].y, words[1].y, words[2].y, words[3].y};
        }
    }

    // How many columns of strips have more to do than the rest, or may have in a crop.
    int slow_columns(const Task &task) const {
        const int bytes = task.width * task.channels;
        if (is_zero_outside(task.border)) {
            return takes == CROPPED_ROWS || bytes % VECTOR_BYTES != 0 ? 2 : 0;
        }
        return takes == CROPPED_ROWS || (bytes - 1) % G::WIDTH + 1 < task.radius * task.channels
                   ? 4
                   : 2;
    }

    // The slow strips are halved, as my_strip describes.
    void cut_up(const Task &task) {
        constexpr int STARTING_ROWS = 96; // take as long as a block does to start
        const int extra = 2 * task.radius + STARTING_ROWS;
        const auto whole = [&](int rows) {
            return round_up(rows + 2 * task.radius, G::ROWS) - 2 * task.radius;
        };
        const int bytes = task.width * task.channels;
        const int columns =
            ceil_div(bytes + (takes == CROPPED_ROWS ? line_of(bytes) - 1 : 0), G::WIDTH);
        const int resident = std::max(task.card.blocks(block), 1) * task.card.multiprocessors;
        const auto rows_for = [&](int across) {
            return whole(strip_rows(task.height, (long long)across * task.batch, resident,
                                    [&](int rows) { return whole(rows) + extra; }));
        };
        const int slow = slow_columns(task);
        spare = columns >= 5 * slow && rows_for(columns + slow) >= 128 ? slow : 0;
        const int across = columns + spare;
        int rows = rows_for(across);
        double waves = ceil((double)across * ceil_div(task.height, rows) * task.batch / resident);
        prefetches = waves == 1 && is_beyond_l2(task);
        // Whole rows of strips seldom fill the card. Where the tensor cores are the limit, the
        // places that are left take a last row of short strips, in several turns.
        constexpr int LEAST_TURNS = 5; // with fewer, it measured slower
        const int turns = resident % across != 0 ? ceil_div(across, resident % across) : 0;
        if (task.radius > 16 && task.batch == 1 && across < resident && turns >= LEAST_TURNS) {
            const int even = whole((int)(((double)turns * (task.height + extra) - extra) /
                                         (turns * (resident / across) + 1)) +
                                   1);
            if (even + extra < waves * (rows + extra)) {
                rows = even;
                waves = 1;
                prefetches = false;
            }
        }
        job.strips.strip_rows = rows;
        grid = dim3(across, ceil_div(task.height, rows), task.batch);
        const double of_row = G::ROWS == 64 && task.radius > 16 ? 0.97 : 1;
        cost = waves * (rows * of_row + extra) * resident * G::WIDTH;
    }

    std::shared_ptr<const Weights> weights;
    GroupJob job = {};
    Mapper mapper;
    const GroupBands<G> *bands = nullptr;
    dim3 grid;
    int spare = 0; // columns of the grid
    bool prefetches = false;
};

// Adds the first of a Filter's shapes whose halo has so many bytes, and those after it that span
// just as much. Returns their halo.
template <typename Filter, int INDEX = 0>
int add_groups(const Task &task, Algorithms &algorithms, Traits::Takes rows, int halo,
               const GroupShape *first = nullptr) {
    static constexpr GroupShape SHAPE = GROUP_SHAPES[INDEX];
    if (first != nullptr ? first->halo == SHAPE.halo && first->most_radius == SHAPE.most_radius
                         : task.radius <= SHAPE.most_radius && halo <= SHAPE.halo) {
        add_algorithm<GroupAlgorithm<GroupGeometry<Filter, INDEX>>>(task, algorithms, rows);
        first = &SHAPE;
    }
    if constexpr (INDEX + 1 < Filter::SHAPES) {
        return add_groups<Filter, INDEX + 1>(task, algorithms, rows, halo, first);
    } else {
        return first != nullptr ? first->halo : 0;
    }
}

// Lists the shapes for aligned rows, the likely fastest first, and the likely fastest for a crop.
// Where that has no room for the largest shift, one with a wider halo follows.
template <typename Filter> void list_groups(const Task &task, Algorithms &algorithms) {
    if (!task.card.has_wgmma) {
        return;
    }
    const auto add = [&](Traits::Takes rows, int least_halo) {
        const auto before = (ptrdiff_t)algorithms.size();
        const int halo = add_groups<Filter>(task, algorithms, rows, least_halo);
        std::stable_sort(algorithms.begin() + before, algorithms.end(),
                         [](const auto &a, const auto &b) { return a->cost < b->cost; });
        if (rows == Traits::CROPPED_ROWS) {
            algorithms.resize(std::min<size_t>(algorithms.size(), before + 1));
        }
        return halo;
    };
    const int reach = task.radius * task.channels;
    add(Traits::ALIGNED_ROWS, reach);
    if (add(Traits::CROPPED_ROWS, reach) < reach + VECTOR_BYTES / 2) {
        add(Traits::CROPPED_ROWS, reach + VECTOR_BYTES / 2);
    }
}

} // namespace pix
