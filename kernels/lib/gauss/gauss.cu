// The Gaussian of bytes, by whichever of these suits it. All else is in ../separable/.
//
//   warpgroup.cu    Hopper, aligned rows and crops: both axes in one pass, by wgmma
//   banded.cu       r up to 32, or 64 for grey: the same by mma, for any tensor cores and any rows
//   transposing.cu  any radius and any weights: a pass for each axis, on the tensor cores
//   ../tensor/small.cu  batches of small images: a product with a matrix for each axis
#include "../algorithm.cuh"

namespace pix {

void list_gauss(const Task &task, Algorithms &algorithms) {
    if (task.type != PIX_U8 || task.border == PIX_BORDER_VALID || task.per_image != 0) {
        list_separable(task, algorithms);
        return;
    }
    list_small(task, algorithms);
    (wgmma_leads(task) ? list_warpgroup_gauss : list_banded_gauss)(task, algorithms);
    (wgmma_leads(task) ? list_banded_gauss : list_warpgroup_gauss)(task, algorithms);
    // Those two multiply bytes. Where that is slow, the engine of the other types does it in FP16.
    if (!task.card.has_fast_int8() && task.radius <= 32) {
        list_separable(task, algorithms);
        return;
    }
    list_transposing_gauss(task, algorithms);
    list_two_passes(task, algorithms);
}

} // namespace pix
