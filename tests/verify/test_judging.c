/* bench/verify/compare.c: what counts as a right result. */
#include "bench/data/device_image.h"
#include "bench/verify/compare.h"
#include "tests/support/images.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static pb_judgement judgement;

static bool accepts(pb_rules rules, pb_image expected, const void *got) {
    judgement = (pb_judgement){0};
    pb_compare_rows(&rules, expected, 0, (int)pb_row_count(expected), got, expected.pitch,
                    &judgement.difference);
    pb_pass_judgement(&rules, &judgement);
    return judgement.right;
}

static pb_image one_sample(pb_type type, void *sample) {
    pb_image image = pb_shape(type, 1, 1, 1);
    image.data = sample;
    return image;
}

static bool accepts_float(pb_rules rules, float expected, float got) {
    return accepts(rules, one_sample(PB_F32, &expected), &got);
}

static void bytes_pass_within_the_tolerance_only(void **state) {
    (void)state;
    for (int tolerance = 0; tolerance <= 2; tolerance++) {
        for (int pair = 0; pair < 256 * 256; pair += 1 + random_below(4)) {
            uint8_t expected = (uint8_t)(pair >> 8);
            const uint8_t got = (uint8_t)pair;
            assert_int_equal(
                accepts((pb_rules){.tolerance = tolerance}, one_sample(PB_U8, &expected), &got),
                abs(got - expected) <= tolerance);
        }
    }
}

static void large_counts_are_exact(void **state) {
    (void)state;
    uint32_t expected = 2000000000;
    assert_true(accepts((pb_rules){0}, one_sample(PB_U32, &expected), &expected));
    assert_false(accepts((pb_rules){0}, one_sample(PB_U32, &expected), &(uint32_t){2000000001}));
    assert_contains(judgement.reason, "is 2000000001, expected 2000000000");
}

static void floats_pass_up_to_the_tolerance(void **state) {
    (void)state;
    const pb_rules rules = {.tolerance = 0.125};
    assert_true(accepts_float(rules, 0.5F, 0.625F));
    assert_true(accepts_float(rules, 0.5F, 0.375F));
    assert_false(accepts_float(rules, 0.5F, nextafterf(0.625F, 1)));
    assert_false(accepts_float(rules, 0.5F, nextafterf(0.375F, 0)));
    assert_true(accepts_float((pb_rules){0}, 0, -0.0F));
}

static void no_rule_lets_a_nan_or_poison_pass(void **state) {
    (void)state;
    static const pb_rules rules[] = {{.tolerance = 1e9},
                                     {.tolerance = 1e9, .unclamped = true},
                                     {.tolerance = 1e9, .period = 360},
                                     {.min_psnr = 1e-9}};
    for (int i = 0; i < COUNT(rules); i++) {
        assert_false(accepts_float(rules[i], 0, NAN));
        assert_int_equal(judgement.difference.unwritten, 0);
        for (pb_type type = PB_U8; type <= PB_I32; type++) {
            uint32_t expected = 0;
            uint32_t got = 0;
            pb_poison_row(one_sample(type, &expected), 0, &got);
            assert_false(accepts(rules[i], one_sample(type, &expected), &got));
            assert_contains(judgement.reason, "1 of 1 values are unwritten");
        }
    }
}

static void only_an_unclamped_variant_may_leave_the_range(void **state) {
    (void)state;
    const pb_rules unclamped = {.tolerance = 1e-5, .unclamped = true};
    assert_true(accepts_float(unclamped, 1, 1.5F));
    assert_true(accepts_float(unclamped, 0, -3));
    assert_false(accepts_float(unclamped, 0.9F, 1.5F));
    assert_false(accepts_float((pb_rules){.tolerance = 1e-5}, 1, 1.5F));
}

static void hue_is_compared_on_the_circle(void **state) {
    (void)state;
    const pb_rules rules = {.tolerance = 1e-3, .period = 360};
    assert_true(accepts_float(rules, 0.1F, 359.9F));
    assert_false(accepts_float(rules, 0.3F, 359.7F));
    assert_false(accepts_float(rules, 0, 360));
    assert_false(accepts_float(rules, 0, -0.01F));
    const pb_image planes = {(float[]){10, 0.5F}, 4, 1, 1, 2, 2, PB_F32, PB_CHW, 1};
    assert_true(accepts(rules, planes, (float[]){10.2F, 0.5F}));
    assert_false(accepts(rules, planes, (float[]){10, 0.7F}));
    assert_contains(judgement.reason, "channel 1");
}

static void a_border_rule_spares_the_border_alone(void **state) {
    (void)state;
    pb_image expected = random_image(7, 6, 3);
    for (int at = 0; at < 7 * 6 * 3; at++) {
        uint8_t got[7 * 6 * 3];
        memcpy(got, expected.data, sizeof got);
        got[at] ^= 1;
        const int x = at / 3 % 7;
        const int y = at / 3 / 7;
        assert_int_equal(accepts((pb_rules){.border = 2}, expected, got),
                         x < 2 || x > 4 || y < 2 || y > 3);
        assert_int_equal(judgement.difference.judged, 3 * 2 * 3);
    }
    pb_image_free(&expected);
}

static void an_approximation_is_held_to_its_psnr(void **state) {
    (void)state;
    const pb_image expected = {(uint8_t[]){10, 10, 10, 10}, 2, 2, 2, 1, 1, PB_U8, PB_HWC, 1};
    const uint8_t got[] = {13, 6, 10, 10};
    assert_true(accepts((pb_rules){.min_psnr = 40}, expected, got));
    assert_near(pb_psnr(&judgement.difference), 20 * log10(255 / 2.5), 1e-9);
    assert_false(accepts((pb_rules){.min_psnr = 41}, expected, got));
    assert_contains(judgement.reason, "40.2 dB, below the stated 41 dB");
    assert_true(accepts((pb_rules){.min_psnr = 41}, expected, expected.data));
    assert_near(pb_psnr(&judgement.difference), 99, 0);
}

/* Large enough to be shared among threads. */
static void every_wrong_value_is_counted_and_the_first_named(void **state) {
    (void)state;
    pb_image expected = random_image(400, 300, 3);
    pb_image got = random_image(400, 300, 3);
    memcpy(got.data, expected.data, pb_image_bytes(got));
    int planted = 0;
    for (int y = 299; y >= 0; y -= 1 + random_below(60)) {
        const int at = random_below(1200);
        pb_row_u8(got, y)[at] ^= 2;
        assert_false(accepts((pb_rules){.tolerance = 1}, expected, got.data));
        assert_int_equal(judgement.difference.wrong, ++planted);
        assert_int_equal(judgement.difference.judged, 400 * 300 * 3);
        assert_int_equal(judgement.difference.first.y, y);
        assert_int_equal(3 * judgement.difference.first.x + judgement.difference.first.channel, at);
        assert_near(judgement.difference.first.got, pb_row_u8(got, y)[at], 0);
    }
    pb_image_free(&expected);
    pb_image_free(&got);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_pass_within_the_tolerance_only),
        cmocka_unit_test(large_counts_are_exact),
        cmocka_unit_test(floats_pass_up_to_the_tolerance),
        cmocka_unit_test(no_rule_lets_a_nan_or_poison_pass),
        cmocka_unit_test(only_an_unclamped_variant_may_leave_the_range),
        cmocka_unit_test(hue_is_compared_on_the_circle),
        cmocka_unit_test(a_border_rule_spares_the_border_alone),
        cmocka_unit_test(an_approximation_is_held_to_its_psnr),
        cmocka_unit_test(every_wrong_value_is_counted_and_the_first_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
