// libpixbench's. Start reading at kernels/lib/conv/conv.cu.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("conv", PIX_CONV,
                 "patches of sums in registers, or products of split FP16 on the tensor cores",
                 pb_library_halo)
