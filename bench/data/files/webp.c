/* WebP through libwebp. */
#include "bench/data/files/codec.h"

#ifdef HAVE_WEBP

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <webp/decode.h>

#include "bench/data/files/exif.h"

enum { FILE_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

static int orientation_of(const uint8_t *file, size_t size) {
    for (size_t at = FILE_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= size;) {
        uint32_t length = 0;
        memcpy(&length, file + at + 4, sizeof length);
        const bool exif = memcmp(file + at, "EXIF", 4) == 0;
        at += CHUNK_HEADER_BYTES;
        if (exif && length <= size - at) {
            return pb_exif_orientation(file + at, length);
        }
        at += (size_t)length + (length % 2);
    }
    return PB_EXIF_UPRIGHT;
}

static bool decode(const uint8_t *file, size_t size, pb_image *image, pb_error *error) {
    static const char damaged[] = "the WebP is truncated or damaged";
    WebPBitstreamFeatures header;
    if (WebPGetFeatures(file, size, &header) != VP8_STATUS_OK) {
        return pb_fail(error, "%s", damaged);
    }
    if (header.has_animation) {
        return pb_fail(error, "the WebP is an animation; save one frame of it");
    }
    *image = pb_shape(PB_U8, header.width, header.height, header.has_alpha ? 4 : 3);
    if (!pb_codec_check_size((uint64_t)header.width, (uint64_t)header.height, error) ||
        !pb_codec_alloc(image, error)) {
        return false;
    }
    if (!(header.has_alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto)(
            file, size, image->data, pb_image_bytes(*image), (int)image->pitch)) {
        return pb_fail(error, "%s", damaged);
    }
    pb_codec_narrow_grey(image);
    return pb_exif_turn(image, orientation_of(file, size), error);
}

bool pb_webp_decode(pb_source *source, pb_image *image, pb_error *error) {
    void *file = mmap(NULL, source->size, PROT_READ, MAP_PRIVATE, fileno(source->stream), 0);
    if (file == MAP_FAILED) {
        return pb_fail(error, "%s", strerror(errno));
    }
    const bool read = decode(file, source->size, image, error);
    munmap(file, source->size);
    return read;
}

#endif
