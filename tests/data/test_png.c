#include "tests/support/images.h"

#ifdef HAVE_PNG

#include <math.h>
#include <png.h>
#include <string.h>
#include <unistd.h>

enum { MAX_WIDTH = 40, MAX_HEIGHT = 20, HEADER_TYPE_AT = 12, HEADER_CRC_AT = 29 };

typedef struct {
    int type, depth;
    bool interlaced, transparent;
} form;

/* An image as a PNG stores it: unscaled samples, or indices into the palette. */
typedef struct {
    form form;
    int width, height;
    int samples[MAX_HEIGHT][MAX_WIDTH][4];
    png_color palette[256];
    png_byte alphas[256];
} stored;

static int samples_in_pixel(form kind) {
    return kind.type == PNG_COLOR_TYPE_PALETTE ? 1
                                               : (kind.type & PNG_COLOR_MASK_COLOR ? 3 : 1) +
                                                     (kind.type & PNG_COLOR_MASK_ALPHA ? 1 : 0);
}

static void invent(stored *image) {
    random_bytes(image->palette, sizeof image->palette);
    random_bytes(image->alphas, sizeof image->alphas);
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            for (int c = 0; c < samples_in_pixel(image->form); c++) {
                image->samples[y][x][c] = random_below(1 << image->form.depth);
            }
        }
    }
}

/* The transparent colour is that of the first pixel. */
static void write_header(png_structp png, png_infop info, const stored *image) {
    const form kind = image->form;
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, kind.depth,
                 kind.type, kind.interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, 0, 0);
    png_set_gAMA(png, info, 1.0);
    const int entries = kind.type == PNG_COLOR_TYPE_PALETTE ? 1 << kind.depth : 0;
    if (entries) {
        png_set_PLTE(png, info, image->palette, entries);
    }
    const int *key = image->samples[0][0];
    png_color_16 colour = {0, key[0], key[1], key[2], key[0]};
    if (kind.transparent) {
        png_set_tRNS(png, info, entries ? image->alphas : NULL, entries, entries ? NULL : &colour);
    }
    png_write_info(png, info);
}

static void write_png(const stored *image) {
    static png_byte bytes[MAX_HEIGHT][MAX_WIDTH * 8];
    png_bytep rows[MAX_HEIGHT];
    for (int y = 0; y < image->height; y++) {
        png_bytep next = rows[y] = bytes[y];
        for (int x = 0; x < image->width; x++) {
            for (int c = 0; c < samples_in_pixel(image->form); c++) {
                if (image->form.depth == 16) {
                    *next++ = (png_byte)(image->samples[y][x][c] >> 8);
                }
                *next++ = (png_byte)image->samples[y][x][c];
            }
        }
    }
    unlink("in.png");
    FILE *file = open_file("in.png", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    write_header(png, info, image);
    png_set_packing(png);
    png_write_image(png, rows);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static int scaled(int value, int depth) {
    return (int)lround(255.0 * value / ((1 << depth) - 1));
}

static int expected_sample(const stored *image, int x, int y, int channel) {
    const form kind = image->form;
    const int *pixel = image->samples[y][x];
    if (kind.type == PNG_COLOR_TYPE_PALETTE) {
        const png_color entry = image->palette[pixel[0]];
        return (int[]){entry.red, entry.green, entry.blue, image->alphas[pixel[0]]}[channel];
    }
    if (channel < 3) {
        return scaled(pixel[kind.type & PNG_COLOR_MASK_COLOR ? channel : 0], kind.depth);
    }
    if (kind.transparent) {
        return memcmp(pixel, image->samples[0][0], sizeof image->samples[0][0]) == 0 ? 0 : 255;
    }
    return scaled(pixel[samples_in_pixel(kind) - 1], kind.depth);
}

static void check_form(form kind, int width, int height) {
    static stored image;
    image = (stored){.form = kind, .width = width, .height = height};
    invent(&image);
    write_png(&image);
    const int colours = kind.type & PNG_COLOR_MASK_COLOR ? 3 : 1;
    const bool alpha = kind.transparent || (kind.type & PNG_COLOR_MASK_ALPHA);
    pb_image want = random_image(width, height, alpha ? 4 : colours);
    for (int y = 0; y < height; y++) {
        for (int i = 0; i < width * want.channels; i++) {
            pb_row_u8(want, y)[i] =
                (uint8_t)expected_sample(&image, i / want.channels, y, i % want.channels);
        }
    }
    assert_reads_as("in.png", want, 0);
    pb_image_free(&want);
}

static void every_colour_type_and_depth(void **state) {
    (void)state;
    static const struct {
        int type, least_depth, most_depth;
    } types[] = {{PNG_COLOR_TYPE_GRAY, 1, 16},
                 {PNG_COLOR_TYPE_PALETTE, 1, 8},
                 {PNG_COLOR_TYPE_RGB, 8, 16},
                 {PNG_COLOR_TYPE_GRAY_ALPHA, 8, 16},
                 {PNG_COLOR_TYPE_RGB_ALPHA, 8, 16}};
    for (int i = 0; i < COUNT(types); i++) {
        const int variations = types[i].type & PNG_COLOR_MASK_ALPHA ? 2 : 4;
        for (int depth = types[i].least_depth; depth <= types[i].most_depth; depth *= 2) {
            for (int v = 0; v < variations; v++) {
                const form kind = {types[i].type, depth, v & 1, v & 2};
                check_form(kind, 1, 1);
                check_form(kind, MAX_WIDTH, MAX_HEIGHT);
                check_form(kind, 1 + random_below(9), 1 + random_below(9));
            }
        }
    }
}

static void truncation_and_damage(void **state) {
    (void)state;
    for (int interlaced = 0; interlaced < 2; interlaced++) {
        check_form((form){PNG_COLOR_TYPE_RGB, 8, interlaced, false}, 9, 7);
        assert_truncation_is_refused("in.png", 1);
        assert_damage_is_survived("in.png");
    }
}

static void a_changed_pixel_is_noticed(void **state) {
    (void)state;
    check_form((form){PNG_COLOR_TYPE_RGB, 8, false, false}, 9, 7);
    const file_contents file = read_file("in.png");
    file.bytes[file.size / 2] ^= 1;
    write_file("in.png", file.bytes, file.size);
    assert_unreadable("in.png", "damaged");
}

static uint32_t chunk_crc(const png_byte *bytes, size_t count) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320U : 0);
        }
    }
    return ~crc;
}

static void claim_side(uint32_t side) {
    const file_contents file = read_file("in.png");
    png_bytep bytes = (png_bytep)file.bytes;
    png_save_uint_32(bytes + HEADER_TYPE_AT + 4, side);
    png_save_uint_32(bytes + HEADER_TYPE_AT + 8, side);
    png_save_uint_32(bytes + HEADER_CRC_AT,
                     chunk_crc(bytes + HEADER_TYPE_AT, HEADER_CRC_AT - HEADER_TYPE_AT));
    write_file("in.png", bytes, file.size);
}

static void huge_headers_are_refused(void **state) {
    (void)state;
    check_form((form){PNG_COLOR_TYPE_RGB, 8, false, false}, 9, 7);
    claim_side(2000000000);
    assert_unreadable("in.png", "2000000000x2000000000, which is too large");
    claim_side(40000);
    assert_unreadable("in.png", "40000x40000 pixels need at least");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_colour_type_and_depth),
        SCRATCH_TEST(truncation_and_damage),
        SCRATCH_TEST(a_changed_pixel_is_noticed),
        SCRATCH_TEST(huge_headers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

static void the_message_says_how_to_get_libpng(void **state) {
    (void)state;
    write_text("in.png", "\x89PNG\r\n");
    assert_unreadable("in.png", "make setup");
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(the_message_says_how_to_get_libpng)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
