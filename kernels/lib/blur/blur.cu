// The box blur of bytes, at a cost that hardly depends on the radius, by one of five kernels:
//
//   patch.cuh     grey, r up to 4: sums in registers, in blocks as short as a copy's
//   banded.cu     r up to 32, or 63 for grey: a window's sum is a product with a band of ones,
//                 and a matrix instruction does 4,096 exact multiply-adds of bytes
//   warpgroup.cu  Hopper, aligned rows and crops: the same by wgmma, and up to r=48 in colour
//   scan.cuh      larger radii, and cards without tensor cores: running sums and a scan
//   ../tensor/small.cu  batches of small images: a product with a matrix for each axis
//
// Bytes: the scan reads each three times. The others read it once, plus any halo, which L2 serves.
// Instructions: at the floor an H100 has 18 issue slots for each byte. The first two take 7 to 11,
// and the scan about 22.
#include "../algorithm.cuh"
#include "patch.cuh"

namespace pix {

class PatchAlgorithm : public Algorithm {
    using Kernel = void(int first_block, Image in, Image out);

  public:
    explicit PatchAlgorithm(const Task &task) {
        if (task.channels != 1 || task.radius < 1 || task.radius > 4 ||
            task.border != PIX_BORDER_CLIP || task.rounding != PIX_ROUND_DOWN) {
            return;
        }
        Kernel *const kernels[] = {blur_patches<1>, blur_patches<2>, blur_patches<3>,
                                   blur_patches<4>};
        kernel = kernels[task.radius - 1];
        grid = dim3(ceil_div(task.width, PATCHES_WIDTH), ceil_div(task.height, PATCHES_HEIGHT),
                    task.batch);
        name = "sliding sums in registers";
        halo =
            (1 + 2.0 * PATCH_PIXELS / PATCHES_WIDTH) * (1 + 2.0 * task.radius / PATCHES_HEIGHT) - 1;
        block = {PATCH_WARPS * WARP, (size_t)patch_tile_bytes(task.radius),
                 PATCH_BLOCKS * PATCH_WARPS * WARP};
        takes = ALIGNED_ROWS;
    }

    static Status load() {
        return load_kernels(blur_patches<1>, blur_patches<2>, blur_patches<3>, blur_patches<4>);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        return launch_tall(kernel, {grid, dim3(WARP, PATCH_WARPS), run.stream}, in, out);
    }

  private:
    Kernel *kernel = nullptr;
    dim3 grid;
};

void list_blur(const Task &task, Algorithms &algorithms) {
    if (task.type != PIX_U8) {
        list_separable(task, algorithms);
        return;
    }
    if (task.border == PIX_BORDER_VALID) {
        list_staged(task, algorithms, list_blur);
        return;
    }
    list_small(task, algorithms);
    if (task.width > PATCHES_WIDTH / 2 || !task.card.has_tensor_cores) {
        add_algorithm<PatchAlgorithm>(task, algorithms);
    }
    (wgmma_leads(task) ? list_warpgroup_blur : list_banded_blur)(task, algorithms);
    (wgmma_leads(task) ? list_banded_blur : list_warpgroup_blur)(task, algorithms);
    list_scanned_blur(task, algorithms);
}

} // namespace pix
