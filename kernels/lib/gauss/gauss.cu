// The Gaussian, by whichever of four kernels suits it:
//
//   warpgroup.cu  Hopper, aligned rows: both axes in one pass, by wgmma
//   banded.cu     r up to 32, or 64 for grey: the same by mma, for any tensor cores and any rows
//   turning.cu    any radius and any weights: a pass for each axis, on the tensor cores
//   fma.cu        the same without tensor cores
#include "../method.cuh"

namespace pix {

void offer_gauss(const Task &task, Offers &offers) {
    (wgmma_leads(task) ? offer_warpgroup_gauss : offer_banded_gauss)(task, offers);
    (wgmma_leads(task) ? offer_banded_gauss : offer_warpgroup_gauss)(task, offers);
    offer_turning_gauss(task, offers);
    offer_fma_gauss(task, offers);
}

} // namespace pix
