/* The grey weights that a result was made with. */
#ifndef PB_WEIGHTS_H
#define PB_WEIGHTS_H

#include "bench/plan/values.h"
#include "ref/image.h"

/* By least squares, with no more decimals than the fit can tell, as a value of --weights. False
 * where the image has too few colours, or the fit is no such value. */
bool pb_fit_weights(pb_image rgb, pb_image grey, pb_extent *weights);

#endif
