/* A clip: the different frames that a stream goes through, and their results. Functions that return
 * `const char *` return NULL, or the cause. */
#ifndef PB_CLIP_H
#define PB_CLIP_H

#include "bench/data/device_image.h"
#include "bench/data/input.h"

/* All zero: empty. */
typedef struct {
    int count;
    pb_image frame, result;                                  /* the shapes of one */
    pb_buffer frames[PB_DEVICE + 1], results[PB_DEVICE + 1]; /* by pb_place */
    pb_buffer expected; /* on the host, for the caller to fill */
} pb_clip;

/* Draws the frames in pageable memory: enough of them that none is still in L2 when its turn comes
 * again. */
const char *pb_clip_draw(pb_clip *clip, const pb_inputs *inputs, const pb_problem *problem,
                         size_t l2_bytes);
/* Copies the frames there, and makes room for results. */
const char *pb_clip_move_to(pb_clip *clip, pb_place place);
void pb_clip_free(pb_clip *clip);

pb_image pb_clip_frame(const pb_clip *clip, pb_place place, int index);
pb_image pb_clip_result(const pb_clip *clip, pb_place place, int index);
pb_image pb_clip_expected(const pb_clip *clip, int index);

const char *pb_clip_poison_results(const pb_clip *clip, pb_place place);
/* To pageable memory. */
const char *pb_clip_fetch_results(const pb_clip *clip, pb_place place);

#endif
