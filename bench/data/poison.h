/* What an output holds before a launch: values that are far from right in every sample. */
#ifndef PB_POISON_H
#define PB_POISON_H

#include "ref/image.h"

/* The bits in which a byte of poison differs from the right one, and how far that takes it at the
 * least. The top bit alone would make a 0 in place of 128, as from an overflow, look unwritten. */
enum { PB_POISON_FLIP = 0x93, PB_POISON_DISTANCE = 0x80 - 0x13 };

void pb_poison_row(pb_image expected, int row, void *to);
/* For an image on the host. */
void pb_poison_image(pb_image expected, pb_image to);
/* Whether sample `index` of a row still is poison. */
bool pb_is_poison(pb_type type, const void *right, const void *got, int index);

#endif
