/* Histogram equalization of the value V, and the stages between the two HSV conversions.
 *
 *   histogram   a plane of bytes, or of float values, to one row of PB_BINS counts; NaN has no bin
 *   cdf         those counts to their inclusive sums, the ranks
 *   equalize    a value plane, with its ranks in aux, to T = (255 / 256) * rank / pixels
 *   histeq      an image to the same image with T in the place of V */
#ifndef PB_HISTEQ_H
#define PB_HISTEQ_H

#include "ref/op.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PB_BINS = 256 };

/* What turns a rank into T, in an image of this size. */
PB_INLINE double pb_rank_scale(pb_image image) {
    return 255.0 / 256 / ((double)image.width * image.height);
}

extern const pb_op pb_op_histogram, pb_op_cdf, pb_op_equalize, pb_op_histeq;

#ifdef __cplusplus
}
#endif
#endif
