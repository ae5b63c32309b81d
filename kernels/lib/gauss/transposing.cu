// The host's side of transposing.cuh: the band, and the image between the passes.
#include "transposing.cuh"

#include "../core/fp16.cuh"
#include "../separable/weights.cuh"

#include <stdlib.h>

namespace pix {

template <int CHANNELS> class TransposingAlgorithm : public Algorithm {
  public:
    explicit TransposingAlgorithm(const Task &task) : batch(task.batch) {
        constexpr int LEAST_RIVAL_RADIUS = 17;
        name = "a pass of banded products for each axis";
        block = {PASS_THREADS, RING_BYTES, pass_blocks(task.card.code) * PASS_THREADS};
        on_tensor_cores = true;
        last_resort = task.radius < LEAST_RIVAL_RADIUS;
    }

    static Status load() {
        return load_kernels(filter_down<CHANNELS, false>, filter_down<CHANNELS, true>,
                            filter_across<CHANNELS>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        const std::vector<double> exact = gauss_weights(task);
        const auto bits = [&](int tap) {
            const int distance = abs(tap - task.radius);
            return distance <= task.radius ? fp16_bits(PASS_GAIN * (float)exact[distance]) : 0;
        };
        std::vector<uint2> band;
        for (int tap = -STAGE_ROWS; tap < round_up(2 * task.radius, STAGE_ROWS) + STAGE_ROWS;
             tap++) {
            band.push_back({bits(tap) | bits(tap + 1) << 16, bits(tap + 8) | bits(tap + 9) << 16});
        }
        const int row_bytes = round_up(task.height, RUN_BYTES) * CHANNELS;
        between = {nullptr,  (size_t)row_bytes * task.width, row_bytes, task.height, task.width,
                   row_bytes};
        job = {{}, {}, nullptr, task.radius, task.border};
        halo = 2.0 * task.radius / PASS_ROWS;
        scratch_bytes = between.stride * batch;
        return tables.upload(&job.band, band.data(), band.size());
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        const auto pass = [&](auto *kernel, int tiles, Image from, Image to) {
            PassJob now = job;
            now.in = from;
            now.out = to;
            const dim3 grid(ceil_div(from.row_bytes, tiles * RUN_BYTES),
                            ceil_div(from.height, PASS_ROWS), batch);
            return launch_tall(kernel, {grid, PASS_THREADS, run.stream}, now);
        };
        Image transposed = between;
        transposed.data = run.scratch;
        PIX_TRY(pass(in.is_aligned() ? filter_down<CHANNELS, false> : filter_down<CHANNELS, true>,
                     PASS_TILES<1>, in, transposed));
        return pass(filter_across<CHANNELS>, PASS_TILES<CHANNELS>, transposed, out);
    }

  private:
    PassJob job = {};
    Image between = {};
    int batch;
};

void list_transposing_gauss(const Task &task, Algorithms &algorithms) {
    add_algorithm<TransposingAlgorithm>(task, algorithms);
}

} // namespace pix
