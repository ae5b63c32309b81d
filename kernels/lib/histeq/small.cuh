// Equalizes a small image in one block, whose bins never leave shared memory. For such an image,
// count.cuh would spend most of its time clearing and merging its 32 copies of the bins.
#pragma once

#include "count.cuh"

namespace pix {

constexpr int SMALL_RUN = 4; // pixels that a thread has in flight
constexpr int SMALL_STEP = SMALL_RUN * PIX_BINS;

// The output may be the input: a pixel is replaced by the thread that read it.
template <typename Op>
static __global__ void __launch_bounds__(PIX_BINS)
    equalize_in_a_block(Image all_in, Image all_out, pix_divisor by_width, Op op) {
    __shared__ uint32_t bins[PIX_BINS];
    const Image in = all_in[blockIdx.x];
    const Image out = all_out[blockIdx.x];
    const auto nth = [](unsigned first, int i) { return first + i * PIX_BINS + threadIdx.x; };
    const auto pixel = [&](Image image, unsigned index) {
        const int y = (int)pix_divide(2 * index, by_width);
        return image.row(y) + (index - y * image.width) * Op::IN;
    };
    const auto load = [&](unsigned first) {
        return gather<4 * Op::IN>([&](int i) -> uint32_t {
            const unsigned index = min(nth(first, i / Op::IN), op.pixels - 1);
            return i < SMALL_RUN * Op::IN ? pixel(in, index)[i % Op::IN] : 0;
        });
    };
    const auto opening = load(0);
    bins[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 1
    for (unsigned first = 0; first < op.pixels; first += SMALL_STEP) {
        const auto run = first == 0 ? opening : load(first);
#pragma unroll
        for (int i = 0; i < SMALL_RUN; i++) {
            if (nth(first, i) < op.pixels) {
                atomicAdd(bins + Op::Pixels::offset(run, i, 0) / BIN_BYTES, 1U);
            }
        }
    }
    __syncthreads();
    op.bins = bins;
    op.begin(0);
#pragma unroll 1
    for (unsigned first = 0; first < op.pixels; first += SMALL_STEP) {
        const auto result = op.convert(first == 0 ? opening : load(first));
#pragma unroll
        for (int i = 0; i < SMALL_RUN * Op::OUT; i++) {
            if (nth(first, i / Op::OUT) < op.pixels) {
                pixel(out, nth(first, i / Op::OUT))[i % Op::OUT] = (uint8_t)result.byte(i);
            }
        }
    }
}

} // namespace pix
