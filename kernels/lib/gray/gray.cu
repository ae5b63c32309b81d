// Sixteen pixels a thread. The bytes are never unpacked, since a dot product weighs two of them
// where they lie.
//
// Budget for a pixel: 3 bytes read and 1 written; 2 dot products, a multiply for the exact division
// and 3/4 of a permute. With the addressing that is 12 instructions, where an H100 has time for 35.
#include "../algorithm.cuh"
#include "../core/dot.cuh"
#include "../core/pointwise.cuh"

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

class GrayAlgorithm : public Algorithm {
  public:
    // Thousandths hold BT.601 exactly. Their reciprocal is too large by less than 2^-32, which no
    // sum below 2^18 turns into 1/1000.
    explicit GrayAlgorithm(const Task &task) {
        static constexpr float BT601[] = {0.299F, 0.587F, 0.114F};
        const uint32_t total = task.weights != nullptr ? 1 << 15 : 1000;
        const auto weight = [&](int channel) {
            return (uint32_t)lround(
                (double)(task.weights != nullptr ? task.weights : BT601)[channel] * total);
        };
        luma = {weight(0) | weight(1) << 16,
                weight(2),
                weight(0) << 16,
                weight(1) | weight(2) << 16,
                task.rounding == PIX_ROUND_NEAREST ? total / 2 : 0,
                UINT32_MAX / total + 1};
        batch = task.batch;
        name = "integer dot products";
        block = POINTWISE_BLOCK;
    }

    static Status load() {
        return load_pointwise<Luma>();
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        return launch_pointwise(luma, in, out, batch, run.stream);
    }

  private:
    Luma luma = {};
    int batch = 0;
};

void list_gray(const Task &task, Algorithms &algorithms) {
    add_algorithm<GrayAlgorithm>(task, algorithms);
}

} // namespace pix
