// libpixbench's. Start reading at kernels/lib/gray/gray.cu.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("gray", PIX_GRAY,
                 "16 pixels a thread in 16-byte accesses, weighed by integer dot products", nullptr)
