// The instances of tensor/warpgroup.cuh for the Gaussian.
#include "../tensor/warpgroup_method.cuh"
#include "filter.cuh"

namespace pix {

struct GroupGauss : GaussFilter {
    using GaussFilter::GaussFilter;
    static constexpr GroupShape SHAPES[] = {
        {.halo = 32, .most_radius = 8, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
        {.halo = 32, .most_radius = 8, .tiles = 2, .groups = 1, .blocks = 4, .stages = 2},
        {.halo = 64, .most_radius = 16, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
        {.halo = 64, .most_radius = 16, .tiles = 2, .groups = 1, .blocks = 4, .stages = 2},
        {.halo = 32, .most_radius = 32, .tiles = 2, .groups = 1, .blocks = 4, .stages = 2},
        {.halo = 96, .most_radius = 32, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
        {.halo = 128, .most_radius = 32, .tiles = 4, .groups = 1, .blocks = 2, .stages = 3},
        {.halo = 128, .most_radius = 32, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
        {.halo = 64, .most_radius = 48, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
        {.halo = 64, .most_radius = 64, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
        {.halo = 128, .most_radius = 48, .tiles = 2, .groups = 1, .blocks = 3, .stages = 3},
        {.halo = 192, .most_radius = 48, .tiles = 2, .groups = 2, .blocks = 1, .stages = 3},
        {.halo = 96, .most_radius = 96, .tiles = 2, .groups = 1, .blocks = 2, .stages = 3},
        {.halo = 128, .most_radius = 128, .tiles = 2, .groups = 1, .blocks = 2, .stages = 3},
        {.halo = 144, .most_radius = 144, .tiles = 1, .groups = 1, .blocks = 3, .stages = 3},
        {.halo = 256, .most_radius = 64, .tiles = 2, .groups = 2, .blocks = 1, .stages = 3},
        {.halo = 320, .most_radius = 80, .tiles = 2, .groups = 2, .blocks = 1, .stages = 3},
    };
};

void offer_warpgroup_gauss(const Task &task, Offers &offers) {
    offer_groups<GroupGauss>(task, offers);
}

} // namespace pix
