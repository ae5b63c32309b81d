// libpixbench's. Start reading at kernels/lib/conv/conv.cu.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("conv", PIX_CONV,
                 "a patch of sums a thread in registers, fed from a tile in 16-byte vectors",
                 pb_library_halo)
