/* Cameras store pixels as the sensor lay, and note in Exif data which way is up. */
#ifndef PB_EXIF_H
#define PB_EXIF_H

#include "bench/error.h"
#include "ref/image.h"

enum { PB_EXIF_UPRIGHT = 1 };

/* Exif data is laid out as a TIFF file is. This gives a tag of one number from the first directory
 * of either. */
uint64_t pb_tiff_tag(const uint8_t *bytes, size_t length, unsigned tag, uint64_t absent);

/* The orientation, 1 to 8, in Exif data with or without JPEG's prefix. Upright where it states no
 * valid one. */
int pb_exif_orientation(const uint8_t *exif, size_t length);

/* Replaces an 8-bit image with the one that a viewer shows. */
bool pb_exif_turn(pb_image *image, int orientation, pb_error *error);

#endif
