// libpixbench's. Start reading at kernels/lib/gauss/gauss.cu.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("gauss", PIX_GAUSS,
                 "both passes as products with banded matrices, on the tensor cores",
                 pb_library_halo)
