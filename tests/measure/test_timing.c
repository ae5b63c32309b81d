/* Warm-up and sampling, on scripted times. */
#include "bench/device/clock.h"
#include "ref/blur.h"
#include "tests/fake/variants.h"
#include "tests/support/bench.h"

static struct {
    double us, jitter;
    int unsettled; /* this many launches take half as long */
} script;

static double scripted(const pb_variant *variant, const pb_job *job, bool cold) {
    (void)variant, (void)job;
    const double noise = script.jitter * (random_below(2001) - 1000) / 1000;
    return script.us * (1 + noise) * (script.unsettled-- > 0 ? 0.5 : 1) * (cold ? 1 : 0.5);
}

static pb_timing time_case(double us, double jitter, bool warm, pb_effort effort) {
    script.us = us;
    script.jitter = jitter;
    fake.time_us = scripted;
    pb_case item = case_of(&pb_op_blur, "tuned", 1, 1, 0);
    item.warm = warm;
    const pb_result result = pb_measure(&bench_operands, &item, PB_GOAL_TIME, effort);
    assert_int_equal(result.status, PB_OK);
    return result.timing;
}

static pb_stats stats_of(double us, double jitter) {
    return time_case(us, jitter, false, (pb_effort){0}).stats;
}

static void the_warm_up_is_not_among_the_samples(void **state) {
    (void)state;
    script.unsettled = 30;
    const pb_stats stats = stats_of(50, 0);
    assert_near(stats.min, 50, 0);
}

static void sampling_goes_on_until_the_median_is_stable(void **state) {
    (void)state;
    const pb_stats steady = stats_of(50, 0);
    const pb_stats noisy = stats_of(50, 0.015);
    assert_true(steady.samples >= 10);
    assert_true(noisy.samples > 2 * steady.samples);
    assert_near(noisy.median, 50, 0.2);
    assert_true(noisy.ci_pct < 0.25);
}

static void the_samples_are_kept_in_their_order(void **state) {
    (void)state;
    pb_timing timing = time_case(100, 0.2, false, (pb_effort){0});
    int falls = 0;
    for (int i = 1; i < timing.stats.samples; i++) {
        falls += timing.us[i] < timing.us[i - 1];
    }
    assert_true(falls > timing.stats.samples / 4);
    assert_near(pb_summarise(timing.us, timing.stats.samples, 0).median, timing.stats.median, 0);
}

static void sampling_always_ends(void **state) {
    (void)state;
    assert_in_range(stats_of(5, 0.9).samples, 100, 1000);
    assert_in_range(stats_of(3000, 0.5).samples, 5, 30);
    assert_in_range(stats_of(2e6, 0.5).samples, 3, 5);
    assert_near(stats_of(0, 0).median, 0, 0);
}

static void any_speed_is_measured_within_its_noise(void **state) {
    (void)state;
    for (int trial = 0; trial < 200; trial++) {
        const double us = 1 + random_below(1 << random_below(20));
        const double jitter = random_below(20) / 100.0;
        const pb_stats stats = time_case(us, jitter, false, (pb_effort){.quick = trial % 2}).stats;
        assert_true(stats.samples >= 3);
        assert_near(stats.median, us, us * (jitter + 1e-9));
        assert_near(stats.min, us, us * (jitter + 1e-9));
    }
}

static void quick_takes_fewer_samples(void **state) {
    (void)state;
    const pb_stats quick = time_case(50, 0.1, false, (pb_effort){.quick = true}).stats;
    assert_true(2 * quick.samples < stats_of(50, 0.1).samples);
}

static void the_cache_setting_reaches_every_sample(void **state) {
    (void)state;
    assert_near(time_case(50, 0, true, (pb_effort){0}).stats.median, 25, 0);
    assert_int_equal(fake.cold_samples, 1); /* the one that the audit's time is held against */
    fake.warm_samples = 0;
    assert_near(stats_of(50, 0).median, 50, 0);
    assert_int_equal(fake.warm_samples, 0);
}

static pb_sensors throttling(void) {
    static int readings;
    return readings++ ? (pb_sensors){1900, "power+heat"} : (pb_sensors){1400, "power"};
}

static void a_throttled_case_keeps_its_samples_and_says_so(void **state) {
    (void)state;
    fake.sensors = throttling;
    const pb_timing timing = time_case(50, 0.1, false, (pb_effort){.sensors = true});
    assert_near(timing.stats.median, 50, 5);
    assert_int_equal(timing.sensors.sm_clock_mhz, 1400);
    assert_string_equal(timing.sensors.throttle, "power+heat");
    fake.counted_mhz = 1385;
    assert_int_equal(time_case(50, 0, false, (pb_effort){.sensors = true}).sensors.sm_clock_mhz,
                     1385);
}

static double stuck_counter(double us) {
    (void)us;
    return 1e6;
}

static void energy_is_counted_from_step_to_step(void **state) {
    (void)state;
    const pb_effort metered = {.energy_ms = 300};
    assert_near(time_case(100, 0, false, metered).joules, 0, 0);
    fake.joules_at = stuck_counter;
    assert_near(time_case(100, 0, false, metered).joules, 0, 0);
    fake.joules_at = fake_200_watts;
    assert_near(time_case(100, 0, false, (pb_effort){0}).joules, 0, 0);
    const int launches = fake.launches;
    const double start_us = pb_now_us();
    const pb_timing timing = time_case(100, 0, false, metered);
    assert_near(timing.watts, 200, 1e-6);
    /* All launches together took 400 ms or more, and no longer than the call. */
    const double all_us = 1e6 * timing.joules * (fake.launches - launches) / timing.watts;
    assert_true(all_us >= 300000 && all_us <= 1.1 * (pb_now_us() - start_us));
}

int main(void) {
    fake_register_variants();
    const struct CMUnitTest tests[] = {
        BENCH_TEST(the_warm_up_is_not_among_the_samples),
        BENCH_TEST(sampling_goes_on_until_the_median_is_stable),
        BENCH_TEST(the_samples_are_kept_in_their_order),
        BENCH_TEST(sampling_always_ends),
        BENCH_TEST(any_speed_is_measured_within_its_noise),
        BENCH_TEST(quick_takes_fewer_samples),
        BENCH_TEST(the_cache_setting_reaches_every_sample),
        BENCH_TEST(a_throttled_case_keeps_its_samples_and_says_so),
        BENCH_TEST(energy_is_counted_from_step_to_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
