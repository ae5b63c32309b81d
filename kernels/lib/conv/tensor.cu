// The host's side of split.cuh: the ring, the strips, and the shapes of a block.
#include "../algorithm.cuh"
#include "mma.cuh"
#include "wgmma.cuh"

namespace pix {

template <typename E> class TensorAlgorithm : public Algorithm {
  public:
    // `down`: a block's rows of threads.
    TensorAlgorithm(const Task &task, int down) : mask(task.weights, task.radius) {
        constexpr int MOST_EXPONENT =
            80; // so that a sum times the job's `scale` is an ordinary float
        if (abs(mask.exponent) > MOST_EXPONENT) {
            return;
        }
        const int groups = 1 + ceil_div(2 * task.radius, GROUP_ROWS);
        const int columns = E::FLOATS + 2 * task.radius * E::CHANNELS;
        job.ring = {groups, columns, E::plane(columns), down + groups / 2,
                    E::kept_vectors(task.radius, groups)};
        how.block = dim3(E::THREADS, down);
        how.shared_bytes = sizeof(uint4) * (job.ring.pairs * 4 * job.ring.plane + job.ring.kept);
        block = {E::THREADS * down, how.shared_bytes + VECTOR_BYTES, E::THREADS * E::MOST_DOWN};
        name = std::string("split FP16 by ") + E::NAME + "; " +
               std::to_string(block.threads / WARP) + " warps";
        on_tensor_cores = true;
        last_resort = (down > 2 && task.card.has_fast_fp16()) ||
                      (task.card.has_wgmma && E::THREADS != WARPGROUP && down > 1);
    }

    static Status load() {
        return load_kernels(conv_on_tensor_cores<E>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        constexpr int MOST_STEPS = 6;
        constexpr int LEAST_WAVES = 3;
        const int step_rows = (int)how.block.y * PAIR_ROWS;
        const int across = ceil_div(task.width * E::CHANNELS, E::FLOATS);
        const long long all_steps =
            (long long)across * ceil_div(task.height, step_rows) * task.batch;
        const int resident = task.card.blocks(block) * task.card.multiprocessors;
        const auto steps =
            (int)std::clamp<long long>(all_steps / resident / LEAST_WAVES, 1, MOST_STEPS);
        const int rows = steps * step_rows;
        how.grid = dim3(across, ceil_div(task.height, rows), task.batch);
        job.leftovers = {nullptr, E::FLOATS, rows, across, (int)how.grid.y};
        job.scale = ldexpf(1, -mask.exponent);
        job.radius = task.radius;
        job.border = task.border;
        job.clamps = task.clamp == PIX_CLAMP_ON;
        scratch_bytes = sizeof(int) * across * how.grid.y * task.batch;
        halo = (double)job.ring.columns * (rows + job.ring.pairs * PAIR_ROWS - step_rows) /
                   (E::FLOATS * rows) -
               1;
        const std::vector<uint4> bands = E::bands(mask, job.ring.groups);
        PIX_TRY(tables.upload(&job.bands, bands.data(), bands.size()));
        fp32 = fp32_conv(task);
        return fp32->prepare(task, tables);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        TensorJob now = job;
        now.in = in;
        now.out = out;
        now.leftovers.first_rows = (int *)run.scratch;
        PIX_TRY(launch_tall(conv_on_tensor_cores<E>,
                            {how.grid, how.block, run.stream, how.shared_bytes}, now));
        return fp32->enqueue_leftovers(in, out, run, now.leftovers);
    }

  private:
    SplitMask mask;
    TensorJob job = {};
    Launch how = {};
    std::shared_ptr<Fp32Conv> fp32;
};

template <int CHANNELS> using MmaAlgorithm = TensorAlgorithm<MmaEngine<CHANNELS>>;
template <int CHANNELS> using ShortAlgorithm = TensorAlgorithm<WgmmaEngine<CHANNELS, false>>;
template <int CHANNELS> using LongAlgorithm = TensorAlgorithm<WgmmaEngine<CHANNELS, true>>;

void list_tensor_conv(const Task &task, Algorithms &algorithms) {
    if (task.card.has_wgmma && task.radius <= MOST_SHORT_RADIUS) {
        add_algorithm<ShortAlgorithm>(task, algorithms, 1);
    } else if (task.card.has_wgmma) {
        add_algorithm<LongAlgorithm>(task, algorithms, 1);
        add_algorithm<LongAlgorithm>(task, algorithms, 2);
    }
    // Small blocks hide each other's loads best, and large ones share more of the ring.
    for (const int down : {1, 2, 4, 3}) {
        add_algorithm<MmaAlgorithm>(task, algorithms, down);
    }
}

} // namespace pix
