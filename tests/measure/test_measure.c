/* No case gets a time unless its result is right. */
#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/noise.h"
#include "tests/fake/variants.h"
#include "tests/support/bench.h"
#include "tests/support/references.h"

static pb_case small_blur(const char *variant) {
    return case_of(&pb_op_blur, variant, 21, 9, 2);
}

static void assert_timed(pb_case item) {
    const pb_result result = bench_time(item);
    assert_string_equal(result.reason, "");
    assert_int_equal(result.status, PB_OK);
    assert_true(result.timing.stats.samples > 0);
}

static pb_result assert_untimed(pb_case item, pb_status status, const char *reason) {
    const int samples = fake.cold_samples + fake.warm_samples;
    const pb_result result = bench_time(item);
    assert_contains(result.reason, reason);
    assert_int_equal(result.status, status);
    assert_int_equal(result.timing.stats.samples, 0);
    assert_int_equal(fake.cold_samples + fake.warm_samples, samples);
    return result;
}

static void a_right_variant_is_verified_in_full_and_timed(void **state) {
    (void)state;
    const pb_result result = bench_time(small_blur("naive"));
    assert_int_equal(result.status, PB_OK);
    assert_int_equal(result.difference.judged, 21 * 9);
    assert_near(result.timing.stats.median, FAKE_US, 0);
    assert_near(result.halo, 0.5, 0);
    assert_int_equal(result.facts.registers, FAKE_REGISTERS);
    assert_string_equal(fake.ranges, "reference()plan()verify()time()verify()");
    assert_timed(small_blur("mine"));
    assert_timed(small_blur("collected"));
    assert_timed(small_blur("coarse"));
    assert_timed(case_of(&pb_op_conv, "tuned", 21, 9, 3));
}

static void broken_variants_get_no_time_and_harm_no_other(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"into_padding", "outside the image, the first in row 8"},
        {"above", "outside the image, the first in row -1"},
        {"below", "outside the image, the first in row 9"},
        {"unwritten", "1 of 189 values are unwritten; pixel (20, 8)"},
        {"idle", "189 of 189 values are unwritten"},
        {"off_by_one", "1 of 189 values are wrong; pixel (20, 8)"},
        {"reads_padding", "1 of 189 values are wrong"},
        {"too_coarse", "36.1 dB, below the stated 37 dB"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        assert_timed(small_blur("tuned"));
        assert_untimed(small_blur(cases[i][0]), PB_WRONG, cases[i][1]);
    }
    assert_timed(small_blur("tuned"));
}

static void a_nan_and_a_flipped_mask_are_wrong(void **state) {
    (void)state;
    assert_untimed(case_of(&pb_op_conv, "nan", 21, 9, 1), PB_WRONG, "(0, 4), channel 1, is nan");
    for (int radius = 1; radius <= 7; radius++) {
        assert_untimed(case_of(&pb_op_conv, "flipped", 21, 9, radius), PB_WRONG, "are wrong");
    }
}

static void an_overrun_is_caught_where_rows_have_no_padding(void **state) {
    (void)state;
    assert_untimed(case_of(&pb_op_blur, "into_padding", PB_PITCH_ALIGN, 3, 1), PB_WRONG, "row 3");
}

/* At a pitch of 512 bytes, this many rows do not fit in the staging buffer at once. */
static void a_large_frame_is_judged_to_its_end(void **state) {
    (void)state;
    assert_untimed(case_of(&pb_op_blur, "unwritten", 1, 70000, 1), PB_WRONG,
                   "1 of 70000 values are unwritten; pixel (0, 69999)");
    assert_untimed(case_of(&pb_op_blur, "below", 1, 70000, 1), PB_WRONG, "row 70000");
}

static void another_border_rule_needs_an_interior(void **state) {
    (void)state;
    assert_timed(small_blur("peer"));
    assert_untimed(case_of(&pb_op_blur, "peer", 21, 4, 2), PB_SKIPPED, "all border");
    assert_untimed(case_of(&pb_op_blur, "peer", 21, 4, 0), PB_WRONG, "are wrong");
}

static void what_cannot_run_is_skipped_with_the_reason(void **state) {
    (void)state;
    assert_untimed(small_blur("refuses"), PB_SKIPPED, "needs a newer card");
    assert_untimed(small_blur("greedy"), PB_SKIPPED, "out of memory");
    assert_untimed(small_blur("unsupported"), PB_SKIPPED, "not on this card");
    fake.memory_bytes = 400000;
    assert_untimed(case_of(&pb_op_blur, "tuned", 300, 200, 1), PB_SKIPPED, "out of memory");
    assert_timed(small_blur("tuned"));
}

static void an_error_is_told_from_a_crash(void **state) {
    (void)state;
    assert_false(assert_untimed(small_blur("bad_launch"), PB_ERROR, "invalid config").crashed);
    const pb_result late = bench_time(small_blur("bad_teardown"));
    assert_int_equal(late.status, PB_ERROR);
    assert_int_equal(late.timing.stats.samples, 0);
    assert_timed(small_blur("tuned"));
    assert_true(assert_untimed(small_blur("crash"), PB_ERROR, FAKE_CRASH).crashed);
}

static void every_failing_device_call_is_reported(void **state) {
    (void)state;
    assert_timed(small_blur("mine"));
    for (int call = 1;; call++) {
        pb_operands_free(&bench_operands);
        fake.calls = 0;
        fake.failing_call = call;
        const pb_result result = bench_time(small_blur("mine"));
        if (fake.calls < call) {
            assert_true(call > 10);
            return;
        }
        assert_int_equal(result.status, PB_ERROR);
        assert_string_equal(result.reason, FAKE_FAULT);
        assert_int_equal(result.timing.stats.samples, 0);
        assert_timed(small_blur("mine"));
    }
}

static void checking_and_profiling_take_no_samples(void **state) {
    (void)state;
    const pb_case right = small_blur("tuned");
    const pb_case wrong = small_blur("off_by_one");
    assert_int_equal(pb_measure(&bench_operands, &right, PB_GOAL_VERIFY, (pb_effort){0}).status,
                     PB_OK);
    assert_int_equal(pb_measure(&bench_operands, &wrong, PB_GOAL_PROFILE, (pb_effort){0}).status,
                     PB_WRONG);
    assert_lacks(fake.ranges, "profile");
    fake.launches = 0;
    pb_measure(&bench_operands, &right, PB_GOAL_VERIFY, (pb_effort){0});
    const int to_verify = fake.launches;
    pb_measure(&bench_operands, &right, PB_GOAL_PROFILE, (pb_effort){0});
    assert_contains(fake.ranges, "plan()verify()blur_tuned_auto_r2_21x9_c1(profile())verify()");
    assert_int_equal(fake.launches, 2 * to_verify + PB_PROFILED_LAUNCHES);
    assert_int_equal(fake.cold_samples + fake.warm_samples, 0);
}

static void variants_share_one_reference(void **state) {
    (void)state;
    assert_timed(small_blur("naive"));
    fake.ranges[0] = '\0';
    assert_timed(small_blur("tuned"));
    assert_lacks(fake.ranges, "reference");
}

/* Stale data would agree with itself, so the result is held against a reference made afresh. */
static void assert_result_is_fresh(const pb_case *item) {
    const pb_problem *p = &item->problem;
    float mask[PB_MAX_MASK_WEIGHTS];
    pb_seeded_mask(p->radius, mask);
    pb_image image = random_image(p->size.x, p->size.y, p->channels);
    pb_draw_image(NULL, p, image);
    pb_args fresh = run_reference(p->op, image, p->radius, mask);
    if (p->pattern == PB_PATTERN_noise) {
        pb_jitter_levels(fresh.in);
        assert_null(pb_compute(&fresh));
    }
    pb_image got;
    assert_null(pb_operands_result(&bench_operands, item->variant, &got));
    assert_memory_equal(got.data, fresh.out.data, pb_image_bytes(fresh.out));
    free_args(&fresh);
}

static void nothing_stale_is_carried_between_problems(void **state) {
    (void)state;
    pb_case item = small_blur("tuned");
    pb_problem *p = &item.problem;
    for (int trial = 0; trial < 300; trial++) {
        const int change = random_below(7);
        p->size.x = change == 0 ? 1 + random_below(200) : p->size.x;
        p->size.y = change == 1 ? 1 + random_below(9) : p->size.y;
        p->radius = change == 2 ? 3 * random_below(5) : p->radius;
        p->pattern = change == 3 ? (trial % 2 ? PB_PATTERN_noise : PB_PATTERN_greys) : p->pattern;
        p->unguarded ^= change == 4;
        p->channels = change == 5 ? (int[]){1, 3, 3, 4}[random_below(4)] : p->channels;
        p->op = change == 6 ? &pb_op_conv : p->op;
        p->op = p->channels == PB_CONV_CHANNELS ? p->op : &pb_op_blur;
        p->type = p->op == &pb_op_conv ? PB_F32 : PB_U8;
        item.variant = pb_find_variant(p->op->name, "tuned");
        assert_int_equal(bench_time(item).status, PB_OK);
        assert_result_is_fresh(&item);
    }
}

static bool counts_its_calls(const pb_args *args) {
    static uint8_t calls;
    *pb_row_u8(args->out, 0) = calls++;
    return true;
}

static void the_cpu_is_verified_too_and_needs_no_device(void **state) {
    (void)state;
    static const pb_op fickle = {.name = "fickle", .channels = "1", .reference = counts_its_calls};
    const int calls = fake.calls;
    assert_timed(small_blur("cpu"));
    assert_untimed(case_of(&fickle, "cpu", 1, 1, 0), PB_WRONG, "are wrong");
    assert_int_equal(fake.calls, calls);
}

int main(void) {
    fake_register_variants();
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_right_variant_is_verified_in_full_and_timed),
        BENCH_TEST(broken_variants_get_no_time_and_harm_no_other),
        BENCH_TEST(a_nan_and_a_flipped_mask_are_wrong),
        BENCH_TEST(an_overrun_is_caught_where_rows_have_no_padding),
        BENCH_TEST(a_large_frame_is_judged_to_its_end),
        BENCH_TEST(another_border_rule_needs_an_interior),
        BENCH_TEST(what_cannot_run_is_skipped_with_the_reason),
        BENCH_TEST(an_error_is_told_from_a_crash),
        BENCH_TEST(every_failing_device_call_is_reported),
        BENCH_TEST(checking_and_profiling_take_no_samples),
        BENCH_TEST(variants_share_one_reference),
        BENCH_TEST(nothing_stale_is_carried_between_problems),
        BENCH_TEST(the_cpu_is_verified_too_and_needs_no_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
