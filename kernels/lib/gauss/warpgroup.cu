// The instances of tensor/warpgroup.cuh for the Gaussian.
#include "../tensor/warpgroup_algorithm.cuh"
#include "filter.cuh"

namespace pix {

struct GroupGauss : GaussFilter {
    using GaussFilter::GaussFilter;
    static constexpr int SHAPES = std::size(GROUP_SHAPES);
};

void list_warpgroup_gauss(const Task &task, Algorithms &algorithms) {
    list_groups<GroupGauss>(task, algorithms);
}

} // namespace pix
