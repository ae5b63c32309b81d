// The instances of tensor/warpgroup.cuh for the Gaussian.
#include "../tensor/warpgroup_method.cuh"
#include "filter.cuh"

namespace pix {

struct GroupGauss : GaussFilter {
    using GaussFilter::GaussFilter;
    static constexpr int SHAPES = std::size(GROUP_SHAPES);
};

void offer_warpgroup_gauss(const Task &task, Offers &offers) {
    offer_groups<GroupGauss>(task, offers);
}

} // namespace pix
