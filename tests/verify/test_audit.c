/* A time is that of the verified work, and a variant that breaks this is told how. */
#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/histeq.h"
#include "tests/fake/variants.h"
#include "tests/support/bench.h"

static pb_case small_blur(const char *variant) {
    return case_of(&pb_op_blur, variant, 21, 9, 2);
}

static void assert_blamed(pb_case item, pb_goal goal, const char *reason) {
    const pb_result result = pb_measure(&bench_operands, &item, goal, (pb_effort){0});
    assert_contains(result.reason, reason);
    assert_int_equal(result.status, PB_WRONG);
    assert_non_null(result.hint);
    assert_int_equal(result.timing.stats.samples, 0);
}

static void each_mistake_is_named_in_every_mode(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"own_stream", "on another stream"},
        {"in_setup", "work in setup"},
        {"copies_setup", "work in setup"},
        {"in_collect", "work in collect"},
        {"only_once", "only its first launch is right"},
        {"copies_first", "only its first launch is right"},
        {"static_cache", "only its first launch is right"},
        {"copies_second", "no longer follow the input"},
        {"only_twice", "no longer follow the input"},
        {"spoils_input", "changed its input"},
        {"spoils_padding", "changed its input"},
        {"past_the_edge", "reads outside the image"},
    };
    for (pb_goal goal = PB_GOAL_VERIFY; goal <= PB_GOAL_PROFILE; goal++) {
        for (int i = 0; i < COUNT(cases); i++) {
            assert_blamed(small_blur(cases[i][0]), goal, cases[i][1]);
            assert_int_equal(bench_time(small_blur("tuned")).status, PB_OK);
        }
        assert_blamed(case_of(&pb_op_conv, "spoils_mask", 5, 5, 1), goal, "changed its input");
    }
}

static void no_image_hides_a_mistake(void **state) {
    (void)state;
    static const int patterns[] = {PB_PATTERN_black, PB_PATTERN_flat, PB_PATTERN_white,
                                   PB_PATTERN_impulse};
    for (int i = 0; i < COUNT(patterns); i++) {
        pb_case item = small_blur("copies_setup");
        item.problem.pattern = patterns[i];
        assert_blamed(item, PB_GOAL_TIME, "work in setup");
    }
}

static void a_race_is_seldom_taken_for_one_of_them(void **state) {
    (void)state;
    int wrong = 0;
    int blamed = 0;
    for (int trial = 0; trial < 200; trial++) {
        const pb_result result = bench_time(small_blur("racy"));
        wrong += result.status == PB_WRONG;
        blamed += result.hint != NULL;
    }
    assert_true(wrong > 150);
    assert_true(blamed < wrong / 10);
}

static const char *equalize(const pb_job *job) {
    return fake_run(&pb_op_histeq, job);
}

/* One pixel becomes 254 whatever it was, so the decoy gives the real result too. */
static void a_result_may_be_right_for_both_inputs(void **state) {
    (void)state;
    static const pb_variant variant = {"histeq", "right", .launch = equalize};
    pb_register(&variant);
    pb_case item = case_of(&pb_op_histeq, "right", 1, 1, 0);
    item.problem.channels = 1;
    assert_int_equal(bench_time(item).status, PB_OK);
}

static struct {
    double audited_us, alone_us;
    int spikes; /* this many audits take ten times as long */
    bool after_audit;
} script;

static double scripted(const pb_variant *variant, const pb_job *job, bool cold) {
    (void)variant, (void)job;
    const bool alone = script.after_audit && fake.cold_samples + fake.warm_samples > 0;
    script.after_audit = fake.auditing;
    if (fake.auditing) {
        return script.audited_us * (script.spikes-- > 0 ? 10 : 1);
    }
    return alone ? script.alone_us : cold ? FAKE_US : FAKE_US / 2.0;
}

static pb_result audited_at(double audited_us, double alone_us, int spikes, bool warm) {
    pb_case item = small_blur("tuned");
    item.warm = warm;
    script.audited_us = audited_us;
    script.alone_us = alone_us;
    script.spikes = spikes;
    fake.cold_samples = fake.warm_samples = 0;
    fake.time_us = scripted;
    return bench_time(item);
}

static void the_audited_time_must_agree_with_the_samples(void **state) {
    (void)state;
    assert_contains(
        audited_at(120, FAKE_US, 0, false).reason,
        "while the input stays the same: it takes 100.0 us then, and 120.0 us on a new");
    assert_int_equal(audited_at(120, FAKE_US, 0, true).status, PB_WRONG);
    assert_int_equal(audited_at(104, FAKE_US, 0, false).status, PB_OK);
}

static void noise_a_warm_cache_and_a_waiting_launch_are_no_mistakes(void **state) {
    (void)state;
    assert_near(audited_at(FAKE_US, FAKE_US, 6, false).timing.stats.median, FAKE_US, 0);
    assert_near(audited_at(FAKE_US, FAKE_US, 0, true).timing.stats.median, FAKE_US / 2.0, 0);
    assert_near(audited_at(150, 150, 0, false).timing.stats.median, FAKE_US, 0);
}

static int fastest_way;

static double by_way(const pb_variant *variant, const pb_job *job, bool cold) {
    (void)variant, (void)cold;
    return job->way == fastest_way ? 50 : 51 + 100 * job->way;
}

static void the_fastest_way_is_verified_and_timed_and_check_tries_all(void **state) {
    (void)state;
    const pb_case item = small_blur("ways");
    fake.time_us = by_way;
    fastest_way = 1;
    const pb_result timed = bench_time(item);
    assert_string_equal(timed.way, "second");
    assert_near(timed.timing.stats.median, 50, 0);
    const pb_result checked = pb_measure(&bench_operands, &item, PB_GOAL_VERIFY, (pb_effort){0});
    assert_int_equal(checked.status, PB_WRONG);
    assert_string_equal(checked.way, "third");
    fastest_way = 2;
    assert_int_equal(bench_time(item).status, PB_WRONG);
}

static const char *count_levels(const pb_job *job) {
    return (uintptr_t)job->out.data % 3072 == 1536 && (uintptr_t)job->in.data % 1536 == 0
               ? fake_run(&pb_op_histogram, job)
               : "misplaced";
}

static void images_lie_where_kernels_are_fastest(void **state) {
    (void)state;
    static const pb_variant variant = {"histogram", "placed", .launch = count_levels};
    pb_register(&variant);
    for (int width = 1; width < 4000; width += 700) {
        pb_operands_free(&bench_operands);
        assert_int_equal(bench_time(case_of(&pb_op_histogram, "placed", width, 2, 0)).status,
                         PB_OK);
    }
}

int main(void) {
    fake_register_variants();
    const struct CMUnitTest tests[] = {
        BENCH_TEST(each_mistake_is_named_in_every_mode),
        BENCH_TEST(no_image_hides_a_mistake),
        BENCH_TEST(a_race_is_seldom_taken_for_one_of_them),
        BENCH_TEST(a_result_may_be_right_for_both_inputs),
        BENCH_TEST(the_audited_time_must_agree_with_the_samples),
        BENCH_TEST(noise_a_warm_cache_and_a_waiting_launch_are_no_mistakes),
        BENCH_TEST(the_fastest_way_is_verified_and_timed_and_check_tries_all),
        BENCH_TEST(images_lie_where_kernels_are_fastest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
