// The convolution in FP32. tensor.cu has that on the tensor cores, and offer_conv ranks the two.
//
// It spends its issue slots on multiply-adds and little else. A lane keeps a patch
// of 24 or 48 sums in registers and reads each row under it once, in 16-byte vectors, from a tile
// that arrived by asynchronous copies.
//
// Bytes: 4 read and 4 written for each float; L2 serves the tiles' halos.
// Instructions: (2r+1)^2 multiply-adds for each float, and about 5 others at 3x3 and 20 at 15x15.
// An H100 has 87 issue slots for each float at the memory floor, so 9x9 is where the limit changes.
#include "../method.cuh"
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

template <typename Mask> class ConvMethod : public Method {
  public:
    Status prepare(const Task & /*task*/) override {
        return load_kernel(kernel);
    }

    Status enqueue(Image in, Image out, cudaStream_t stream) const override {
        Launch now = how;
        now.stream = stream;
        return launch_tall(kernel, now,
                           ConvJob{in, out, border, clamps, in.is_aligned() && out.is_aligned()},
                           mask);
    }

  protected:
    using Kernel = void(int first_block, ConvJob job, Mask mask);

    void adopt(const Task &task, Kernel *chosen, TileShape shape, int warps, int blocks) {
        block = {warps * WARP, shape.bytes(warps), blocks * MOST_WARPS * WARP};
        name += "; " + std::to_string(warps) + " warps";
        const int rows = warps * shape.patch_rows;
        how = {dim3(ceil_div(task.width * task.channels, TILE_FLOATS), ceil_div(task.height, rows),
                    task.batch),
               dim3(WARP, warps), nullptr, shape.bytes(warps)};
        kernel = chosen;
        border = task.border;
        clamps = task.clamp == PIX_CLAMP_ON;
        const int side = 2 * task.radius + 1;
        const int loaded = ceil_div(side, shape.halo_rows + 1) * (rows - 1) + side;
        halo = (double)loaded * shape.pitch / (rows * TILE_FLOATS) - 1;
    }

    Mask mask = {};

  private:
    Kernel *kernel = nullptr;
    Launch how = {};
    pix_border border = {};
    bool clamps = false;
};

template <int RADIUS> struct OfRadius {
    template <int CHANNELS> struct FixedMethod : ConvMethod<Fixed<CHANNELS, RADIUS>> {
        FixedMethod(const Task &task, int warps) {
            using F = Fixed<CHANNELS, RADIUS>;
            pad_mask(task, (float *)this->mask.weights, 0, round_up(F::TAPS, VECTOR));
            this->name = "FP32 patches for radius " + std::to_string(RADIUS);
            this->adopt(task, conv_fixed<CHANNELS, RADIUS>, {F::ROWS, 2 * RADIUS, F::PITCH, LINE},
                        warps, F::BLOCKS);
        }
    };
};

template <int CHANNELS> struct WideMethod : ConvMethod<Wide> {
    WideMethod(const Task &task, int warps, int rows, int band_rows) {
        mask = {nullptr, task.radius, band_rows};
        name = "FP32 patches, a band of the mask at a time";
        adopt(task, rows == 4 ? conv_wide<CHANNELS, 4> : conv_wide<CHANNELS, 2>,
              {rows, band_rows - 1, mask.pitch(CHANNELS), band_rows * mask.taps()}, warps,
              Wide::blocks(rows));
        name += ", " + std::to_string(band_rows) + " rows";
        last_resort = task.card.has_fast_halves() || rows == 2;
    }

    Status prepare(const Task &task) override {
        std::vector<float> rows((size_t)(2 * task.radius + 1) * mask.taps());
        pad_mask(task, rows.data(), mask.leading_zeros(), mask.taps());
        PIX_TRY(upload((const float **)&mask.weights, rows.data(), rows.size()));
        return ConvMethod::prepare(task);
    }
};

template <int RADIUS = 0> static void offer_fp32(const Task &task, Offers &offers) {
    if constexpr (RADIUS > MOST_FIXED_RADIUS) {
        offer<WideMethod>(task, offers, 4, 4, 12);
        offer<WideMethod>(task, offers, 4, 4, 4);
        offer<WideMethod>(task, offers, 8, 2, 7);
    } else if (task.radius > RADIUS) {
        offer_fp32<RADIUS + 1>(task, offers);
    } else {
        offer<OfRadius<RADIUS>::template FixedMethod>(task, offers, 4);
        offer<OfRadius<RADIUS>::template FixedMethod>(task, offers, 8);
    }
}

// The tensor cores do 5 to 7 times the multiply-adds, so they must be faster than that. From Hopper
// on, the FP32 units keep up with memory for longer.
void offer_conv(const Task &task, Offers &offers) {
    const int least_ahead = task.card.capability >= 90 ? 5 : 3;
    const bool fast = task.card.has_fast_halves();
    if (fast && task.radius >= least_ahead) {
        offer_tensor_conv(task, offers);
    }
    offer_fp32(task, offers);
    if (fast && task.radius == least_ahead - 1) {
        offer_tensor_conv(task, offers);
    }
}

} // namespace pix
