// For a binary that has only some of the library's files. Those that it lacks list no algorithms.
#include "kernels/lib/algorithm.cuh"

#define PB_ABSENT(name)                                                                            \
    __attribute__((weak)) void name(const Task &, Algorithms &) {}

namespace pix {

PB_ABSENT(list_blur)
PB_ABSENT(list_warpgroup_blur)
PB_ABSENT(list_gauss)
PB_ABSENT(list_warpgroup_gauss)
PB_ABSENT(list_conv)
PB_ABSENT(list_gray)
PB_ABSENT(list_histogram)
PB_ABSENT(list_histeq)
PB_ABSENT(list_hsv)
PB_ABSENT(list_radial)
PB_ABSENT(list_resize)

} // namespace pix
