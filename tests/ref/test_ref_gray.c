#include "ref/gray.h"

#include "bench/data/input.h"
#include "tests/support/references.h"

#include <math.h>
#include <string.h>

/* Takes over the image. */
static pb_args convert(pb_image image) {
    pb_args args = args_for(&pb_op_gray, image, 0, false);
    args.in.data = image.data;
    assert_true(pb_image_alloc(&args.out));
    assert_true(pb_op_gray.reference(&args));
    return args;
}

/* The exact luma is a whole number of thousandths, so the nudge only undoes a double's rounding. */
static double bt601(const pb_args *args, int x, int y, int c) {
    const uint8_t *rgb = pb_row_u8(args->in, y) + 3 * x + c;
    return floor(0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2] + 1e-9);
}

static void every_colour_follows_the_definition(void **state) {
    (void)state;
    const pb_image image = flat_image(4096, 4096, 3, 0);
    pb_draw_pattern(PB_PATTERN_colours, image);
    pb_args args = convert(image);
    assert_follows(&args, 0, bt601);
    free_args(&args);
}

static void awkward_shapes_follow_the_definition(void **state) {
    (void)state;
    static const int sizes[][2] = {{1, 1}, {1, 37}, {37, 1}, {3, 64}, {17, 15}};
    for (int s = 0; s < COUNT(sizes); s++) {
        pb_args args = convert(random_image(sizes[s][0], sizes[s][1], 3));
        assert_int_equal(args.out.channels, 1);
        assert_follows(&args, 0, bt601);
        free_args(&args);
    }
}

static void primaries_round_down(void **state) {
    (void)state;
    static const uint8_t primaries[] = {255, 0, 0, 0, 255, 0, 0, 0, 255};
    static const uint8_t want[] = {76, 149, 29};
    const pb_image image = flat_image(3, 1, 3, 0);
    memcpy(image.data, primaries, sizeof primaries);
    pb_args args = convert(image);
    assert_memory_equal(args.out.data, want, sizeof want);
    free_args(&args);
}

/* Float weights that are truncated lose a level on some of these. */
static void greys_are_unchanged(void **state) {
    (void)state;
    for (unsigned level = 0; level < 256; level++) {
        assert_int_equal(pb_luma(level, level, level), level);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_colour_follows_the_definition),
        cmocka_unit_test(awkward_shapes_follow_the_definition),
        cmocka_unit_test(primaries_round_down),
        cmocka_unit_test(greys_are_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
