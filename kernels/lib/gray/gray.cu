// Sixteen pixels a thread. The bytes are never unpacked, since a dot product weighs two of them
// where they lie.
//
// Budget for a pixel: 3 bytes read and 1 written; 2 dot products, a multiply for the exact division
// and 3/4 of a permute. With the addressing that is 12 instructions, where an H100 has time for 35.
#include "../algorithm.cuh"
#include "../core/dot.cuh"
#include "../core/pointwise.cuh"
#include "../core/samples.cuh"

#include <math.h>

namespace pix {

struct Luma {
    static constexpr int IN = 3, OUT = 1, DEPTH = 1;
    static constexpr bool BACKWARDS = false;

    // A pixel starts at an even byte or an odd one, so either red or blue is alone in its half
    // word.
    uint32_t red_green, blue, red_high, green_blue;
    uint32_t bias, reciprocal;

    __device__ static void begin(unsigned /*image*/) {}

    __device__ uint32_t weighted_sum(const Words<12> &rgb, int pixel) const {
        const uint32_t first = pixel % 2 == 0 ? red_green : red_high;
        const uint32_t second = pixel % 2 == 0 ? blue : green_blue;
        const int half = 3 * pixel / 2;
        const uint32_t word = rgb.words[half / 2];
        return half % 2 == 0 ? dot2<1>(second, word, dot2<0>(first, word, bias))
                             : dot2<0>(second, rgb.words[half / 2 + 1], dot2<1>(first, word, bias));
    }

    __device__ Words<4> convert(const Words<12> &rgb) const {
        return gather<4>(
            [&](int i) { return min(__umulhi(weighted_sum(rgb, i), reciprocal), 255U); });
    }
};

struct Colours {
    float weights[3];
    uint32_t parts[3], bias, reciprocal; // for bytes

    // Thousandths hold BT.601 exactly. Their reciprocal is too large by less than 2^-32, which no
    // sum below 2^18 turns into 1/1000.
    explicit Colours(const Task &task) : weights{0.299F, 0.587F, 0.114F}, parts{} {
        const uint32_t total = task.weights != nullptr ? 1 << 15 : 1000;
        for (int c = 0; c < 3; c++) {
            weights[c] = task.weights != nullptr ? task.weights[c] : weights[c];
            parts[c] = (uint32_t)lround((double)weights[c] * total);
        }
        bias = task.rounding == PIX_ROUND_NEAREST ? total / 2 : 0;
        reciprocal = UINT32_MAX / total + 1;
    }

    template <typename T> __device__ T weigh(T red, T green, T blue) const {
        if constexpr (sizeof(T) == 1) {
            return (T)min(
                __umulhi(parts[0] * red + parts[1] * green + parts[2] * blue + bias, reciprocal),
                255U);
        } else {
            const float sum = weights[0] * to_float(red) + weights[1] * to_float(green) +
                              weights[2] * to_float(blue);
            return from_float<T>(std::is_integral_v<T> ? fminf(sum, UINT16_MAX) : sum);
        }
    }
};

class GrayAlgorithm : public Algorithm {
  public:
    // An image that L2 can hold stays there, for whoever reads it next.
    explicit GrayAlgorithm(const Task &task)
        : batch(task.batch),
          keeps((double)task.width * task.height * task.batch * (Luma::IN + Luma::OUT) <=
                task.card.l2_bytes) {
        const Colours colours(task);
        const auto &[red, green, blue] = colours.parts;
        luma = {red | green << 16,  blue,         red << 16,
                green | blue << 16, colours.bias, colours.reciprocal};
        name = "integer dot products";
        block = POINTWISE_BLOCK;
    }

    static Status load() {
        return load_pointwise<Luma>();
    }

    // A small image with packed rows is taken as one row, since short rows leave lanes idle.
    Status enqueue(Image in, Image out, const Run &run) const override {
        constexpr size_t SMALL = 1 << 16; // bytes
        const auto is_small = [](Image image) {
            return image.pitch == image.row_bytes && image.stride <= SMALL;
        };
        const auto as_rows = [this](Image image) {
            return Image{image.data,
                         0,
                         (int)image.stride,
                         image.width * image.height,
                         batch,
                         image.row_bytes * image.height};
        };
        if (batch > 1 && is_small(in) && is_small(out)) {
            return launch_pointwise(luma, as_rows(in), as_rows(out), 1, run.stream, keeps);
        }
        return launch_pointwise(luma, in, out, batch, run.stream, keeps);
    }

  private:
    Luma luma = {};
    int batch;
    bool keeps;
};

// For all but RGB bytes. A thread makes a vector of results. Where rows are unaligned, and at their
// ends, it makes as many one at a time. STEP is the samples from one pixel to the next.
template <typename T, int STEP>
static __global__ void __launch_bounds__(POINTWISE_THREADS)
    weigh_colours(Image in, Image out, int planes, pix_divisor by_across, int across,
                  Colours colours) {
    constexpr int PIXELS = VECTOR_BYTES / sizeof(T);
    constexpr int VECTORS = STEP == 1 ? 3 : STEP;
    const unsigned index = blockIdx.x * POINTWISE_THREADS + threadIdx.x;
    const int y = (int)pix_divide(2 * index, by_across);
    const int nth = (int)index - y * across;
    if (y >= in.height) {
        return;
    }
    const T *from = (const T *)in[blockIdx.y * planes].row(y);
    T *to = (T *)out[blockIdx.y].row(y);
    const size_t apart = STEP == 1 ? in.stride / sizeof(T) : 1; // a pixel's colours
    const auto weigh = [&](const T *red, size_t next) {
        return colours.weigh(red[0], red[next], red[2 * next]);
    };
    const bool aligned = in.is_aligned() && out.is_aligned();
    T results[PIXELS];
    if (aligned && (nth + 1) * PIXELS <= in.width) {
        T samples[VECTORS * PIXELS];
#pragma unroll
        for (int v = 0; v < VECTORS; v++) {
            const uint4 vector = __ldg(
                (const uint4 *)(from + nth * PIXELS * STEP + v * (STEP == 1 ? apart : PIXELS)));
            memcpy((void *)(samples + v * PIXELS), &vector, sizeof vector);
        }
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            results[i] = weigh(samples + i * STEP, STEP == 1 ? PIXELS : 1);
        }
        uint4 vector;
        memcpy(&vector, results, sizeof vector);
        ((uint4 *)to)[nth] = vector;
        return;
    }
    const auto column = [&](int i) { return aligned ? nth * PIXELS + i : nth + i * across; };
#pragma unroll
    for (int i = 0; i < PIXELS; i++) {
        results[i] = weigh(from + min(column(i), in.width - 1) * STEP, apart);
    }
#pragma unroll
    for (int i = 0; i < PIXELS; i++) {
        if (column(i) < in.width) {
            to[column(i)] = results[i];
        }
    }
}

template <typename T> class ColoursAlgorithm : public Algorithm {
  public:
    explicit ColoursAlgorithm(const Task &task)
        : colours(task), channels(task.channels), batch(task.batch), planar(task.order == PIX_CHW) {
        name = "a vector of results a thread";
        block = {POINTWISE_THREADS, 0, 2 * POINTWISE_THREADS};
    }

    static Status load() {
        return load_kernels(weigh_colours<T, 1>, weigh_colours<T, 3>, weigh_colours<T, 4>);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        const int across = ceil_div(out.row_bytes, VECTOR_BYTES);
        const dim3 grid((across * out.height - 1) / POINTWISE_THREADS + 1, batch);
        return launch(planar          ? weigh_colours<T, 1>
                      : channels == 3 ? weigh_colours<T, 3>
                                      : weigh_colours<T, 4>,
                      {grid, POINTWISE_THREADS, run.stream}, in, out, planar ? channels : 1,
                      pix_divisor_of(across), across, colours);
    }

  private:
    Colours colours;
    int channels, batch;
    bool planar;
};

void list_gray(const Task &task, Algorithms &algorithms) {
    if (task.type == PIX_U8 && task.channels == 3 && task.order != PIX_CHW) {
        add_algorithm<GrayAlgorithm>(task, algorithms);
    } else {
        with_type(task.type, [&](auto sample) {
            add_algorithm<ColoursAlgorithm<decltype(sample)>>(task, algorithms);
        });
    }
}

} // namespace pix
