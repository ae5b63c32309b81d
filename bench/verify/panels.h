/* A wrong result as an image. */
#ifndef PB_PANELS_H
#define PB_PANELS_H

#include "bench/verify/compare.h"

#define PB_PANELS_LEGEND                                                                           \
    "its output, the expected one, and the difference; red: too high, blue: too low, yellow: "     \
    "unwritten"

/* A new RGB image of three panels, each enlarged or shrunk by a whole factor. False: out of memory.
 */
bool pb_draw_panels(const pb_rules *rules, pb_image expected, pb_image got, pb_image *image);

#endif
