// The host's side of engine.cuh: the shape of a block, and the strips.
#include "engine.cuh"

#include "../tensor/band.cuh"

namespace pix {

template <typename E> class EngineAlgorithm : public Algorithm {
  public:
    EngineAlgorithm(const Task &task, int most_warps) : result(pix_output_of(&task)) {
        constexpr int WARP_PIXELS = E::TILES * TILE_PIXELS;
        if (task.radius < E::LEAST || task.radius > E::REACH || most_warps * WARP > E::THREADS) {
            return;
        }
        const int strips = ceil_div(result.width, most_warps / task.channels * WARP_PIXELS);
        job.channels = task.channels;
        job.strip_pixels = round_up(ceil_div(result.width, strips), WARP_PIXELS);
        job.in_pitch = tile_pitch(job.strip_pixels + 2 * E::REACH, ZERO_BYTES / VECTOR_BYTES);
        job.out_pitch = tile_pitch(job.strip_pixels, 0);
        block = {job.strip_pixels / WARP_PIXELS * task.channels * WARP,
                 (size_t)E::ROWS * (E::STAGES * job.in_pitch + 2 * job.out_pitch), E::THREADS};
        name = "banded products of any type, to radius " + std::to_string(E::REACH) + "; " +
               std::to_string(block.threads / WARP) + " warps";
        on_tensor_cores = true;
    }

    static Status load() {
        return load_kernels(separable_filter<E>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        constexpr int STARTING_STEPS = 3;
        int blocks = 0;
        PIX_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, separable_filter<E>,
                                                              block.threads, block.shared_bytes));
        const int across = ceil_div(result.width, job.strip_pixels);
        const auto steps = [](int rows) {
            return ceil_div(rows + 2 * E::REACH, E::ROWS) + STARTING_STEPS;
        };
        job.strip_rows = strip_rows(result.height, (long long)across * task.batch,
                                    std::max(blocks, 1) * task.card.multiprocessors, steps);
        grid = dim3(across, ceil_div(result.height, job.strip_rows), task.batch);
        halo = (1 + 2.0 * E::REACH / job.strip_pixels) * (1 + 2.0 * E::REACH / job.strip_rows) - 1;
        return job.window.prepare(task, tables);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        EngineJob now = job;
        now.in = in;
        now.out = out;
        constexpr unsigned PAIR = 2 * sizeof(typename E::Sample);
        now.in_pairs = job.channels == 1 &&
                       (E::PER_WORD == 1 || (in.is_aligned(PAIR) && job.window.shift % 2 == 0));
        now.out_pairs = job.channels == 1 && out.is_aligned(PAIR);
        now.window.sigmas = (const float *)run.each;
        return launch_tall(separable_filter<E>,
                           {grid, dim3(block.threads), run.stream, block.shared_bytes}, now);
    }

  private:
    // With room for any misalignment, and for so many more vectors.
    int tile_pitch(int pixels, int vectors) const {
        const int bytes = pixels * job.channels * (int)sizeof(typename E::Sample);
        return ((ceil_div(bytes, VECTOR_BYTES) + 1 + vectors) | 1) * VECTOR_BYTES;
    }

    pix_format result;
    EngineJob job = {};
    dim3 grid;
};

void list_separable(const Task &task, Algorithms &algorithms) {
    if (task.card.code >= TF32_ARCH && task.card.capability >= TF32_ARCH) {
        with_type(task.type, [&](auto sample) {
            using T = decltype(sample);
            for (const int warps : {4, 6, 8, 16}) {
                add_algorithm<EngineAlgorithm<Engine<T, 0, 4>>>(task, algorithms, warps);
                add_algorithm<EngineAlgorithm<Engine<T, 5, 8>>>(task, algorithms, warps);
                add_algorithm<EngineAlgorithm<Engine<T, 9, 12>>>(task, algorithms, warps);
                add_algorithm<EngineAlgorithm<Engine<T, 13, 16>>>(task, algorithms, warps);
                add_algorithm<EngineAlgorithm<Engine<T, 17, 32>>>(task, algorithms, warps);
            }
        });
    }
    list_two_passes(task, algorithms);
}

} // namespace pix
