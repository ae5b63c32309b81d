/* An image on the device, with pitched rows between two bands of guard rows. Functions that return
 * `const char *` return NULL, or the cause. */
#ifndef PB_FRAME_H
#define PB_FRAME_H

#include "bench/buffer.h"
#include "bench/compare.h"

/* Around an input lie the largest bytes, which as floats are NaNs, so that a kernel that depends on
 * them goes wrong. */
enum { PB_INPUT_GUARD = 0xFF, PB_OUTPUT_GUARD = 0xA5 };

/* All zero: empty. */
typedef struct {
    pb_buffer buffer;
    pb_image image;
    int guard_rows;
} pb_frame;

/* The shape with the pitch that it has on the device, and no memory. */
pb_image pb_pitched(pb_image shape);

const char *pb_frame_reserve(pb_frame *frame, pb_image shape, bool guarded);

/* Transfers go through `staging`, a piece at a time. */
const char *pb_frame_upload(const pb_frame *frame, pb_image from, int guard, pb_buffer *staging);
const char *pb_frame_upload_poison(const pb_frame *frame, pb_image expected, pb_buffer *staging);
const char *pb_frame_download(const pb_frame *frame, pb_image to, pb_buffer *staging);
/* Judges the pixels, and looks for writes to the padding and the guards. */
const char *pb_frame_compare(const pb_frame *frame, const pb_rules *rules, pb_image expected,
                             pb_buffer *staging, pb_difference *difference);

/* These take in the padding and the guards. Two frames must be of one shape. */
pb_copy pb_frame_to_frame(const pb_frame *to, const pb_frame *from);
const char *pb_frame_copy(const pb_frame *to, const pb_frame *from);
const char *pb_frame_checksum(const pb_frame *frame, uint64_t *sum);
const char *pb_frame_decoy(const pb_frame *frame);

#endif
