// libpixbench's. Start reading at kernels/lib/blur/blur.cu.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("blur", PIX_BLUR,
                 "running sums in registers, or products with banded matrices on the tensor cores",
                 pb_library_halo)
