/* Misreadings of an operation that no flag stands for. */
#ifndef PB_MISREADINGS_H
#define PB_MISREADINGS_H

#include "ref/op.h"

typedef enum {
    PB_AS_DEFINED,
    PB_BGR,
    PB_PLANAR,
    PB_FLIPPED,
    PB_TRANSPOSED,
    PB_MISREADINGS
} pb_misreading;

bool pb_misreading_applies(pb_misreading misreading, const pb_args *args);
/* What a kernel with this misreading does, as a sentence. */
const char *pb_misreading_text(pb_misreading misreading);

/* As pb_compute, for images with packed rows. */
bool pb_compute_misread(const pb_op *op, const pb_args *args, pb_misreading misreading);

#endif
