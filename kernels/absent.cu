// For a binary that has only some of the library's files. Those that it lacks offer no methods.
#include "kernels/lib/method.cuh"

#define PB_ABSENT(name)                                                                            \
    __attribute__((weak)) void name(const Task &, Offers &) {}

namespace pix {

PB_ABSENT(offer_blur)
PB_ABSENT(offer_warpgroup_blur)
PB_ABSENT(offer_gauss)
PB_ABSENT(offer_warpgroup_gauss)
PB_ABSENT(offer_conv)
PB_ABSENT(offer_gray)
PB_ABSENT(offer_histogram)
PB_ABSENT(offer_histeq)
PB_ABSENT(offer_hsv)
PB_ABSENT(offer_radial)

} // namespace pix
