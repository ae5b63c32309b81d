/* The image formats behind image_file.h. Their messages give the cause; the caller adds the
 * file's name. */
#ifndef PB_CODEC_H
#define PB_CODEC_H

#include "bench/error.h"
#include "ref/image.h"

#include <stdio.h>

/* The size of a pipe. */
#define PB_SIZE_UNKNOWN UINT64_MAX

typedef struct {
    FILE *stream; /* at its start */
    uint64_t size;
    const char *copy; /* the name of a temporary file, where the stream is one */
} pb_encoded;

/* Decoders read into an image without memory. They refuse a header that promises more than the
 * source can hold before they allocate. The caller frees the image, also after a failure. TIFF and
 * WebP need a regular file and BMP a copy, and all but PNM exist only in a build with their
 * library. */
bool pb_pnm_decode(pb_encoded *source, pb_image *image, pb_error *error);
bool pb_png_decode(pb_encoded *source, pb_image *image, pb_error *error);
bool pb_jpeg_decode(pb_encoded *source, pb_image *image, pb_error *error);
bool pb_tiff_decode(pb_encoded *source, pb_image *image, pb_error *error);
bool pb_webp_decode(pb_encoded *source, pb_image *image, pb_error *error);
bool pb_bmp_decode(pb_encoded *source, pb_image *image, pb_error *error);

/* Chooses among them by the stream's first bytes. */
bool pb_decode(FILE *stream, pb_image *image, pb_error *error);

/* Encoders take one image of any type, and write `channels` a pixel: the image's own, or 3
 * for a grey one. */
bool pb_png_encode(FILE *stream, pb_image image, int channels, pb_error *error);
bool pb_pnm_encode(FILE *stream, pb_image image, int channels, pb_error *error);

/* Whether this build has libpng; where not, the message says how to get it. */
bool pb_png_available(pb_error *error);

/* Refuses a header's size where it is empty or beyond the limits of ref/image.h. */
bool pb_codec_check_size(uint64_t width, uint64_t height, pb_error *error);

/* Refuses a file of `size` bytes where its pixels need at least `least`. */
bool pb_codec_check_room(pb_image shape, uint64_t least, uint64_t size, pb_error *error);

bool pb_codec_alloc(pb_image *image, pb_error *error);

/* Explains why a read came up short, and returns false. */
bool pb_codec_short_read(FILE *stream, pb_error *error);

bool pb_codec_put(FILE *stream, const void *bytes, size_t count, pb_error *error);

/* The encoders keep 16-bit integers as they are, and make bytes of all else. */
static inline pb_type pb_codec_type(pb_image image) {
    return image.type == PB_U16 ? PB_U16 : PB_U8;
}

/* Row y as they write it: `channels` samples a pixel, with the high byte first. */
void pb_codec_pack_row(pb_image image, int y, int channels, uint8_t *bytes);

/* exif.c */

enum { PB_EXIF_UPRIGHT = 1 };

/* Exif data is laid out as a TIFF file is. This gives a tag of one number from the first directory
 * of either. */
uint64_t pb_tiff_tag(const uint8_t *bytes, size_t length, unsigned tag, uint64_t absent);

/* The orientation, 1 to 8, in Exif data with or without JPEG's prefix. Upright where it states no
 * valid one. */
int pb_exif_orientation(const uint8_t *exif, size_t length);

/* Replaces an image with the one that a viewer shows. */
bool pb_exif_turn(pb_image *image, int orientation, pb_error *error);

#endif
