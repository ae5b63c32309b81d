/* Images in files. Every message names the file and the cause. */
#ifndef PB_IMAGE_FILE_H
#define PB_IMAGE_FILE_H

#include "bench/error.h"
#include "ref/image.h"

/* Reads a format of formats.c into a new 8-bit image of 1, 3 or 4 channels. Grey with alpha becomes
 * RGBA. `deep` tells whether the file's samples had more bits. */
bool pb_image_read(const char *path, pb_image *image, bool *deep, pb_error *error);

/* Whether the format that `path` names can hold an image of this shape and the file can be written.
 * Leaves no file behind and does not touch an existing file. */
bool pb_image_writable(const char *path, pb_image shape, pb_error *error);

/* Writes by extension: .png, .pgm, .ppm, or .raw for the bare samples of any image. In the image
 * formats, floats in [0, 1] become bytes rounded to nearest. An existing file is replaced only by a
 * complete one. */
bool pb_image_write(const char *path, pb_image image, pb_error *error);

/* ".png" where this build can write it, else ".ppm". */
const char *pb_image_extension(void);

#endif
