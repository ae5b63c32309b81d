// The window of a box blur or a Gaussian along one axis, as the kernels of this folder get it.
#pragma once

#include "../core/samples.cuh"
#include "weights.cuh"

#include <math.h>

namespace pix {

struct Window {
    int radius;
    int shift; // from a position in the result to the centre of its window
    pix_border border;
    float sigma;         // infinite for a box
    const float *sigmas; // or one for each image, of so many planes
    int planes;
    const float *table; // or OpenCV's weights

    Status prepare(const Task &task, Resources &tables) {
        const bool valid = task.border == PIX_BORDER_VALID;
        const double own = task.sigma > 0 ? task.sigma : task.radius / 3.0;
        *this = {task.radius,
                 valid ? task.radius : 0,
                 valid ? PIX_BORDER_ZERO : task.border,
                 task.op == PIX_BLUR ? INFINITY : (float)own,
                 nullptr,
                 task.planes};
        if (task.op == PIX_BLUR || task.like != PIX_LIKE_OPENCV) {
            return {};
        }
        const std::vector<double> exact = gauss_weights(task);
        const std::vector<float> weights(exact.begin(), exact.end());
        return tables.upload(&table, weights.data(), weights.size());
    }

    // The block writes the weights around `centre`, as far as the radius either way.
    __device__ void weigh(unsigned image, float *centre) const {
        const float width = sigmas != nullptr ? sigmas[image / planes] : sigma;
        const auto bell = [&](int distance) {
            const float away = (float)distance / width;
            return table != nullptr ? table[distance] : distance == 0 ? 1 : expf(-away * away / 2);
        };
        float side = 0;
#pragma unroll 1
        for (int distance = 1 + (int)(threadIdx.x % WARP); distance <= radius; distance += WARP) {
            side += bell(distance);
        }
        for (int lanes = 1; lanes < WARP; lanes *= 2) {
            side += __shfl_xor_sync(ALL_LANES, side, lanes);
        }
#pragma unroll 1
        for (int distance = (int)threadIdx.x; distance <= radius; distance += (int)blockDim.x) {
            centre[-distance] = centre[distance] = bell(distance) / (bell(0) + 2 * side);
        }
    }

    // Under `clip`, what makes up for the part of a window that is outside.
    __device__ float gain(int at, int extent) const {
        return border == PIX_BORDER_CLIP
                   ? __fdividef((float)(2 * radius + 1), (float)count_inside(at, radius, extent))
                   : 1;
    }
};

} // namespace pix
