// libpixbench's. Start reading at kernels/lib/radial/kernel.cuh.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("radial", PIX_RADIAL,
                 "columns of pixels by integer dot products, beside the texture unit on long rays",
                 nullptr)
