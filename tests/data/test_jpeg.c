#include "tests/support/images.h"

#ifdef HAVE_JPEG

#include "bench/data/files/codec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

enum { WIDTH = 27, HEIGHT = 18, LOSS = 6, EXIF_BYTES = 40 };

typedef struct {
    J_COLOR_SPACE given, stored;
    bool progressive, subsampled, restarts;
    const uint8_t *exif;
} form;

/* Gentle slopes, which survive the coding, and differ in each direction and channel. */
static pb_image slopes(int channels) {
    pb_image image = random_image(WIDTH, HEIGHT, channels);
    for (int y = 0; y < HEIGHT; y++) {
        for (int i = 0; i < WIDTH * channels; i++) {
            const int x = i / channels;
            pb_row_u8(image, y)[i] = (uint8_t)(10 + 2 * x + 5 * y + 30 * (i % channels));
        }
    }
    return image;
}

static void write_jpeg(pb_image image, form kind) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    FILE *file = open_file("in.jpg", "wb");
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = (JDIMENSION)image.width;
    jpeg.image_height = (JDIMENSION)image.height;
    jpeg.input_components = image.channels;
    jpeg.in_color_space = kind.given;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, kind.stored);
    jpeg_set_quality(&jpeg, 98, TRUE);
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = kind.subsampled ? 2 : 1;
    jpeg.restart_interval = kind.restarts;
    if (kind.progressive) {
        jpeg_simple_progression(&jpeg);
    }
    jpeg_start_compress(&jpeg, TRUE);
    if (kind.exif) {
        jpeg_write_marker(&jpeg, JPEG_APP0 + 1, kind.exif, EXIF_BYTES);
    }
    for (int y = 0; y < image.height; y++) {
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){pb_row_u8(image, y)}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(file);
}

static void check_form(form kind) {
    pb_image image = slopes(kind.given == JCS_GRAYSCALE ? 1 : 3);
    write_jpeg(image, kind);
    assert_reads_as("in.jpg", image, LOSS);
    pb_image_free(&image);
}

static void baseline_and_progressive_in_grey_and_colour(void **state) {
    (void)state;
    for (int v = 0; v < 8; v++) {
        check_form((form){JCS_GRAYSCALE, JCS_GRAYSCALE, v & 1, v & 2, v & 4, NULL});
        check_form((form){JCS_RGB, JCS_YCbCr, v & 1, v & 2, v & 4, NULL});
        check_form((form){JCS_RGB, JCS_RGB, v & 1, false, v & 4, NULL});
    }
}

static void inks_become_rgb(void **state) {
    (void)state;
    pb_image inks = slopes(4);
    pb_image want = slopes(3);
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++) {
        const uint8_t *pixel = pb_row_u8(inks, 0) + 4 * (i / 3);
        pb_row_u8(want, 0)[i] = (uint8_t)(pixel[i % 3] * pixel[3] / 255);
    }
    write_jpeg(inks, (form){.given = JCS_CMYK, .stored = JCS_CMYK});
    assert_reads_as("in.jpg", want, LOSS);
    write_jpeg(inks, (form){.given = JCS_CMYK, .stored = JCS_YCCK});
    assert_reads_as("in.jpg", want, LOSS);
    pb_image_free(&inks);
    pb_image_free(&want);
}

/* A directory of two entries: another tag, then the orientation. */
static void make_exif(uint8_t exif[EXIF_BYTES], int orientation, bool big_endian) {
    static const uint8_t big[EXIF_BYTES + 1] = "Exif\0\0MM\0*\0\0\0\x08\0\x02"
                                               "\x01\x00\0\x03\0\0\0\x01\0\x03\0\0"
                                               "\x01\x12\0\x03\0\0\0\x01\0\0\0\0";
    static const uint8_t little[EXIF_BYTES + 1] = "Exif\0\0II*\0\x08\0\0\0\x02\0"
                                                  "\x00\x01\x03\0\x01\0\0\0\x03\0\0\0"
                                                  "\x12\x01\x03\0\x01\0\0\0\0\0\0\0";
    memcpy(exif, big_endian ? big : little, EXIF_BYTES);
    exif[EXIF_BYTES - 4 + big_endian] = (uint8_t)orientation;
}

static int corner_of(pb_image image, int corner) {
    return pb_row_u8(image, corner / 2 * (image.height - 1))[corner % 2 * 3 * (image.width - 1)];
}

static void photographs_are_turned_upright(void **state) {
    (void)state;
    /* Where a viewer puts the stored corners a (top left), b (top right), c and d. */
    static const char *const shown[] = {"abcd", "abcd", "badc", "dcba", "cdab",
                                        "acbd", "cadb", "dbca", "bdac", "abcd"};
    pb_image image = slopes(3);
    for (int i = 0; i < 2 * COUNT(shown); i++) {
        const int orientation = i / 2;
        uint8_t exif[EXIF_BYTES];
        make_exif(exif, orientation, i % 2);
        write_jpeg(image, (form){.given = JCS_RGB, .stored = JCS_YCbCr, .exif = exif});
        pb_image got = read_image("in.jpg");
        assert_int_equal(got.width, orientation >= 5 && orientation <= 8 ? HEIGHT : WIDTH);
        for (int corner = 0; corner < 4; corner++) {
            const int from = shown[orientation][corner] - 'a';
            assert_near(corner_of(got, corner), corner_of(image, from), LOSS);
        }
        pb_image_free(&got);
    }
    pb_image_free(&image);
}

static void damaged_exif_is_never_read_beyond_its_end(void **state) {
    (void)state;
    for (int trial = 0; trial < 2000; trial++) {
        uint8_t exif[EXIF_BYTES];
        make_exif(exif, 6, trial % 2);
        random_bytes(exif + random_below(EXIF_BYTES), 1);
        const size_t length = 1 + (size_t)random_below(EXIF_BYTES);
        uint8_t *exact = malloc(length);
        assert_non_null(exact);
        assert_in_range(pb_exif_orientation(memcpy(exact, exif, length), length), 1, 8);
        free(exact);
    }
}

static void truncation_and_damage(void **state) {
    (void)state;
    for (int progressive = 0; progressive < 2; progressive++) {
        check_form((form){JCS_RGB, JCS_YCbCr, progressive, true, false, NULL});
        assert_truncation_is_refused("in.jpg", 1);
        assert_damage_is_survived("in.jpg");
    }
}

static void lost_pixels_are_refused_though_the_end_marker_is_there(void **state) {
    (void)state;
    check_form((form){.given = JCS_RGB, .stored = JCS_YCbCr});
    const file_contents file = read_file("in.jpg");
    memmove(file.bytes + file.size - 42, file.bytes + file.size - 2, 2);
    write_file("in.jpg", file.bytes, file.size - 40);
    assert_unreadable("in.jpg", "truncated");
}

static void bytes_after_the_end_are_ignored(void **state) {
    (void)state;
    pb_image image = slopes(3);
    write_jpeg(image, (form){.given = JCS_RGB, .stored = JCS_YCbCr});
    const file_contents file = read_file("in.jpg");
    write_file("in.jpg", file.bytes, file.size + 1);
    assert_reads_as("in.jpg", image, LOSS);
    pb_image_free(&image);
}

static void claim_side(int side) {
    const file_contents file = read_file("in.jpg");
    char *frame = file.bytes;
    while (memcmp(frame, "\xff\xc0", 2) != 0) {
        frame++;
    }
    frame[5] = frame[7] = (char)(side >> 8);
    frame[6] = frame[8] = (char)side;
    write_file("in.jpg", file.bytes, file.size);
}

static void huge_headers_are_refused(void **state) {
    (void)state;
    check_form((form){.given = JCS_RGB, .stored = JCS_YCbCr});
    claim_side(65000);
    assert_unreadable("in.jpg", "65000x65000, which is too large");
    claim_side(40000);
    assert_unreadable("in.jpg", "40000x40000 pixels need at least");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(baseline_and_progressive_in_grey_and_colour),
        SCRATCH_TEST(inks_become_rgb),
        SCRATCH_TEST(photographs_are_turned_upright),
        SCRATCH_TEST(damaged_exif_is_never_read_beyond_its_end),
        SCRATCH_TEST(truncation_and_damage),
        SCRATCH_TEST(lost_pixels_are_refused_though_the_end_marker_is_there),
        SCRATCH_TEST(bytes_after_the_end_are_ignored),
        SCRATCH_TEST(huge_headers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

static void the_message_says_how_to_get_libjpeg(void **state) {
    (void)state;
    write_text("in.jpg", "\xff\xd8\xff");
    assert_unreadable("in.jpg", "make setup");
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(the_message_says_how_to_get_libjpeg)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
