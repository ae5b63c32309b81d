#include "ref/conv.h"

#include "tests/support/references.h"

#include <math.h>

static float mask[PB_MAX_MASK_WEIGHTS];

static double weighted_window(const pb_args *args, int x, int y, int c) {
    const int r = args->radius;
    double sum = 0;
    for (int j = -r; j <= r; j++) {
        for (int i = -r; i <= r; i++) {
            if (y + j >= 0 && y + j < args->in.height && x + i >= 0 && x + i < args->in.width) {
                sum += (double)pb_row_f32(args->in, y + j)[(x + i) * 3 + c] *
                       args->mask[(j + r) * (2 * r + 1) + i + r];
            }
        }
    }
    return fmin(fmax(sum, 0), 1);
}

static pb_args convolve_noise(int width, int height, int radius) {
    pb_seeded_mask(radius, mask);
    return run_reference(&pb_op_conv, random_image(width, height, 3), radius, mask);
}

/* The reference cuts rows every 1,024 samples, which is within pixels 341 and 682. */
static void follows_the_definition(void **state) {
    (void)state;
    static const int sizes[][2] = {{1, 1}, {1, 37}, {37, 1}, {3, 64}, {17, 15}, {342, 2}, {700, 2}};
    static const int radii[] = {0, 1, 2, 7, PB_MAX_MASK_RADIUS};
    for (int s = 0; s < COUNT(sizes); s++) {
        for (int r = 0; r < COUNT(radii); r++) {
            pb_args args = convolve_noise(sizes[s][0], sizes[s][1], radii[r]);
            assert_follows(&args, 1e-7, weighted_window);
            free_args(&args);
        }
    }
}

/* The pixel above and left of an impulse sees it through the mask's last weight. */
static void the_mask_is_not_flipped(void **state) {
    (void)state;
    static const float ramp[] = {0.1F, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F, 0.7F, 0.8F, 0.9F};
    pb_args args = run_reference(&pb_op_conv, impulse_image(3, 3), 1, ramp);
    for (int sample = 0; sample < 27; sample++) {
        assert_true(((const float *)args.out.data)[sample] == ramp[8 - sample / 3]);
    }
    free_args(&args);
}

static void bytes_become_255ths(void **state) {
    (void)state;
    pb_args args = run_reference(&pb_op_conv, flat_image(1, 1, 3, 51), 0, (const float[]){1});
    assert_true(*pb_row_f32(args.in, 0) == 0.2F);
    free_args(&args);
}

static void tolerance_scales_with_the_mask_and_the_largest_sample(void **state) {
    (void)state;
    float samples[] = {0.25F, 1};
    pb_image in = pb_shape(PB_F32, 1, 2, 1);
    in.data = samples;
    const pb_args gentle = {in, .radius = 0, .mask = (const float[]){0.25F}};
    const pb_args sharp = {in, .radius = 1, .mask = (const float[]){0, -1, 0, -1, 5, -1, 0, -1, 0}};
    assert_near(pb_op_conv.tolerance(&gentle), 2.5e-6, 1e-12);
    assert_near(pb_op_conv.tolerance(&sharp), 9e-5, 1e-12);
    samples[1] = 0.125F;
    assert_near(pb_op_conv.tolerance(&sharp), 2.25e-5, 1e-12);
}

static void a_tap_counts_as_two_flops(void **state) {
    (void)state;
    const pb_args args = {.out = pb_shape(PB_F32, 7680, 4320, 3), .radius = 2};
    pb_cost cost = {0};
    pb_op_conv.cost(&args, &cost);
    assert_true(cost.flops == 4976640000.0);
}

/* How far the mask is from itself after a mirroring of either axis and an exchange of the two. */
static float asymmetry(int side, bool mirror_x, bool mirror_y, bool transpose) {
    float most = 0;
    for (int j = 0; j < side; j++) {
        for (int i = 0; i < side; i++) {
            const int x = mirror_x ? side - 1 - i : i;
            const int y = mirror_y ? side - 1 - j : j;
            const float other = transpose ? mask[x * side + y] : mask[y * side + x];
            most = fmaxf(most, fabsf(mask[j * side + i] - other));
        }
    }
    return most;
}

static void the_seeded_mask_has_no_symmetry(void **state) {
    (void)state;
    for (int radius = 1; radius <= PB_MAX_MASK_RADIUS; radius++) {
        pb_seeded_mask(radius, mask);
        for (int turn = 1; turn < 8; turn++) {
            assert_true(asymmetry(2 * radius + 1, turn & 1, turn & 2, turn & 4) > 0.01F);
        }
    }
}

/* In a separable mask every row is a multiple of every other, so all these determinants are 0. */
static void the_seeded_mask_is_not_separable(void **state) {
    (void)state;
    for (int radius = 1; radius <= PB_MAX_MASK_RADIUS; radius++) {
        const int side = 2 * radius + 1;
        float most = 0;
        pb_seeded_mask(radius, mask);
        for (int i = 1; i < side; i++) {
            most = fmaxf(most, fabsf(mask[0] * mask[side + i] - mask[i] * mask[side]));
        }
        assert_true(most * (float)(side * side) > 0.1F);
    }
}

/* Too few clamped results would hide a missing clamp, and too many would hide everything else. */
static void the_seeded_mask_fires_both_clamps_on_noise(void **state) {
    (void)state;
    enum { SIDE = 64, SAMPLES = SIDE * SIDE * 3 };
    static const int radii[] = {1, 2, 3, 4, 6, 7, 15};
    for (int r = 0; r < COUNT(radii); r++) {
        pb_args args = convolve_noise(SIDE, SIDE, radii[r]);
        int zeros = 0;
        int ones = 0;
        for (int i = 0; i < SAMPLES; i++) {
            zeros += ((const float *)args.out.data)[i] == 0;
            ones += ((const float *)args.out.data)[i] == 1;
        }
        assert_in_range(zeros, SAMPLES / 100, SAMPLES / 5);
        assert_in_range(ones, SAMPLES / 100, SAMPLES / 5);
        free_args(&args);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_definition),
        cmocka_unit_test(the_mask_is_not_flipped),
        cmocka_unit_test(bytes_become_255ths),
        cmocka_unit_test(tolerance_scales_with_the_mask_and_the_largest_sample),
        cmocka_unit_test(a_tap_counts_as_two_flops),
        cmocka_unit_test(the_seeded_mask_has_no_symmetry),
        cmocka_unit_test(the_seeded_mask_is_not_separable),
        cmocka_unit_test(the_seeded_mask_fires_both_clamps_on_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
