#include "bench/data/files/codec.h"

#include <arpa/inet.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

bool pb_codec_check_size(uint64_t width, uint64_t height, pb_error *error) {
    if (width == 0 || height == 0) {
        return pb_fail(error, "the header says %" PRIu64 "x%" PRIu64 ", which has no pixels", width,
                       height);
    }
    if (width > PB_MAX_SIDE || height > PB_MAX_SIDE || width * height > PB_MAX_PIXELS) {
        return pb_fail(error,
                       "the header says %" PRIu64 "x%" PRIu64
                       ", which is too large: the limit is %d pixels a side and %d in all",
                       width, height, PB_MAX_SIDE, PB_MAX_PIXELS);
    }
    return true;
}

bool pb_codec_check_room(pb_image shape, uint64_t least, uint64_t size, pb_error *error) {
    if (size < least) {
        return pb_fail(error,
                       "the file is truncated: %dx%d pixels need at least %" PRIu64
                       " bytes, and it has %" PRIu64,
                       shape.width, shape.height, least, size);
    }
    return true;
}

bool pb_codec_alloc(pb_image *image, pb_error *error) {
    return pb_image_alloc(image) ||
           pb_fail(error, "not enough memory for %dx%d pixels (%zu MB)", image->width,
                   image->height, pb_image_bytes(*image) / 1000000);
}

bool pb_codec_short_read(FILE *stream, pb_error *error) {
    return pb_fail(error, "%s", ferror(stream) ? strerror(errno) : "the file is truncated");
}

bool pb_codec_put(FILE *stream, const void *bytes, size_t count, pb_error *error) {
    return fwrite(bytes, 1, count, stream) == count || pb_fail(error, "%s", strerror(errno));
}

void pb_codec_pack_row(pb_image image, int y, int channels, uint8_t *bytes) {
    pb_image row = pb_shape(pb_codec_type(image), image.width, 1, image.channels);
    row.data = bytes;
    image.data = pb_row_u8(image, y);
    image.pitch *= (size_t)image.height; /* from this row of one plane to that of the next */
    image.height = 1;
    pb_convert(image, row);
    /* Backwards, so that no grey value is overwritten before it is read. */
    for (ptrdiff_t i = ((ptrdiff_t)image.width * channels) - 1; i >= 0; i--) {
        const ptrdiff_t from = channels == image.channels ? i : i / channels;
        if (row.type == PB_U16) {
            pb_row_u16(row, 0)[i] = htons(pb_row_u16(row, 0)[from]);
        } else {
            bytes[i] = bytes[from];
        }
    }
}
