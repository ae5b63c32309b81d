/* tests/recorded/images holds one picture as Pillow, OpenCV and tifffile saved it, and in rarer
 * kinds of BMP. Those names start with the number of channels. */
#define _DEFAULT_SOURCE /* realpath */
#include "bench/data/files/files.h"
#include "tests/support/images.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ImageMagick 6's ReadImage loses its own copy of the settings on some damaged files. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:AcquireImageInfo";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static const char *const names[] = {
#ifdef HAVE_PNG
    "3-turned.png",
    "3-deep.png",
#endif
#ifdef HAVE_VIPS
    "1.tif",
    "3.tif",
    "4.tif",
    "4-opencv.tif",
    "3-turned.tif",
    "3-deep.tif",
    "1-tiled-deep.tif",
    "3-tiled.tif",
    "3-planes.tif",
    "3-cmyk.tif",
    "1.webp",
    "3.webp",
    "4.webp",
    "3-turned.webp",
    "1.bmp",
    "3.bmp",
    "4.bmp",
    "1-runs.bmp",
    "3-with-palette.bmp",
    "4-header56.bmp",
    "3-os2.bmp",
#endif
    NULL};

static char folder[PATH_MAX];

static const char *recorded(const char *name) {
    static char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void assert_is_the_picture(const char *path, int channels) {
    pb_image want = random_image(5, 3, channels);
    for (int i = 0; i < 5 * 3 * channels; i++) {
        const int pixel = i / channels;
        ((uint8_t *)want.data)[i] =
            (uint8_t)(37 * (pixel % 5) + 71 * (pixel / 5) + 53 * (i % channels) + 9);
    }
    assert_reads_as(path, want, 0);
    pb_image_free(&want);
}

static void every_format_gives_the_same_pixels_from_a_file_or_a_pipe(void **state) {
    (void)state;
    for (const char *const *name = names; *name; name++) {
        const file_contents file = read_file(recorded(*name));
        assert_is_the_picture(recorded(*name), **name - '0');
        int ends[2];
        char path[32];
        assert_int_equal(pipe(ends), 0);
        assert_int_equal(write(ends[1], file.bytes, file.size), file.size);
        close(ends[1]);
        snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
        assert_is_the_picture(path, **name - '0');
        close(ends[0]);
    }
}

static void depth_is_kept(void **state) {
    (void)state;
    for (const char *const *name = names; *name; name++) {
        pb_image image;
        pb_error error;
        assert_true(pb_image_read(recorded(*name), &image, &error));
        assert_int_equal(image.type, strstr(*name, "deep") ? PB_U16 : PB_U8);
        pb_image_free(&image);
    }
}

static void half_a_file_is_refused_and_damage_is_survived(void **state) {
    (void)state;
    for (const char *const *name = names; *name; name++) {
        const file_contents file = read_file(recorded(*name));
        write_file("cut", file.bytes, file.size / 2);
        assert_unreadable("cut", "truncated");
        if (**name == '1') {
            assert_damage_is_survived(recorded(*name));
        }
    }
}

static void what_is_not_read_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"GIF89a", "GIF files are not read"},
                                           {"\1\1\1\1ftypheic", "HEIF files"},
                                           {"\1\1\1\1ftypavif", "AVIF files"},
                                           {"words", "not known; convert it to one of"},
                                           {"words", "PGM, PPM"}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("photo.png", cases[i][0]);
        assert_unreadable("photo.png", cases[i][1]);
    }
#ifndef HAVE_VIPS
    assert_unreadable(recorded("3.webp"), "WebP needs libvips");
#endif
}

static void need_libvips(void) {
#ifndef HAVE_VIPS
    skip();
#endif
}

static void alpha_is_kept_apart_from_the_colours(void **state) {
    (void)state;
    need_libvips();
    static const struct {
        const char *name;
        uint8_t pixels[8];
    } cases[] = {{"grey-alpha-tiled.tif", {30, 30, 30, 70, 220, 220, 220, 255}},
                 {"grey-alpha-deep.tif", {30, 30, 30, 70, 220, 220, 220, 255}},
                 {"premultiplied.tif", {250, 100, 5, 51, 7, 8, 9, 255}}};
    for (int i = 0; i < COUNT(cases); i++) {
        pb_image want = random_image(2, 1, 4);
        memcpy(want.data, cases[i].pixels, sizeof cases[i].pixels);
        assert_reads_as(recorded(cases[i].name), want, 0);
        pb_image_free(&want);
    }
}

static void a_refusal_names_its_cause(void **state) {
    (void)state;
    need_libvips();
    static const char *const cases[][2] = {
        {"signed.tif", "has signed"},
        {"grey-alpha-planes.tif", "separate planes"},
        {"ycbcr.tif", "holds YCbCr"},
        {"huge.tif", "70000x70000, which is too large"},
        {"missing-tiles.tif", "truncated: 8000000x3 pixels need"},
        {"animated.webp", "animation"}};
    for (int i = 0; i < COUNT(cases); i++) {
        assert_unreadable(recorded(cases[i][0]), cases[i][1]);
    }
    static const struct {
        int32_t sides[2];
        const char *cause;
    } headers[] = {{{70000, -70000}, "70000x70000, which is too large"},
                   {{9000, 9000}, "truncated: 9000x9000 pixels need"}};
    const file_contents file = read_file(recorded("1-runs.bmp"));
    for (int i = 0; i < COUNT(headers); i++) {
        memcpy(file.bytes + 18, headers[i].sides, sizeof headers[i].sides);
        write_file("header", file.bytes, file.size);
        assert_unreadable("header", headers[i].cause);
    }
}

static void a_name_chooses_no_decoder_and_no_option(void **state) {
    (void)state;
    need_libvips();
    for (const char *const *name = names; *name; name++) {
        const file_contents file = read_file(recorded(*name));
        write_file("svg:a.pdf[page=1]", file.bytes, file.size);
        assert_is_the_picture("svg:a.pdf[page=1]", **name - '0');
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_format_gives_the_same_pixels_from_a_file_or_a_pipe),
        SCRATCH_TEST(depth_is_kept),
        SCRATCH_TEST(half_a_file_is_refused_and_damage_is_survived),
        SCRATCH_TEST(what_is_not_read_is_named),
        SCRATCH_TEST(alpha_is_kept_apart_from_the_colours),
        SCRATCH_TEST(a_refusal_names_its_cause),
        SCRATCH_TEST(a_name_chooses_no_decoder_and_no_option),
    };
    return !realpath("tests/recorded/images", folder) || cmocka_run_group_tests(tests, NULL, NULL);
}
