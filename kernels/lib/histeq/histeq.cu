// Equalization with no HSV planes. With hue and saturation fixed, a new value only scales a pixel's
// channels, by a gain that depends on its largest one. So one launch counts those levels, and in a
// second each block scans the bins into a table of gains and applies it.
//
// Budget for an RGB pixel: 6 bytes read and 3 written; 8 instructions to count it and 27 to scale
// it, where an H100 has time for 85.
#include "count.cuh"
#include "scan.cuh"
#include "small.cuh"

namespace pix {

static_assert(POINTWISE_THREADS == PIX_BINS, "a thread makes each entry of the table");

struct Ranks {
    const uint32_t *bins; // of each image in turn
    uint32_t pixels;
    float scale; // from a rank to a level
    bool like_opencv;

    // What the thread's level becomes, unrounded. For the whole block.
    __device__ float new_level(unsigned image) const {
        const uint32_t count = bins[image * PIX_BINS + threadIdx.x];
        const uint32_t rank = scan_bins(count);
        if (!like_opencv) {
            return scale * (float)rank;
        }
        __shared__ uint32_t darkest; // the count of the first level that occurs
        if (count > 0 && rank == count) {
            darkest = count;
        }
        __syncthreads();
        return darkest == pixels
                   ? (float)threadIdx.x
                   : __fdividef(255 * (float)(rank - darkest), (float)(pixels - darkest));
    }
};

static __shared__ uint8_t new_levels[PIX_BINS];
static __shared__ uint32_t gains[PIX_BINS];

struct GreyLevels : Ranks {
    using Pixels = BytePixels;
    static constexpr int IN = 1, OUT = 1, DEPTH = 2;
    static constexpr bool BACKWARDS = true;

    __device__ void begin(unsigned image) const {
        new_levels[threadIdx.x] = (uint8_t)__float2uint_rn(new_level(image));
        __syncthreads();
    }

    __device__ static Words<4> convert(const Words<4> &run) {
        return gather<4>([&](int i) { return new_levels[run.byte(i)]; });
    }
};

// Gains have 24 fractional bits. No channel exceeds its level, so a product fits in a word, and its
// top byte is the result.
struct ColourGains : Ranks {
    using Pixels = RgbPixels;
    static constexpr int IN = 3, OUT = 3, DEPTH = 1;
    static constexpr bool BACKWARDS = true;
    static constexpr uint32_t HALF = 1U << 23;

    __device__ void begin(unsigned image) const {
        gains[threadIdx.x] =
            __float2uint_rn(__fdividef(new_level(image) * 0x1p24F, (float)max(threadIdx.x, 1U)));
        __syncthreads();
    }

    // Black has nothing to scale, and becomes the grey that its entry holds.
    __device__ static Words<12> convert(const Words<12> &run) {
        return gather<12, 3>([&](int i) {
            const uint32_t level = Pixels::level(run, i / 3);
            const uint32_t gain = gains[level];
            return run.byte(i) * gain + (level == 0 ? gain + HALF : HALF);
        });
    }
};

static Ranks ranks_of(const Task &task) {
    const auto pixels = (uint32_t)task.width * (uint32_t)task.height;
    return {nullptr, pixels, (float)(255.0 * 255 / 256 / pixels), task.like == PIX_LIKE_OPENCV};
}

template <typename Op> class EqualizeAlgorithm : public CountAlgorithm<typename Op::Pixels, false> {
    using Count = CountAlgorithm<typename Op::Pixels, false>;

  public:
    explicit EqualizeAlgorithm(const Task &task) : Count(task), op{ranks_of(task)} {
        this->name = "count the levels, then scale each pixel";
        this->scratch_bytes = sizeof(uint32_t) * PIX_BINS * task.batch;
    }

    static Status load() {
        PIX_TRY(Count::load());
        return load_pointwise<Op>();
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        Op now = op;
        now.bins = (const uint32_t *)run.scratch;
        PIX_TRY(Count::enqueue(in, {run.scratch, PIX_BINS * sizeof(uint32_t)}, run));
        return launch_pointwise(now, in, out, this->batch, run.stream);
    }

  private:
    Op op;
};

template <typename Op> class BlockEqualize : public Algorithm {
  public:
    explicit BlockEqualize(const Task &task) : op{ranks_of(task)}, batch(task.batch) {
        name = op.pixels <= 10 * SMALL_STEP ? "a block for each image" : "";
        block = {PIX_BINS, 3 * sizeof(uint32_t) * PIX_BINS, 4 * PIX_BINS};
    }

    static Status load() {
        return load_kernels(equalize_in_a_block<Op>);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        return launch(equalize_in_a_block<Op>, {dim3(batch), PIX_BINS, run.stream}, in, out,
                      pix_divisor_of(in.width), op);
    }

  private:
    Op op;
    int batch;
};

// A block waits for each step of its image in turn, so many steps need a batch that fills the card.
template <typename Op> static void list_equalize(const Task &task, Algorithms &algorithms) {
    const auto first = (ptrdiff_t)algorithms.size();
    add_algorithm<BlockEqualize<Op>>(task, algorithms);
    add_algorithm<EqualizeAlgorithm<Op>>(task, algorithms);
    if (ranks_of(task).pixels > 2 * SMALL_STEP && task.batch < 2 * task.card.multiprocessors) {
        std::reverse(algorithms.begin() + first, algorithms.end());
    }
}

void list_histeq(const Task &task, Algorithms &algorithms) {
    (task.channels == 1 ? list_equalize<GreyLevels> : list_equalize<ColourGains>)(task, algorithms);
}

void list_histogram(const Task &task, Algorithms &algorithms) {
    (task.type == PIX_U8 ? add_algorithm<CountAlgorithm<BytePixels, true>>
                         : add_algorithm<CountAlgorithm<ValuePixels, true>>)(task, algorithms);
}

} // namespace pix
