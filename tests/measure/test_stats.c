#include "bench/measure/timing.h"
#include "tests/support/testing.h"

static void quartiles_are_interpolated(void **state) {
    (void)state;
    const pb_stats odd = pb_summarise((double[]){50, 10, 40, 20, 30}, 5, 0);
    assert_int_equal(odd.samples, 5);
    assert_near(odd.min, 10, 0);
    assert_near(odd.p25, 20, 0);
    assert_near(odd.median, 30, 0);
    assert_near(odd.p75, 40, 0);
    const pb_stats even = pb_summarise((double[]){4, 1, 3, 2}, 4, 0);
    assert_near(even.p25, 1.75, 0);
    assert_near(even.median, 2.5, 0);
    assert_near(even.p75, 3.25, 0);
}

static void one_sample_or_zeros_give_no_nan(void **state) {
    (void)state;
    const pb_stats one = pb_summarise((double[]){7}, 1, 0);
    assert_near(one.p25, 7, 0);
    assert_near(one.median, 7, 0);
    assert_near(one.p75, 7, 0);
    assert_near(pb_summarise((double[]){0, 0, 0}, 3, 0).ci_pct, 0, 0);
}

static void outliers_move_nothing(void **state) {
    (void)state;
    double samples[50];
    for (int i = 0; i < COUNT(samples); i++) {
        samples[i] = i % 10 ? 20 : 1e6;
    }
    const pb_stats stats = pb_summarise(samples, COUNT(samples), 0);
    assert_near(stats.median, 20, 0);
    assert_near(stats.p75, 20, 0);
    assert_near(stats.ci_pct, 0, 0);
}

/* The share of trials, on samples spread evenly over [90, 110), whose interval holds 100. */
static double coverage(int count) {
    enum { TRIALS = 2000 };
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double samples[100];
        for (int i = 0; i < count; i++) {
            samples[i] = 90 + random_below(1000000) * 2e-5;
        }
        const pb_stats stats = pb_summarise(samples, count, 0);
        const double half = stats.median * stats.ci_pct / 100;
        covered += stats.median - half <= 100 && 100 <= stats.median + half;
    }
    return (double)covered / TRIALS;
}

static void the_interval_holds_the_true_median_about_95_times_in_100(void **state) {
    (void)state;
    assert_near(coverage(20), 0.955, 0.035);
    assert_near(coverage(100), 0.955, 0.025);
}

static void equal_samples_leave_half_a_tick_open(void **state) {
    (void)state;
    const pb_stats stats = pb_summarise((double[]){10.24, 10.24, 10.24, 10.24}, 4, 1.024);
    assert_near(stats.median, 10.24, 0);
    assert_near(stats.ci_pct, 5, 1e-9);
}

static void the_tick_is_found_among_outliers_and_readings_between_ticks(void **state) {
    (void)state;
    double samples[500];
    for (int i = 0; i < COUNT(samples); i++) {
        samples[i] = i % 50 ? 1.024 * (4 + random_below(5)) - 0.032 * (i % 7 == 0) : 900 + i;
    }
    assert_near(pb_find_tick(samples, COUNT(samples)), 1.024, 0.033);
    assert_near(pb_find_tick((double[]){5, 5, 5}, 3), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quartiles_are_interpolated),
        cmocka_unit_test(one_sample_or_zeros_give_no_nan),
        cmocka_unit_test(outliers_move_nothing),
        cmocka_unit_test(equal_samples_leave_half_a_tick_open),
        cmocka_unit_test(the_tick_is_found_among_outliers_and_readings_between_ticks),
        cmocka_unit_test(the_interval_holds_the_true_median_about_95_times_in_100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
