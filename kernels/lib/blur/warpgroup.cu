// The instances of tensor/warpgroup.cuh for the box blur.
#include "../tensor/warpgroup_method.cuh"
#include "filter.cuh"

namespace pix {

struct GroupBox : BoxFilter {
    using BoxFilter::BoxFilter;
    static constexpr int SHAPES = 12; // the scan takes the larger windows
};

void offer_warpgroup_blur(const Task &task, Offers &offers) {
    offer_groups<GroupBox>(task, offers);
}

} // namespace pix
