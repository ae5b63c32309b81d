// libpixbench's. Start reading at kernels/lib/histeq/hsv.cu.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("hsv2rgb", PIX_HSV2RGB, "4 pixels a thread, 16-byte loads and stores", nullptr)
