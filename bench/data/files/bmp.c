/* BMP through stb_image. */
#include "bench/data/files/codec.h"

#ifdef HAVE_STB

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_BMP
#define STBI_ASSERT(condition) ((void)0) /* A bad file must not end the program. */
#include <stb/stb_image.h>
#include <stdlib.h>
#include <string.h>

/* stb_image takes what a file lacks for zeros, so a read that finds nothing is noted. */
typedef struct {
    FILE *stream;
    bool truncated;
} reader;

static int read_bytes(void *user, char *bytes, int count) {
    reader *in = user;
    const size_t got = fread(bytes, 1, (size_t)count, in->stream);
    in->truncated |= got == 0;
    return (int)got;
}

static void skip_bytes(void *user, int count) {
    fseek(((reader *)user)->stream, count, SEEK_CUR);
}

static int at_end(void *user) {
    return ((reader *)user)->truncated;
}

static bool refuse(const reader *in, pb_error *error) {
    return in->truncated ? pb_codec_short_read(in->stream, error)
                         : pb_fail(error, "the BMP is compressed, damaged or too large: %s",
                                   stbi_failure_reason());
}

bool pb_bmp_decode(pb_source *source, pb_image *image, pb_error *error) {
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, at_end};
    reader in = {source->stream, false};
    int width = 0;
    int height = 0; /* negative where the top row comes first */
    int channels = 0;
    if (!stbi_info_from_callbacks(&callbacks, &in, &width, &height, &channels) || in.truncated) {
        return refuse(&in, error);
    }
    if (!pb_codec_check_size((uint32_t)width, (uint64_t)llabs(height), error)) {
        return false;
    }
    *image = pb_shape(PB_U8, width, abs(height), channels);
    const uint64_t least = (uint64_t)image->width * (uint64_t)image->height / 8;
    if (!pb_codec_check_room(*image, least, source->size, error) || !pb_codec_alloc(image, error)) {
        return false;
    }
    fseek(in.stream, 0, SEEK_SET);
    uint8_t *pixels =
        stbi_load_from_callbacks(&callbacks, &in, &width, &height, &channels, image->channels);
    const bool read = pixels && !in.truncated;
    if (read) {
        memcpy(image->data, pixels, pb_image_bytes(*image));
        pb_codec_narrow_grey(image);
    }
    stbi_image_free(pixels);
    return read || refuse(&in, error);
}

#endif
