#include "weights.cuh"

#include <math.h>

namespace pix {

static std::vector<double> bell(double sigma, int radius) {
    std::vector<double> weights(radius + 1, 1);
    double total = 1;
    for (int i = 1; i <= radius; i++) {
        weights[i] = exp(-(i / sigma) * (i / sigma) / 2);
        total += 2 * weights[i];
    }
    for (double &weight : weights) {
        weight /= total;
    }
    return weights;
}

// On bytes OpenCV's weights are whole 256ths. From the outside in, each takes over the rounding
// error of the last, and the centre gets the rest.
static std::vector<double> in_256ths(std::vector<double> weights) {
    double exact = 0;
    double rounded = 0;
    for (size_t i = weights.size() - 1; i > 0; i--) {
        exact += weights[i];
        weights[i] = nearbyint(256 * (exact - rounded)) / 256;
        rounded += weights[i];
    }
    weights[0] = 1 - 2 * rounded;
    return weights;
}

std::vector<double> gauss_weights(const Task &task) {
    if (task.like != PIX_LIKE_OPENCV) {
        return bell(task.sigma > 0 ? task.sigma : task.radius / 3.0, task.radius);
    }
    if (task.sigma > 0 || task.radius > 4) {
        const auto exact = bell(task.sigma > 0 ? task.sigma : 0.3 * task.radius + 0.5, task.radius);
        return task.type == PIX_U8 ? in_256ths(exact) : exact;
    }
    static constexpr int TABLES[][5] = {
        {256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4}};
    std::vector<double> weights(task.radius + 1);
    for (int i = 0; i <= task.radius; i++) {
        weights[i] = TABLES[task.radius][i] / 256.0;
    }
    return weights;
}

} // namespace pix
