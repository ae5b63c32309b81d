// For kernels that have only one type, or only a result of the input's size. Such a kernel runs on
// copies in scratch memory: of the input as floats, and of the result before it is cropped and
// narrowed.
#include "algorithm.cuh"
#include "core/samples.cuh"

namespace pix {

constexpr int CONVERT_THREADS = 256, CONVERT_ROWS = 8;

template <typename From, typename To>
static __global__ void __launch_bounds__(CONVERT_THREADS)
    convert_samples(int first_block, Image in, Image out) {
    const int x = (int)(blockIdx.x * CONVERT_THREADS + threadIdx.x);
    const int top = (first_block + (int)blockIdx.y) * CONVERT_ROWS;
    const int rows = x < out.row_bytes / (int)sizeof(To) ? out.height - top : 0;
    From samples[CONVERT_ROWS] = {};
#pragma unroll
    for (int i = 0; i < CONVERT_ROWS; i++) {
        if (i < rows) {
            samples[i] = ((const From *)in[blockIdx.z].row(top + i))[x];
        }
    }
#pragma unroll
    for (int i = 0; i < CONVERT_ROWS; i++) {
        if (i < rows) {
            ((To *)out[blockIdx.z].row(top + i))[x] = (To)samples[i];
        }
    }
}

// Bytes stay bytes, and the others become floats.
template <typename T> class StagedAlgorithm : public Algorithm {
    using Inner = std::conditional_t<sizeof(T) == 1, T, float>;
    static constexpr bool WIDENS = sizeof(T) < sizeof(Inner);

  public:
    StagedAlgorithm(const Task &task, std::shared_ptr<Algorithm> plain)
        : inner(std::move(plain)), channels(task.channels), batch(task.batch),
          margin(task.border == PIX_BORDER_VALID ? task.radius : 0) {
        (Traits &)*this = *inner;
        name += WIDENS ? ", on a copy in floats" : ", then cropped";
    }

    static Task inner_task(Task task) {
        task.type = sizeof(T) == 1 ? PIX_U8 : PIX_F32;
        task.border = task.border == PIX_BORDER_VALID ? PIX_BORDER_ZERO : task.border;
        return task;
    }

    static Status load() {
        return load_kernels(convert_samples<T, Inner>, convert_samples<Inner, T>);
    }

    bool accepts(Image in, Image /*out*/) const override {
        return inner->accepts(WIDENS ? copy : in, copy);
    }

    Status prepare(const Task &task, Resources &tables) override {
        PIX_TRY(inner->prepare(inner_task(task), tables));
        const int row_bytes = task.width * channels * (int)sizeof(Inner);
        const int pitch = round_up(row_bytes, 8 * VECTOR_BYTES);
        copy = {nullptr, (size_t)pitch * task.height, pitch, task.width, task.height, row_bytes};
        copy_bytes = (copy.stride * batch / TEXTURE_ALIGN + 1) * TEXTURE_ALIGN;
        scratch_bytes = (WIDENS ? 2 : 1) * copy_bytes + inner->scratch_bytes;
        halo = inner->halo;
        return {};
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        Run rest = run;
        const auto take = [&] {
            Image taken = copy;
            taken.data = std::exchange(rest.scratch, rest.scratch + copy_bytes);
            return taken;
        };
        const auto convert = [&](auto *kernel, Image from, Image to) {
            const dim3 grid(ceil_div(to.width * channels, CONVERT_THREADS),
                            ceil_div(to.height, CONVERT_ROWS), batch);
            return launch_tall(kernel, {grid, CONVERT_THREADS, run.stream}, from, to);
        };
        const Image source = WIDENS ? take() : in;
        Image whole = take();
        PIX_TRY(WIDENS ? convert(convert_samples<T, Inner>, in, source) : Status());
        PIX_TRY(inner->enqueue(source, whole, rest));
        whole.data += margin * (whole.pitch + channels * sizeof(Inner));
        return convert(convert_samples<Inner, T>, whole, out);
    }

  private:
    std::shared_ptr<Algorithm> inner;
    int channels, batch, margin;
    Image copy = {};
    size_t copy_bytes = 0;
};

void list_staged(const Task &task, Algorithms &algorithms, Lister *list_inner) {
    with_type(task.type, [&](auto sample) {
        using Staged = StagedAlgorithm<decltype(sample)>;
        Algorithms inner;
        inner.loaders = algorithms.loaders;
        list_inner(Staged::inner_task(task), inner);
        if (algorithms.loaders != nullptr) {
            algorithms.loaders->insert(Staged::load);
        }
        for (const auto &algorithm : inner) {
            add_algorithm<Staged>(task, algorithms, algorithm);
        }
    });
}

} // namespace pix
