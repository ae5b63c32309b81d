/* Users' files: images, masks, and outputs that replace a file only once they are whole. */
#ifndef PB_FILES_H
#define PB_FILES_H

#include "bench/error.h"
#include "ref/image.h"
#include "ref/op.h"

#include <limits.h>

/* draft.c */

typedef struct {
    const char *path; /* as the user wrote it; borrowed */
    int descriptor;
    int earlier; /* holds the lock on the file that was there; else -1 */
    bool regular, created;
    char target[PATH_MAX];       /* the file, past any symbolic links */
    char partial[PATH_MAX + 32]; /* where the bytes go meanwhile; empty: straight to the file */
} pb_draft;

/* Makes any missing folders, and locks the file. Where it has contents, the descriptor is that of
 * PATH.partial (or PATH.partial-2 and so on). "-" is standard output. One of the last two functions
 * below follows a success. */
bool pb_draft_open(const char *path, pb_draft *draft, pb_error *error);
/* Sets the message for errno's cause, and is false. */
bool pb_draft_failed(const pb_draft *draft, pb_error *error);

/* Keeps what was written: in the file's place, or without `replace` beside an earlier file. */
bool pb_draft_close(pb_draft *draft, bool replace, pb_error *error);
/* Leaves the file as it was found. */
void pb_draft_withdraw(pb_draft *draft);

/* image_file.c */

/* Reads a format of formats.c into a new 8-bit image of 1, 3 or 4 channels. Grey with alpha becomes
 * RGBA. Its type is u8, or u16 or f32 where the file has more bits. */
bool pb_image_read(const char *path, pb_image *image, pb_error *error);

/* Whether the format that `path` names can hold an image of this shape and the file can be written.
 * Leaves no file behind and does not touch an existing file. */
bool pb_image_writable(const char *path, pb_image shape, pb_error *error);

/* Writes by extension: .png, .pgm, .ppm, or .raw for the bare samples of any image. In the image
 * formats, other types become bytes, rounded to nearest. An existing file is replaced only by a
 * complete one. */
bool pb_image_write(const char *path, pb_image image, pb_error *error);

/* ".png" where this build can write it, else ".ppm". */
const char *pb_image_extension(void);

/* mask_file.c */

typedef struct {
    int radius;
    /* The first (2 * radius + 1)^2, row by row. */
    float weights[(2 * PB_MAX_MASK_RADIUS + 1) * (2 * PB_MAX_MASK_RADIUS + 1)];
} pb_mask;

/* Every message names the file, the line and the cause. */
bool pb_mask_read(const char *path, pb_mask *mask, pb_error *error);

/* The same for the text of a file, which is cut up in doing so. Messages name the line. */
bool pb_mask_parse(char *text, pb_mask *mask, pb_error *error);

#endif
