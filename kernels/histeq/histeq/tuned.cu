// libpixbench's. Start reading at kernels/lib/histeq/histeq.cu.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("histeq", PIX_HISTEQ,
                 "two launches and no HSV planes: count the levels, then scale each pixel", nullptr)
