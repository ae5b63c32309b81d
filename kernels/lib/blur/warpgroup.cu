// The instances of tensor/warpgroup.cuh for the box blur.
#include "../tensor/warpgroup_method.cuh"
#include "filter.cuh"

namespace pix {

struct GroupBox : BoxFilter {
    using BoxFilter::BoxFilter;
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
    };
};

void offer_warpgroup_blur(const Task &task, Offers &offers) {
    offer_groups<GroupBox>(task, offers);
}

} // namespace pix
