/* What an output holds before a launch: values that are far from right in every sample. */
#ifndef PB_POISON_H
#define PB_POISON_H

#include "ref/image.h"

enum { PB_POISON_FLIP = 0x80 }; /* the bit in which a byte of poison differs from the right one */

void pb_poison_row(pb_image expected, int row, void *to);
/* Whether sample `index` of a row still is poison. */
bool pb_is_poison(pb_type type, const void *right, const void *got, int index);

#endif
