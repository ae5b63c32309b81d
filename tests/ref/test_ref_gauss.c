#include "ref/gauss.h"

#include "tests/support/references.h"

#include <math.h>

static int clamp(int at, int extent) {
    return (int)fmin(fmax(at, 0), extent - 1);
}

/* One pass over the square, in doubles, not yet rounded. The radius is at least 1. */
static double weighted_window(const pb_args *args, int x, int y, int c) {
    const pb_image in = args->in;
    const double sigma = args->radius / 3.0;
    double sum = 0;
    double total = 0;
    for (int j = -args->radius; j <= args->radius; j++) {
        const uint8_t *row = pb_row_u8(in, clamp(y + j, in.height));
        for (int i = -args->radius; i <= args->radius; i++) {
            const double weight = exp(-(i * i + j * j) / (2 * sigma * sigma));
            sum += weight * row[clamp(x + i, in.width) * in.channels + c];
            total += weight;
        }
    }
    return sum / total;
}

/* Rounding to nearest, give or take the reference's own floats. */
static void check_noise(int width, int height, int channels, int radius) {
    pb_args args = run_reference(&pb_op_gauss, random_image(width, height, channels), radius, NULL);
    assert_follows(&args, 0.501, weighted_window);
    free_args(&args);
}

static void follows_the_definition(void **state) {
    (void)state;
    static const int sizes[][2] = {{1, 1}, {1, 37}, {37, 1}, {3, 64}, {17, 15}};
    static const int channels[] = {1, 3, 4};
    static const int radii[] = {1, 2, 5, 16};
    for (int s = 0; s < COUNT(sizes); s++) {
        for (int c = 0; c < COUNT(channels); c++) {
            for (int r = 0; r < COUNT(radii); r++) {
                check_noise(sizes[s][0], sizes[s][1], channels[c], radii[r]);
            }
        }
    }
    check_noise(4, 3, 4, PB_MAX_GAUSS_RADIUS);
}

/* The reference works in tiles of 1,024 pixels by 64 rows. */
static void tiles_join_without_a_seam(void **state) {
    (void)state;
    check_noise(1024, 2, 4, 3);
    check_noise(1025, 2, 4, 3);
    check_noise(2050, 2, 3, 5);
    check_noise(5, 129, 3, 5);
}

static void radius_0_copies(void **state) {
    (void)state;
    pb_args args = run_reference(&pb_op_gauss, random_image(19, 7, 3), 0, NULL);
    assert_memory_equal(args.out.data, args.in.data, pb_image_bytes(args.in));
    free_args(&args);
}

/* At radius 3 sigma is 1, and the weights from the centre out are 0.3991, 0.2420, 0.0540, 0.0044.
 */
static void an_impulse_becomes_the_bell(void **state) {
    (void)state;
    static const uint8_t middle_row[] = {0, 0, 5, 25, 41, 25, 5, 0, 0};
    pb_args args = run_reference(&pb_op_gauss, impulse_image(9, 1), 3, NULL);
    assert_memory_equal(pb_row_u8(args.out, 4), middle_row, sizeof middle_row);
    free_args(&args);
}

static void flat_images_are_unchanged(void **state) {
    (void)state;
    for (int radius = 0; radius <= PB_MAX_GAUSS_RADIUS; radius++) {
        assert_flat_is_unchanged(&pb_op_gauss, 4, 1, radius);
        assert_flat_is_unchanged(&pb_op_gauss, 4, 128, radius);
        assert_flat_is_unchanged(&pb_op_gauss, 4, 255, radius);
    }
}

static void a_bell_has_the_sigma_asked_for(void **state) {
    (void)state;
    enum { RADIUS = 12 };
    float weights[2 * RADIUS + 1];
    pb_gauss_weights(RADIUS, (pb_choices){.sigma = 1.5}, weights);
    double variance = 0;
    for (int i = -RADIUS; i <= RADIUS; i++) {
        variance += (double)weights[i + RADIUS] * i * i;
    }
    assert_near(variance, 2.25, 1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_definition),
        cmocka_unit_test(tiles_join_without_a_seam),
        cmocka_unit_test(radius_0_copies),
        cmocka_unit_test(an_impulse_becomes_the_bell),
        cmocka_unit_test(flat_images_are_unchanged),
        cmocka_unit_test(a_bell_has_the_sigma_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
