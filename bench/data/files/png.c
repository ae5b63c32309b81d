/* PNG through libpng. Samples are taken as stored: gamma and colour profiles are not applied. */
#include "bench/data/files/codec.h"

#ifdef HAVE_PNG

#include <png.h>
#include <setjmp.h>
#include <stdlib.h>
#include <zlib.h>

enum { DEFLATE_BEST_RATIO = 1032 };

static void stop_reading(png_structp png, png_const_charp message) {
    pb_fail(png_get_error_ptr(png), "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

static void stop_writing(png_structp png, png_const_charp message) {
    pb_fail(png_get_error_ptr(png), "libpng: %s", message);
    png_longjmp(png, 1);
}

/* Warnings are about metadata, which is not used. */
static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t count) {
    FILE *stream = png_get_io_ptr(png);
    if (fread(bytes, 1, count, stream) != count) {
        pb_codec_short_read(stream, png_get_error_ptr(png));
        png_longjmp(png, 1);
    }
}

static void write_bytes(png_structp png, png_bytep bytes, size_t count) {
    if (!pb_codec_put(png_get_io_ptr(png), bytes, count, png_get_error_ptr(png))) {
        png_longjmp(png, 1);
    }
}

static int channels_of(png_structp png, png_infop info) {
    const int type = png_get_color_type(png, info);
    if ((type & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, info, PNG_INFO_tRNS)) {
        return 4;
    }
    return (type & PNG_COLOR_MASK_COLOR) ? 3 : 1;
}

static bool read_header(png_structp png, png_infop info, pb_encoded *source, pb_image *image,
                        pb_error *error) {
    /* libpng's own limit is lower than ours, and its message does not state it. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Skips every ancillary chunk but tRNS and eXIf, so compressed text costs no memory. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, info);
    const pb_type type = png_get_bit_depth(png, info) > 8 ? PB_U16 : PB_U8;
    const uint64_t width = png_get_image_width(png, info);
    const uint64_t height = png_get_image_height(png, info);
    if (!pb_codec_check_size(width, height, error)) {
        return false;
    }
    *image = pb_shape(type, (int)width, (int)height, channels_of(png, info));
    const uint64_t least = height * png_get_rowbytes(png, info) / DEFLATE_BEST_RATIO;
    return pb_codec_check_room(*image, least, source->size, error);
}

static void read_pixels(png_structp png, png_infop info, pb_image image) {
    png_set_expand(png);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        png_set_swap(png);
    }
    if (image.channels == 4) {
        png_set_gray_to_rgb(png);
    }
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != pb_row_bytes(image)) {
        png_error(png, "its rows do not match its header");
    }
    for (int pass = 0; pass < passes; pass++) {
        for (int y = 0; y < image.height; y++) {
            png_read_row(png, pb_row_u8(image, y), NULL);
        }
    }
    png_read_end(png, info);
}

static int orientation_of(png_structp png, png_infop info) {
    png_uint_32 length = 0;
    png_bytep exif = NULL;
    png_get_eXIf_1(png, info, &length, &exif);
    return pb_exif_orientation(exif, length);
}

static bool read_image(png_structp png, png_infop info, pb_encoded *source, pb_image *image,
                       pb_error *error) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    if (!read_header(png, info, source, image, error) || !pb_codec_alloc(image, error)) {
        return false;
    }
    read_pixels(png, info, *image);
    return pb_exif_turn(image, orientation_of(png, info), error);
}

bool pb_png_decode(pb_encoded *source, pb_image *image, pb_error *error) {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, stop_reading, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, source->stream, read_bytes);
    const bool read = info ? read_image(png, info, source, image, error)
                           : pb_fail(error, "libpng could not start");
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}

static int colour_type(int channels) {
    if (channels == 1) {
        return PNG_COLOR_TYPE_GRAY;
    }
    return channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGB_ALPHA;
}

static void write_pixels(png_structp png, png_infop info, pb_image image, int channels,
                         uint8_t *row) {
    png_set_user_limits(png, PB_MAX_SIDE, PB_MAX_SIDE);
    png_set_IHDR(png, info, (png_uint_32)image.width, (png_uint_32)image.height,
                 8 * (int)pb_sample_bytes(pb_codec_type(image)), colour_type(channels),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* One filter and no search for matches: the defaults spend many seconds on an 8k frame. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (int y = 0; y < image.height; y++) {
        pb_codec_pack_row(image, y, channels, row);
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
}

static bool write_image(png_structp png, png_infop info, pb_image image, int channels,
                        uint8_t *row) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    write_pixels(png, info, image, channels, row);
    return true;
}

bool pb_png_encode(FILE *stream, pb_image image, int channels, pb_error *error) {
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, error, stop_writing, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, stream, write_bytes, NULL);
    uint8_t *row = malloc(2 * (size_t)image.width * (size_t)channels); /* of 16 bits at most */
    const bool written = info && row ? write_image(png, info, image, channels, row)
                                     : pb_fail(error, "libpng could not start");
    free(row);
    png_destroy_write_struct(&png, &info);
    return written;
}

bool pb_png_available(pb_error *error) {
    (void)error;
    return true;
}

#else

bool pb_png_available(pb_error *error) {
    return pb_fail(error, "this build has no libpng: run `make setup` (or install libpng-dev) and "
                          "build again, or use a .pgm or .ppm file");
}

bool pb_png_encode(FILE *stream, pb_image image, int channels, pb_error *error) {
    (void)stream;
    (void)image;
    (void)channels;
    return pb_png_available(error);
}

#endif
