/* Resizing: the windows of one axis, and the boxes that --boxes stands for. */
#ifndef PB_RESIZE_H
#define PB_RESIZE_H

#include "ref/op.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int first, count;
} pb_span;

/* For each result along an axis, its window in the input, and `taps` weights that sum to 1. Those
 * past the window's count are 0. */
typedef struct {
    int taps;
    pb_span *windows;
    double *weights;
} pb_resampling;

/* Under the settings `filter` and `like`. False: there was too little memory. Free it either way.
 */
bool pb_resampling_make(pb_resampling *axis, const pb_setting *settings, int from, int to);
void pb_resampling_free(pb_resampling *axis);

/* One side of an image's nth box: from a sixteenth of the image's to a half. */
static inline pb_span pb_box_side(int nth, bool down, int extent) {
    const int length = (int)(extent * (2LL + (down ? 7 * nth + 8 : 4 * nth + 3) % 15) / 32);
    const int count = length > 0 ? length : 1;
    const pb_span side = {
        (int)((extent - count) * ((down ? 13LL * nth + 5 : 11LL * nth + 2) % 17) / 16), count};
    return side;
}

extern const pb_op pb_op_resize;

#ifdef __cplusplus
}
#endif
#endif
