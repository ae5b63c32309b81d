/* A chain: the operations that each frame of a stream passes through, in order. */
#ifndef PB_CHAIN_H
#define PB_CHAIN_H

#include "bench/plan/values.h"
#include "ref/op.h"

#define PB_USUAL_CHAIN "gauss,gray"

enum { PB_MAX_STAGES = 6 };

typedef struct {
    int count;
    const pb_op *ops[PB_MAX_STAGES];
} pb_chain;

/* A list of operations, in which one may come twice. */
bool pb_parse_chain(const char *text, pb_chain *chain, pb_error *error);
/* As --chain takes it. */
pb_label pb_label_chain(const pb_chain *chain);

/* The shapes of one stage's images, with packed rows and no memory, for frames that fit the chain.
 */
pb_args pb_stage_shapes(const pb_chain *chain, int stage, pb_image frame, int radius);

/* Whether each stage reads what the one before it writes, and the first one frames of bytes. */
bool pb_chain_takes_channels(const pb_chain *chain, int channels, pb_error *why);
/* That all stages with a radius allow. 0 where none has one. */
int pb_chain_largest_radius(const pb_chain *chain);

#endif
