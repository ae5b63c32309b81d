// The rows that the tensor cores leave to the FP32 kernel, because FP16 cannot hold their samples.
#pragma once

#include "../algorithm.cuh"

namespace pix {

struct Leftovers {
    int *first_rows; // for each strip: the first row that it left undone, or the row after its last
    int strip_floats, strip_rows;
    int across, down; // strips in an image

    __device__ int &of(unsigned image, int column, int row) const {
        return first_rows[((size_t)image * down + row) * across + column];
    }

    // Whether they hold a tile that lies within one row of strips, and within two strips across.
    __device__ bool hold(unsigned image, int left, int floats, int top) const {
        const int last = min((left + floats - 1) / strip_floats, across - 1);
        return top >= min(of(image, left / strip_floats, top / strip_rows),
                          of(image, last, top / strip_rows));
    }
};

class Fp32Conv : public Algorithm {
  public:
    virtual Status enqueue_leftovers(Image in, Image out, const Run &run,
                                     const Leftovers &leftovers) const = 0;
};

// The one that a card without tensor cores would take.
std::shared_ptr<Fp32Conv> fp32_conv(const Task &task);

// NaN stays, which saturation would turn into 0.
PIX_DEVICE float clamp_to_unit(float value) {
    return isnan(value) ? value : __saturatef(value);
}

} // namespace pix
