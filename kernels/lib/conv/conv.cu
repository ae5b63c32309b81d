// A convolution that spends its issue slots on multiply-adds and little else. A lane keeps a patch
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
    Status enqueue(Image in, Image out, cudaStream_t stream) const override {
        Launch now = how;
        now.stream = stream;
        return launch_tall(kernel, now,
                           ConvJob{in, out, border, clamps, in.is_aligned() && out.is_aligned()},
                           mask);
    }

  protected:
    using Kernel = void(int first_block, ConvJob job, Mask mask);

    Status adopt(const Task &task, Kernel *chosen, TileShape shape) {
        int warps = MOST_WARPS;
        while (warps > 1 && shape.bytes(warps) > (size_t)task.card.shared_bytes) {
            warps /= 2;
        }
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
        return load_kernel(kernel);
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
        Status prepare(const Task &task) override {
            using F = Fixed<CHANNELS, RADIUS>;
            if (task.radius != RADIUS) {
                return {};
            }
            pad_mask(task, (float *)this->mask.weights, 0, round_up(F::TAPS, VECTOR));
            this->name = "patches of sums in registers";
            return this->adopt(task, conv_fixed<CHANNELS, RADIUS>,
                               {F::ROWS, 2 * RADIUS, F::PITCH, LINE});
        }
    };
};

template <int CHANNELS> struct WideMethod : ConvMethod<Wide> {
    Status prepare(const Task &task) override {
        mask.radius = task.radius;
        std::vector<float> rows((size_t)(2 * task.radius + 1) * mask.taps());
        pad_mask(task, rows.data(), mask.leading_zeros(), mask.taps());
        PIX_TRY(upload((const float **)&mask.weights, rows.data(), rows.size()));
        name = "patches of sums in registers, a band of the mask at a time";
        return adopt(
            task, conv_wide<CHANNELS>,
            {Wide::ROWS, Wide::BAND_ROWS - 1, mask.pitch(CHANNELS), Wide::BAND_ROWS * mask.taps()});
    }
};

template <int RADIUS = 0> static Status plan_fixed(const Task &task, Chosen &chosen) {
    PIX_TRY(consider<OfRadius<RADIUS>::template FixedMethod>(task, chosen));
    if constexpr (RADIUS < MOST_FIXED_RADIUS) {
        return plan_fixed<RADIUS + 1>(task, chosen);
    } else {
        return {};
    }
}

Status plan_conv(const Task &task, Chosen &chosen) {
    PIX_TRY(plan_fixed(task, chosen));
    return consider<WideMethod>(task, chosen);
}

} // namespace pix
