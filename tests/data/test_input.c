/* The images that cases start from. */
#include "bench/data/input.h"
#include "bench/plan/case.h"
#include "tests/support/images.h"

static pb_image drawn(const char *pattern, int width, int height, int channels) {
    pb_image image = random_image(width, height, channels);
    pb_problem problem = {0};
    pb_choose(&problem, PB_PATTERN, pattern);
    pb_draw_pattern(problem.pattern, image);
    return image;
}

static void impulse_and_flat(void **state) {
    (void)state;
    pb_image impulse = drawn("impulse", 5, 3, 3);
    pb_image flat = drawn("flat", 5, 3, 3);
    for (int i = 0; i < 5 * 3 * 3; i++) {
        assert_int_equal(pb_row_u8(impulse, 0)[i], i / 3 == 7 ? 255 : 0);
        assert_int_equal(pb_row_u8(flat, 0)[i], 128);
    }
    pb_image_free(&impulse);
    pb_image_free(&flat);
}

static void noise_is_seeded_and_even(void **state) {
    (void)state;
    pb_image first = drawn("noise", 256, 256, 4);
    pb_image second = drawn("noise", 256, 256, 4);
    assert_memory_equal(first.data, second.data, pb_image_bytes(first));
    int counts[4][256] = {0};
    for (size_t i = 0; i < pb_image_bytes(first); i++) {
        counts[i % 4][pb_row_u8(first, 0)[i]]++;
    }
    for (int i = 0; i < 4 * 256; i++) {
        assert_in_range(counts[i % 4][i / 4], 180, 340);
    }
    pb_image_free(&first);
    pb_image_free(&second);
}

static void colours_holds_each_colour_once(void **state) {
    (void)state;
    pb_image image = pb_shape(PB_U8, 4096, 4096, 3);
    assert_true(pb_image_alloc(&image));
    pb_draw_pattern(PB_PATTERN_colours, image);
    for (int trial = 0; trial < 1000; trial++) {
        const int colour = random_below(1 << 24);
        for (int c = 0; c < 3; c++) {
            assert_int_equal(pb_row_u8(image, colour / 4096)[colour % 4096 * 3 + c],
                             colour >> 8 * c & 255);
        }
    }
    pb_image_free(&image);
}

static void every_pattern_is_the_same_each_time_at_any_shape(void **state) {
    (void)state;
    const pb_list names = pb_names_of(pb_axis(NULL, PB_PATTERN).values);
    static const pb_extent sizes[] = {{1, 1}, {1, 300}, {300, 1}, {48, 27}};
    assert_true(names.count >= 3);
    for (int i = 0; i < names.count * COUNT(sizes); i++) {
        const pb_extent size = sizes[i % COUNT(sizes)];
        pb_image first = drawn(names.items[i / COUNT(sizes)], size.x, size.y, 4);
        pb_image second = drawn(names.items[i / COUNT(sizes)], size.x, size.y, 4);
        assert_memory_equal(first.data, second.data, pb_image_bytes(first));
        pb_image_free(&first);
        pb_image_free(&second);
    }
}

static void smooth_has_close_neighbours_and_a_wide_range(void **state) {
    (void)state;
    pb_image image = drawn("smooth", 640, 360, 1);
    int least = 255;
    int most = 0;
    for (int y = 0; y < image.height; y++) {
        const uint8_t *row = pb_row_u8(image, y);
        for (int x = 1; x < image.width; x++) {
            assert_near(row[x], row[x - 1], 8);
            least = row[x] < least ? row[x] : least;
            most = row[x] > most ? row[x] : most;
        }
    }
    assert_true(most - least > 128);
    pb_image_free(&image);
}

static void assert_drawn(const char *pixels, int width, int channels, pb_image want) {
    pb_inputs inputs = {.image = pb_shape(PB_U8, width, 2, channels)};
    inputs.image.data = (void *)pixels;
    pb_image got = random_image(want.width, want.height, want.channels);
    pb_draw_image(&inputs, &(pb_problem){.pattern = PB_FROM_FILE}, got);
    assert_memory_equal(got.data, want.data, pb_image_bytes(got));
    pb_image_free(&got);
}

static pb_image image_of(const char *pixels, int width, int height, int channels) {
    pb_image image = pb_shape(PB_U8, width, height, channels);
    image.data = (void *)pixels;
    return image;
}

static void a_file_is_tiled_or_cropped(void **state) {
    (void)state;
    assert_drawn("abcd", 2, 1, image_of("ababacdcdcababa", 5, 3, 1));
    assert_drawn("abcd", 2, 1, image_of("ac", 1, 2, 1));
}

static void channels_are_converted(void **state) {
    (void)state;
    assert_drawn("ab", 1, 1, image_of("aaabbb", 1, 2, 3));
    assert_drawn("ab", 1, 1, image_of("aaa\xff", 1, 1, 4));
    assert_drawn("abcdef", 1, 3, image_of("abc\xff", 1, 1, 4));
    assert_drawn("abcdefgh", 1, 4, image_of("abcefg", 1, 2, 3));
    assert_drawn("\xff\0\0\x7f\0\xff\0\x7f", 1, 4, image_of("\x4c\x95", 1, 2, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(impulse_and_flat),
        cmocka_unit_test(noise_is_seeded_and_even),
        cmocka_unit_test(colours_holds_each_colour_once),
        cmocka_unit_test(every_pattern_is_the_same_each_time_at_any_shape),
        cmocka_unit_test(smooth_has_close_neighbours_and_a_wide_range),
        cmocka_unit_test(a_file_is_tiled_or_cropped),
        cmocka_unit_test(channels_are_converted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
