#include "ref/radial.h"

#include "tests/support/references.h"

#include <math.h>

static double bilinear(pb_image in, double x, double y, int c) {
    double sum = 0;
    for (int row = (int)y; row <= (int)y + 1 && row < in.height; row++) {
        for (int column = (int)x; column <= (int)x + 1 && column < in.width; column++) {
            sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
                   pb_row_u8(in, row)[column * in.channels + c];
        }
    }
    return sum;
}

static double mean_of_ray(const pb_args *args, int x, int y, int c) {
    const pb_image in = args->in;
    const int gaps = 2 * args->radius;
    double sum = 0;
    for (int k = 0; k <= gaps; k++) {
        const double way = gaps ? args->radius / 100.0 * k / gaps : 0;
        sum += bilinear(in, x + way * ((in.width - 1) / 2.0 - x),
                        y + way * ((in.height - 1) / 2.0 - y), c);
    }
    return sum / (gaps + 1);
}

static void check_noise(int width, int height, int channels, int radius) {
    pb_args args =
        run_reference(&pb_op_radial, random_image(width, height, channels), radius, NULL);
    assert_follows(&args, 0.5 + 1e-7, mean_of_ray);
    free_args(&args);
}

static void follows_the_definition(void **state) {
    (void)state;
    static const int sizes[][2] = {{1, 1}, {2, 2}, {1, 37}, {37, 1}, {3, 64}, {17, 16}};
    static const int channels[] = {1, 3, 4};
    static const int radii[] = {0, 1, 2, 32, PB_MAX_RADIAL_RADIUS};
    for (int s = 0; s < COUNT(sizes); s++) {
        for (int c = 0; c < COUNT(channels); c++) {
            for (int r = 0; r < COUNT(radii); r++) {
                check_noise(sizes[s][0], sizes[s][1], channels[c], radii[r]);
            }
        }
    }
}

/* The reference works in runs of 256 pixels. */
static void runs_join_without_a_seam(void **state) {
    (void)state;
    check_noise(256, 3, 4, 1);
    check_noise(257, 3, 3, 8);
    check_noise(770, 5, 4, 60);
}

/* A float coordinate would be off by several levels here. */
static void long_sides_keep_their_precision(void **state) {
    (void)state;
    check_noise(300001, 1, 1, 1);
    check_noise(1, 300001, 1, 1);
}

/* The centre is its own ray. Sample k of its neighbour takes k / 200 of it: 3 / 200 / 3 in all for
 * radius 1, and a half for the largest radius, whose rays end on it. */
static void an_impulse_streaks_outward(void **state) {
    (void)state;
    pb_args args = run_reference(&pb_op_radial, impulse_image(3, 1), 1, NULL);
    static const uint8_t near[] = {0, 1, 0, 1, 255, 1, 0, 1, 0};
    assert_memory_equal(args.out.data, near, sizeof near);
    free_args(&args);

    args = run_reference(&pb_op_radial, impulse_image(3, 1), PB_MAX_RADIAL_RADIUS, NULL);
    static const uint8_t far[] = {85, 128, 85, 128, 255, 128, 85, 128, 85};
    assert_memory_equal(args.out.data, far, sizeof far);
    free_args(&args);
}

static void flat_images_are_unchanged(void **state) {
    (void)state;
    assert_flat_is_unchanged(&pb_op_radial, 4, 128, 3);
    assert_flat_is_unchanged(&pb_op_radial, 33, 1, 20);
    assert_flat_is_unchanged(&pb_op_radial, 33, 255, PB_MAX_RADIAL_RADIUS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_definition),
        cmocka_unit_test(runs_join_without_a_seam),
        cmocka_unit_test(long_sides_keep_their_precision),
        cmocka_unit_test(an_impulse_streaks_outward),
        cmocka_unit_test(flat_images_are_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
