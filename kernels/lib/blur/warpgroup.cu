// The instances of tensor/warpgroup.cuh for the box blur.
#include "../tensor/warpgroup_method.cuh"
#include "filter.cuh"

namespace pix {

struct GroupBox : BoxFilter {
    using BoxFilter::BoxFilter;
    static constexpr GroupShape SHAPES[] = {
        {32, 8, 2, 2, 2, 6}, {32, 8, 4, 1, 3, 4}, {32, 8, 2, 1, 4, 5}, {32, 8, 2, 4, 1, 6}, {32, 8, 2, 2, 2, 3},
        {32, 16, 2, 2, 2, 5}, {32, 16, 4, 1, 2, 5},
        {64, 16, 2, 2, 2, 5}, {64, 16, 4, 1, 2, 5}, {64, 16, 2, 4, 1, 5},
        {32, 32, 2, 2, 2, 4}, {32, 32, 4, 1, 2, 4},
        {96, 32, 4, 1, 2, 4}, {96, 32, 2, 2, 1, 4}, {96, 32, 2, 1, 3, 4},
        {128, 32, 4, 1, 2, 4}, {128, 32, 2, 1, 3, 4}, {128, 32, 4, 2, 1, 4},
        {64, 48, 2, 1, 3, 4},
        {64, 64, 2, 1, 3, 4},{64, 64, 2, 2, 1, 4},
        {192, 48, 2, 1, 2, 4}, {192, 48, 2, 2, 1, 4},
        {256, 64, 2, 2, 1, 4},

    };
};

void offer_warpgroup_blur(const Task &task, Offers &offers) {
    offer_groups<GroupBox>(task, offers);
}

} // namespace pix
