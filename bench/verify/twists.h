/* Misreadings of an operation that no flag stands for. */
#ifndef PB_TWISTS_H
#define PB_TWISTS_H

#include "ref/op.h"

typedef enum { PB_STRAIGHT, PB_BGR, PB_PLANAR, PB_FLIPPED, PB_TRANSPOSED, PB_TWISTS } pb_twist;

bool pb_twist_applies(pb_twist twist, const pb_args *args);
/* What a kernel with this twist does, as a sentence. */
const char *pb_twist_text(pb_twist twist);

/* As pb_compute, for images with packed rows. */
bool pb_compute_twisted(const pb_op *op, const pb_args *args, pb_twist twist);

#endif
