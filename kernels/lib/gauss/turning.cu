// The host's side of turning.cuh: the band, and the image between the passes.
#include "turning.cuh"

#include "../core/halves.cuh"
#include "weights.cuh"

#include <stdlib.h>

namespace pix {

template <int CHANNELS> class TurningMethod : public Method {
  public:
    explicit TurningMethod(const Task &task) : batch(task.batch) {
        constexpr int LEAST_RIVAL_RADIUS = 17;
        name = "a pass of banded products for each axis";
        block = {TURN_THREADS, RING_BYTES, turn_blocks(task.card.code) * TURN_THREADS};
        on_tensor_cores = true;
        last_resort = task.radius < LEAST_RIVAL_RADIUS;
    }

    static Status load() {
        return load_kernels(turn_image<CHANNELS, false>, turn_image<CHANNELS, true>,
                            turn_back<CHANNELS>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        const std::vector<double> exact = gauss_weights(task);
        const auto bits = [&](int tap) {
            const int distance = abs(tap - task.radius);
            return distance <= task.radius ? half_bits(TURN_GAIN * (float)exact[distance]) : 0;
        };
        std::vector<uint2> band;
        for (int tap = -STAGE_ROWS; tap < round_up(2 * task.radius, STAGE_ROWS) + STAGE_ROWS;
             tap++) {
            band.push_back({bits(tap) | bits(tap + 1) << 16, bits(tap + 8) | bits(tap + 9) << 16});
        }
        const int row_bytes = round_up(task.height, RUN_BYTES) * CHANNELS;
        between = {nullptr,  (size_t)row_bytes * task.width, row_bytes, task.height, task.width,
                   row_bytes};
        turn = {{}, {}, nullptr, task.radius, task.border};
        halo = 2.0 * task.radius / TURN_ROWS;
        scratch_bytes = between.stride * batch;
        return tables.upload(&turn.band, band.data(), band.size());
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        const auto pass = [&](auto *kernel, int tiles, Image from, Image to) {
            Turn now = turn;
            now.in = from;
            now.out = to;
            const dim3 grid(ceil_div(from.row_bytes, tiles * RUN_BYTES),
                            ceil_div(from.height, TURN_ROWS), batch);
            return launch_tall(kernel, {grid, TURN_THREADS, run.stream}, now);
        };
        Image turned = between;
        turned.data = run.scratch;
        PIX_TRY(pass(in.is_aligned() ? turn_image<CHANNELS, false> : turn_image<CHANNELS, true>,
                     TURN_TILES<1>, in, turned));
        return pass(turn_back<CHANNELS>, TURN_TILES<CHANNELS>, turned, out);
    }

  private:
    Turn turn = {};
    Image between = {};
    int batch;
};

void offer_turning_gauss(const Task &task, Offers &offers) {
    offer<TurningMethod>(task, offers);
}

} // namespace pix
