// The instances of tensor/banded.cuh for the Gaussian.
#include "../tensor/banded_algorithm.cuh"
#include "filter.cuh"

namespace pix {

struct BandedGauss : GaussFilter {
    using GaussFilter::GaussFilter;
    static constexpr Shape SHAPES[] = {
        {.channels = 1, .least_radius = 0, .most_radius = 8, .width = 256, .blocks = 2},
        {.channels = 1, .least_radius = 9, .most_radius = 16, .width = 256, .blocks = 2},
        {.channels = 1, .least_radius = 17, .most_radius = 32, .width = 384, .blocks = 1},
        {.channels = 1, .least_radius = 33, .most_radius = 64, .width = 256, .blocks = 1},
        {.channels = 3, .least_radius = 0, .most_radius = 5, .width = 256, .blocks = 2},
        {.channels = 3, .least_radius = 6, .most_radius = 8, .width = 256, .blocks = 2},
        {.channels = 3, .least_radius = 9, .most_radius = 16, .width = 384, .blocks = 1},
        {.channels = 3, .least_radius = 17, .most_radius = 32, .width = 256, .blocks = 1},
        {.channels = 4, .least_radius = 0, .most_radius = 4, .width = 256, .blocks = 2},
        {.channels = 4, .least_radius = 5, .most_radius = 8, .width = 256, .blocks = 2},
        {.channels = 4, .least_radius = 9, .most_radius = 16, .width = 384, .blocks = 1},
        {.channels = 4, .least_radius = 17, .most_radius = 32, .width = 256, .blocks = 1},
    };
};

void list_banded_gauss(const Task &task, Algorithms &algorithms) {
    list_banded<BandedGauss>(task, algorithms);
}

} // namespace pix
