// libpixbench's. Start reading at kernels/lib/histeq/hsv.cu.
#include "kernels/common/library.cuh"

PB_TUNED_VARIANT("rgb2hsv", PIX_RGB2HSV,
                 "4 pixels a thread, 16-byte stores, reciprocals for divisions", nullptr)
