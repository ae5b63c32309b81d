// The instances of tensor/warpgroup.cuh for the box blur.
#include "../tensor/warpgroup_algorithm.cuh"
#include "filter.cuh"

namespace pix {

struct GroupBox : BoxFilter {
    using BoxFilter::BoxFilter;
    static constexpr int SHAPES = 15; // the scan takes the larger windows
};

void list_warpgroup_blur(const Task &task, Algorithms &algorithms) {
    list_groups<GroupBox>(task, algorithms);
}

} // namespace pix
