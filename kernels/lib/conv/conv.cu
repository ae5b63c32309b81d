// The convolution in FP32. tensor.cu has that on the tensor cores, and list_conv ranks the two.
//
// It spends its issue slots on multiply-adds and little else. A lane keeps a patch
// of 24 or 48 sums in registers and reads each row under it once, in 16-byte vectors, from a tile
// that arrived by asynchronous copies.
//
// Bytes: 4 read and 4 written for each float; L2 serves the tiles' halos.
// Instructions: (2r+1)^2 multiply-adds for each float, and about 5 others at 3x3 and 20 at 15x15.
// An H100 has 87 issue slots for each float at the memory floor, so 9x9 is where the limit changes.
#include "../plan/select.h"
#include "kernels.cuh"

namespace pix {

constexpr int MOST_FIXED_RADIUS = 7;

// What a kernel keeps in shared memory.
struct TileShape {
    int patch_rows, halo_rows, pitch, other_floats;

    size_t bytes(int warps) const {
        return sizeof(float) * (pitch * (warps * patch_rows + halo_rows) + other_floats);
    }
};

static void pad_mask(const Task &task, float *rows, int leading_zeros, int taps) {
    const ptrdiff_t side = 2 * task.radius + 1;
    for (ptrdiff_t j = 0; j < side; j++) {
        std::copy_n(task.weights + j * side, side, rows + j * taps + leading_zeros);
    }
}

template <typename Mask> class ConvAlgorithm : public Fp32Conv {
  public:
    static Status load() {
        return load_kernels(conv_in_fp32<Mask>, conv_leftovers<Mask>);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        return launch_tall(conv_in_fp32<Mask>, {tiles, threads(), run.stream, block.shared_bytes},
                           job_for(in, out), mask);
    }

    Status enqueue_leftovers(Image in, Image out, const Run &run,
                             const Leftovers &leftovers) const override {
        const dim3 grid(std::min(tiles.x * tiles.y * tiles.z, resident));
        return launch(conv_leftovers<Mask>, {grid, threads(), run.stream, block.shared_bytes},
                      job_for(in, out), mask, leftovers, tiles);
    }

  protected:
    void adopt(const Task &task, TileShape shape, int warps) {
        block = {warps * WARP, shape.bytes(warps), Mask::BLOCKS * Mask::THREADS};
        name += "; " + std::to_string(warps) + " warps";
        const int rows = warps * shape.patch_rows;
        tiles = dim3(ceil_div(task.width * task.channels, TILE_FLOATS), ceil_div(task.height, rows),
                     task.batch);
        resident =
            task.card.multiprocessors * task.card.blocks({block.threads, block.shared_bytes,
                                                          LEFTOVER_BLOCKS<Mask> * Mask::THREADS});
        border = task.border;
        clamps = task.clamp == PIX_CLAMP_ON;
        const int side = 2 * task.radius + 1;
        const int loaded = ceil_div(side, shape.halo_rows + 1) * (rows - 1) + side;
        halo = (double)loaded * shape.pitch / (rows * TILE_FLOATS) - 1;
    }

    Mask mask = {};

  private:
    dim3 threads() const {
        return {WARP, (unsigned)block.threads / WARP};
    }
    ConvJob job_for(Image in, Image out) const {
        return {in, out, border, clamps, in.is_aligned() && out.is_aligned()};
    }

    dim3 tiles;
    unsigned resident = 0;
    pix_border border = {};
    bool clamps = false;
};

template <int RADIUS> struct OfRadius {
    template <int CHANNELS> struct FixedAlgorithm : ConvAlgorithm<Fixed<CHANNELS, RADIUS>> {
        FixedAlgorithm(const Task &task, int warps) {
            using F = Fixed<CHANNELS, RADIUS>;
            pad_mask(task, (float *)this->mask.weights, 0, round_up(F::TAPS, VECTOR));
            this->name = "FP32 patches for radius " + std::to_string(RADIUS);
            this->adopt(task, {F::ROWS, 2 * RADIUS, F::PITCH, LINE}, warps);
        }
    };
};

template <int ROWS> struct OfRows {
    template <int CHANNELS> struct WideAlgorithm : ConvAlgorithm<Wide<CHANNELS, ROWS>> {
        WideAlgorithm(const Task &task, int band_rows) {
            auto &wide = this->mask;
            wide = {nullptr, task.radius, band_rows};
            this->name = "FP32 patches, a band of the mask at a time";
            this->adopt(task, {ROWS, band_rows - 1, wide.pitch(), band_rows * wide.taps()},
                        Wide<CHANNELS, ROWS>::THREADS / WARP);
            this->name += ", " + std::to_string(band_rows) + " rows";
            this->last_resort = task.card.has_fast_fp16() || ROWS == 2;
        }

        Status prepare(const Task &task, Resources &tables) override {
            auto &wide = this->mask;
            std::vector<float> rows((size_t)(2 * task.radius + 1) * wide.taps());
            pad_mask(task, rows.data(), wide.leading_zeros(), wide.taps());
            return tables.upload((const float **)&wide.weights, rows.data(), rows.size());
        }
    };
};

template <int RADIUS = 0> static void list_by_radius(const Task &task, Algorithms &algorithms) {
    if (task.radius == RADIUS) {
        add_algorithm<OfRadius<RADIUS>::template FixedAlgorithm>(task, algorithms, 4);
        add_algorithm<OfRadius<RADIUS>::template FixedAlgorithm>(task, algorithms, 8);
    } else if constexpr (RADIUS < MOST_FIXED_RADIUS) {
        list_by_radius<RADIUS + 1>(task, algorithms);
    } else {
        add_algorithm<OfRows<4>::WideAlgorithm>(task, algorithms, 12);
        add_algorithm<OfRows<4>::WideAlgorithm>(task, algorithms, 4);
    }
}

// The last fits any mask in the 48 KB that a block has on Pascal.
static void list_fp32(const Task &task, Algorithms &algorithms) {
    list_by_radius(task, algorithms);
    add_algorithm<OfRows<2>::WideAlgorithm>(task, algorithms, 7);
    add_algorithm<OfRows<2>::WideAlgorithm>(task, algorithms, 3);
}

std::shared_ptr<Fp32Conv> fp32_conv(const Task &task) {
    Algorithms algorithms;
    list_fp32(task, algorithms);
    const auto runs_well = [&](const auto &algorithm) {
        return obstacle(task.card, *algorithm) == nullptr;
    };
    return std::static_pointer_cast<Fp32Conv>(
        *std::find_if(algorithms.begin(), algorithms.end() - 1, runs_well));
}

// The tensor cores do 5 to 7 times the multiply-adds, so they must be faster than that. From Hopper
// on, the FP32 units keep up with memory for longer.
void list_conv(const Task &task, Algorithms &algorithms) {
    if (task.type != PIX_F32 || task.border == PIX_BORDER_VALID) {
        list_staged(task, algorithms, list_conv);
        return;
    }
    const int least_ahead = task.card.capability >= 90 ? 5 : 3;
    const bool fast = task.card.has_fast_fp16();
    if (fast && task.radius >= least_ahead) {
        list_tensor_conv(task, algorithms);
    }
    list_fp32(task, algorithms);
    // Where they are not expected to win, measuring may still find that they do.
    if (task.card.has_tensor_cores && (fast ? task.radius == least_ahead - 1 : task.radius >= 3)) {
        list_tensor_conv(task, algorithms);
    }
}

} // namespace pix
