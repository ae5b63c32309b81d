#include "bench/data/files/files.h"
#include "tests/support/images.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define assert_file_is(path, literal)                                                              \
    do {                                                                                           \
        assert_int_equal(read_file(path).size, sizeof(literal) - 1);                               \
        assert_memory_equal(read_file(path).bytes, literal, sizeof(literal) - 1);                  \
    } while (0)

static void write_image(const char *path, pb_image image) {
    pb_error error;
    if (!pb_image_writable(path, image, &error) || !pb_image_write(path, image, &error)) {
        fail_msg("%s", error.text);
    }
}

static pb_image with_data(pb_image shape, const void *data) {
    shape.data = (void *)data;
    return shape;
}

static void check_round_trip(const char *path, int width, int height, int channels) {
    pb_image padded = random_image(width + 3, height, channels);
    padded.width = width;
    write_image(path, padded);
    assert_reads_as(path, padded, 0);
    pb_image_free(&padded);
}

static void what_is_written_reads_back_without_its_padding(void **state) {
    (void)state;
    for (int trial = 0; trial < 5; trial++) {
        const int width = 1 + random_below(50);
        const int height = 1 + random_below(50);
        check_round_trip("My Image.PGM", width, height, 1);
        check_round_trip("a.b.ppm", width, height, 3);
#ifdef HAVE_PNG
        check_round_trip("grey.png", width, height, 1);
        check_round_trip("colour.Png", width, height, 3);
        check_round_trip("alpha.png", width, height, 4);
#endif
    }
}

static void a_side_above_a_million_reads_back(void **state) {
    (void)state;
    char path[16];
    snprintf(path, sizeof path, "wide%s", pb_image_extension());
    check_round_trip(path, 1000001, 1, 3);
}

static void grey_is_repeated_in_a_ppm(void **state) {
    (void)state;
    write_image("out.ppm", with_data(pb_shape(PB_U8, 3, 1, 1), "abc"));
    assert_file_is("out.ppm", "P6\n3 1\n255\naaabbbccc");
}

static void floats_are_rounded_to_nearest_and_clamped(void **state) {
    (void)state;
    const float values[] = {-1, 0.49F / 255, 0.51F / 255, 0.5F, 1, 7, NAN};
    write_image("out.pgm", with_data(pb_shape(PB_F32, COUNT(values), 1, 1), values));
    assert_file_is("out.pgm", "P5\n7 1\n255\n\0\0\x01\x80\xff\xff\0");
}

static void raw_is_the_samples_of_every_plane(void **state) {
    (void)state;
    static const char rows[] = "abcd..efgh..ijkl..mnop..";
    write_image("out.raw", (pb_image){(void *)rows, 6, 1, 2, 1, 2, PB_U32, PB_HWC, 2});
    assert_file_is("out.raw", "abcdefghijklmnop");
}

static void a_format_that_cannot_hold_the_result_is_refused(void **state) {
    (void)state;
    const struct {
        const char *path;
        pb_image shape;
        const char *cause;
    } cases[] = {
        {"out.jpg", pb_shape(PB_U8, 2, 2, 3), ".png, .pgm, .ppm or .raw"},
        {"png", pb_shape(PB_U8, 2, 2, 3), ".png, .pgm, .ppm or .raw"},
        {"out.pgm", pb_shape(PB_U8, 2, 2, 3), "cannot hold colour"},
        {"out.ppm", pb_shape(PB_U8, 2, 2, 4), "cannot hold 4 channels"},
        {"out.png", {NULL, 1024, 256, 1, 1, 1, PB_U32, PB_TABLE, 1}, "use .raw"},
        {"out.pgm", {NULL, 8, 2, 2, 1, 3, PB_F32, PB_HWC, 3}, "3 images"},
        {"/dev/null/out.ppm", pb_shape(PB_U8, 2, 2, 3), "Not a directory"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        pb_error error;
        assert_false(pb_image_writable(cases[i].path, cases[i].shape, &error));
        assert_contains(error.text, cases[i].path);
        assert_contains(error.text, cases[i].cause);
        assert_false(pb_image_write(cases[i].path, cases[i].shape, &error));
        assert_contains(error.text, cases[i].cause);
    }
    assert_int_equal(count_files("."), 0);
}

static void a_failed_write_keeps_the_old_image(void **state) {
    (void)state;
    pb_image image = random_image(200, 200, 3);
    const char *const extensions[] = {".raw", ".ppm", pb_image_extension()};
    limit_file_size(50000);
    for (int i = 0; i < COUNT(extensions); i++) {
        char path[16];
        snprintf(path, sizeof path, "%d%s", i, extensions[i]);
        write_text(path, "old");
        pb_error error;
        assert_false(pb_image_write(path, image, &error));
        assert_contains(error.text, "File too large");
        assert_file_is(path, "old");
        assert_int_equal(count_files("."), i + 1);
    }
    pb_image_free(&image);
}

static void the_content_decides_the_format(void **state) {
    (void)state;
    write_text("photo.jpg", "P5 2 1 255 ab");
    assert_reads_as("photo.jpg", with_data(pb_shape(PB_U8, 2, 1, 1), "ab"), 0);
}

static void a_pipe_is_read(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "P5 2 1 255 ab", 13), 13);
    close(ends[1]);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    assert_reads_as(path, with_data(pb_shape(PB_U8, 2, 1, 1), "ab"), 0);
    close(ends[0]);
}

static void what_is_no_image_is_refused(void **state) {
    (void)state;
    assert_unreadable("missing.png", "No such file");
    assert_int_equal(mkdir("folder", 0700), 0);
    assert_unreadable("folder", "Is a directory");
    write_text("empty.png", "");
    assert_unreadable("empty.png", "the file is empty");
    write_text("page.png", "<!DOCTYPE html>");
    assert_unreadable("page.png", "HTML or XML files are not read");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(what_is_written_reads_back_without_its_padding),
        SCRATCH_TEST(a_side_above_a_million_reads_back),
        SCRATCH_TEST(grey_is_repeated_in_a_ppm),
        SCRATCH_TEST(floats_are_rounded_to_nearest_and_clamped),
        SCRATCH_TEST(raw_is_the_samples_of_every_plane),
        SCRATCH_TEST(a_format_that_cannot_hold_the_result_is_refused),
        SCRATCH_TEST(a_failed_write_keeps_the_old_image),
        SCRATCH_TEST(the_content_decides_the_format),
        SCRATCH_TEST(a_pipe_is_read),
        SCRATCH_TEST(what_is_no_image_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
