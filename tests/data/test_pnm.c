#include "bench/data/files/files.h"
#include "tests/support/images.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WRITE(literal) write_file("in.pnm", literal, sizeof(literal) - 1)

static void assert_grey_row(const char *samples, int width) {
    pb_image want = pb_shape(PB_U8, width, 1, 1);
    want.data = (void *)samples;
    assert_reads_as("in.pnm", want, 0);
}

static void headers_as_programs_write_them(void **state) {
    (void)state;
    static const char *const files[] = {
        "P5\n3 1\n255\nabc",
        "P5 3 1 255 abc",
        "P5\n3\n1\n255\nabc",
        "P5\t3  1\n\n255\nabc",
        "P5\n# made by caf\xe9\n3 1\n# 7 7\n255\nabc",
        "P5#one\n3#two\n1#three\n255#four\nabc",
        "P5\r\n3 1\r\n255\r\nabc",
        "P5\n003 01\n0255\nabc",
        "P5\n3 1\n255\nabc\n",
        "P5\n3 1\n255\nabcP5\n1 1\n255\nz",
        "P2\n3 1\n255\n97 98 99",
        "P2\r\n# a comment\r\n3 1\r\n255\r\n97\r\n98\r\n99\r\n\r\n",
        "P2\r3 1\r255\r97 98 99\r",
        "\xef\xbb\xbfP2\n3 1\n255\n  97\t98 # so far\n 99 and more",
    };
    for (int i = 0; i < COUNT(files); i++) {
        write_text("in.pnm", files[i]);
        assert_grey_row("abc", 3);
    }
}

static void binary_samples_may_look_like_blanks_and_comments(void **state) {
    (void)state;
    WRITE("P5\n4 1\n255\n\n #\r");
    assert_grey_row("\n #\r", 4);
    WRITE("P5\n2 1\n255\n#\n\n");
    assert_grey_row("#\n", 2);
    WRITE("P5\r2 1\r255\r\nx");
    assert_grey_row("\nx", 2);
}

static void sixteen_bits_are_big_endian(void **state) {
    (void)state;
    WRITE("P5\n3 1\n65535\n\x00\xff\xff\x00\xff\xff");
    pb_image image = read_image("in.pnm");
    assert_memory_equal(image.data, ((uint16_t[]){0xff, 0xff00, 0xffff}), 6);
    for (int i = 0; i < 2; i++) {
        const char *name = i                                           ? "out.pgm"
                           : strcmp(pb_image_extension(), ".png") == 0 ? "out.png"
                                                                       : "out.pgm";
        assert_true(pb_image_write(name, image, &(pb_error){0}));
        assert_reads_as(name, image, 0);
    }
    pb_image_free(&image);
}

static void put_sample(FILE *file, int value, int maxval, bool plain) {
    static const char *const gaps[] = {" ", "\n", "\r\n", "\t", "  # 12\n"};
    if (plain) {
        fprintf(file, "%d%s", value, gaps[random_below(COUNT(gaps))]);
        return;
    }
    if (maxval > 255) {
        fputc(value >> 8, file);
    }
    fputc(value & 255, file);
}

static void check_random_file(int width, int height, int maxval) {
    const bool plain = random_below(2);
    pb_image want = random_image(width, height, random_below(2) ? 1 : 3);
    unlink("in.pnm");
    FILE *file = open_file("in.pnm", "wb");
    fprintf(file, "P%d\n%d %d\n%d\n", (plain ? 2 : 5) + want.channels / 3, width, height, maxval);
    for (size_t i = 0; i < pb_image_bytes(want); i++) {
        const int value = random_below(maxval + 1);
        put_sample(file, value, maxval, plain);
        pb_row_u8(want, 0)[i] = (uint8_t)lround(255.0 * value / maxval);
    }
    fclose(file);
    assert_reads_as("in.pnm", want, 0);
    pb_image_free(&want);
}

static void any_maxval_is_scaled_to_nearest(void **state) {
    (void)state;
    static const int maxvals[] = {1, 2, 15, 100, 254, 255, 256, 1023, 65535};
    for (int i = 0; i < 4 * COUNT(maxvals); i++) {
        check_random_file(150, 111, maxvals[i / 4]);
    }
    for (int i = 0; i < 200; i++) {
        check_random_file(1 + random_below(9), 1 + random_below(9), 1 + random_below(65535));
    }
}

static void bad_files_are_refused_with_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"P6\n2000000000 2000000000\n255\nabc", "too large"},
        {"P5\n16777217 1\n255\nabc", "16777216 pixels a side"},
        {"P5\n65536 32768\n255\nabc", "2147483647 in all"},
        {"P5\n4294967297 1\n255\na", "too large"},
        {"P5\n18446744073709551617 1\n255\na", "the width is too large"},
        {"P6\n40000 40000\n255\nabc", "truncated"},
        {"P3\n40000 40000\n255\n1 2 3", "truncated"},
        {"P5\n0 4\n255\n", "no pixels"},
        {"P5\n-3 1\n255\nabc", "the width is not a whole number"},
        {"P5\n3 1.5\n255\nabc", "the height is not a whole number"},
        {"P5\n3 1\n0\nabc", "the maxval is 0"},
        {"P5\n1 1\n65536\nabc", "the maxval is 65536"},
        {"P5\n3 1\n98\nabc", "a sample is 99, above the maxval of 98"},
        {"P2\n2 1\n255\n1 256", "a sample is 256"},
        {"P2\n2 1\n255\n1 x", "a sample is not a whole number"},
        {"P2\n3 1\n255\n100 200     ", "truncated"},
        {"P5\r\n3 1\r\n255\r\na\r\nc", "binary mode"},
        {"P4\n8 1\na", "PBM"},
        {"P7\nWIDTH 1\n", "PAM"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("in.pnm", cases[i][0]);
        assert_unreadable("in.pnm", cases[i][1]);
    }
}

static void truncation_and_damage(void **state) {
    (void)state;
    static const char *const files[] = {"P6\n# note\n2 2\n255\nabcdefghijkl",
                                        "P5\n2 2\n65535\nabcdefgh", "P3\n2 1\n255\n10 20 3 4 50 6"};
    for (int i = 0; i < COUNT(files); i++) {
        write_text("in.pnm", files[i]);
        assert_truncation_is_refused("in.pnm", 2);
        assert_damage_is_survived("in.pnm");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(headers_as_programs_write_them),
        SCRATCH_TEST(binary_samples_may_look_like_blanks_and_comments),
        SCRATCH_TEST(sixteen_bits_are_big_endian),
        SCRATCH_TEST(any_maxval_is_scaled_to_nearest),
        SCRATCH_TEST(bad_files_are_refused_with_the_cause),
        SCRATCH_TEST(truncation_and_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
