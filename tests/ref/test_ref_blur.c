#include "ref/blur.h"

#include "tests/support/references.h"

#include <math.h>

static double mean_of_window(const pb_args *args, int x, int y, int c) {
    const pb_image in = args->in;
    double sum = 0;
    int count = 0;
    for (int row = y - args->radius; row <= y + args->radius; row++) {
        for (int column = x - args->radius; column <= x + args->radius; column++) {
            if (row >= 0 && row < in.height && column >= 0 && column < in.width) {
                sum += pb_row_u8(in, row)[column * in.channels + c];
                count++;
            }
        }
    }
    return floor(sum / count);
}

static void check_noise(int width, int height, int channels, int radius) {
    pb_args args = run_reference(&pb_op_blur, random_image(width, height, channels), radius, NULL);
    assert_follows(&args, 0, mean_of_window);
    free_args(&args);
}

static void follows_the_definition(void **state) {
    (void)state;
    static const int sizes[][2] = {{1, 1}, {1, 37}, {37, 1}, {3, 64}, {17, 15}};
    static const int channels[] = {1, 3, 4};
    static const int radii[] = {0, 1, 2, 7, 16};
    for (int s = 0; s < COUNT(sizes); s++) {
        for (int c = 0; c < COUNT(channels); c++) {
            for (int r = 0; r < COUNT(radii); r++) {
                check_noise(sizes[s][0], sizes[s][1], channels[c], radii[r]);
            }
        }
    }
}

/* The reference works in bands of 128 rows. */
static void bands_join_without_a_seam(void **state) {
    (void)state;
    check_noise(5, 128, 3, 3);
    check_noise(5, 129, 3, 3);
    check_noise(5, 385, 4, 9);
    check_noise(1, 260, 1, 130);
}

static void an_impulse_spreads_to_28(void **state) {
    (void)state;
    static const uint8_t want[5][5] = {{0, 0, 0, 0, 0},
                                       {0, 28, 28, 28, 0},
                                       {0, 28, 28, 28, 0},
                                       {0, 28, 28, 28, 0},
                                       {0, 0, 0, 0, 0}};
    pb_args args = run_reference(&pb_op_blur, impulse_image(5, 1), 1, NULL);
    assert_memory_equal(args.out.data, want, sizeof want);
    free_args(&args);
}

static void flat_images_are_unchanged(void **state) {
    (void)state;
    assert_flat_is_unchanged(&pb_op_blur, 4, 128, 2);
    assert_flat_is_unchanged(&pb_op_blur, 4, 128, 3);
    assert_flat_is_unchanged(&pb_op_blur, 50, 1, 20);
}

static void the_largest_sum_does_not_overflow(void **state) {
    (void)state;
    assert_flat_is_unchanged(&pb_op_blur, 2 * PB_MAX_BLUR_RADIUS + 2, 255, PB_MAX_BLUR_RADIUS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_definition),
        cmocka_unit_test(bands_join_without_a_seam),
        cmocka_unit_test(an_impulse_spreads_to_28),
        cmocka_unit_test(flat_images_are_unchanged),
        cmocka_unit_test(the_largest_sum_does_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
