// libpixbench's. Start reading at kernels/lib/histeq/count.cuh.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("histogram", PIX_HISTOGRAM,
                 "one launch, 16-byte loads, and a copy of the bins for each lane", nullptr)
