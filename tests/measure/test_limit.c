/* `limit` and --sms, on a card of 4 SMs whose launch takes 4 us and whose memory floor is 100. */
#include "bench/plan/values.h"
#include "ref/blur.h"
#include "tests/fake/variants.h"
#include "tests/support/programs.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

#include <string.h>

#define ONE "--size 21x9 --channels 1 --radius 2 --csv - "

static double whole_us, half_us;
static enum { WORKS, FAILS, IS_WRONG, CRASHES } on_fewer;

static double card_time(const pb_variant *variant, const pb_job *job, bool cold) {
    (void)cold;
    if (variant->role == PB_PROBE) {
        return strcmp(variant->op, "launch") == 0 ? 4 : 100;
    }
    return job->card.multiprocessors == FAKE_SMS ? whole_us : half_us;
}

static const char *blur(const pb_job *job) {
    PB_TRY(fake_run(&pb_op_blur, job));
    if (job->card.multiprocessors == FAKE_SMS) {
        return NULL;
    }
    *(uint8_t *)job->out.data ^= on_fewer == IS_WRONG ? 64 : 0;
    fake.crashed = on_fewer == CRASHES;
    return on_fewer == FAILS ? "too many blocks" : NULL;
}

static int enter(void **state) {
    const int status = program_enter(state);
    fake.has_green_contexts = true;
    fake.time_us = card_time;
    whole_us = 1004;
    half_us = 2004;
    on_fewer = WORKS;
    return status;
}

static const char *first(const char *flags, const char *column) {
    return table_field(run_program("blur", 0, flags).out, 0, column);
}

static void each_kind_of_work_gets_its_limit(void **state) {
    (void)state;
    static const struct {
        double whole_us, half_us;
        const char *cache, *limit;
    } cases[] = {{1004, 2004, "cold", "sm"},     {1004, 1600, "cold", "sm"},
                 {1004, 1400, "cold", "memory"}, /* as with traffic through scratch memory */
                 {104, 110, "cold", "memory"},   {104, 180, "cold", "memory"},
                 {104, 204, "cold", "sm"},       {104, 110, "warm", "l2"},
                 {9000, 9000, "cold", "l2"},     {7, 7, "cold", "launch"}};
    for (int i = 0; i < COUNT(cases); i++) {
        whole_us = cases[i].whole_us;
        half_us = cases[i].half_us;
        const char *flags = pb_item(ONE "--variant tuned --cache %s", cases[i].cache);
        const char *csv = run_program("blur", 0, flags).out;
        assert_string_equal(table_field(csv, 0, "limit"), cases[i].limit);
        assert_near(table_number(csv, 0, "median_us"), whole_us, 0);
        assert_near(table_number(csv, 0, "half_sms_us"), half_us, 0);
        assert_near(table_number(csv, 0, "half_sms"), 2, 0);
        assert_near(table_number(csv, 0, "sms"), FAKE_SMS, 0);
    }
}

static void only_headline_cases_and_users_kernels_are_tried(void **state) {
    (void)state;
    const char *csv =
        run_program("blur", 0, "--size 21x9 --channels 1 --variant tuned,mine --csv -").out;
    assert_int_equal(table_rows(csv), 12);
    for (int row = 0; row < table_rows(csv); row++) {
        const double radius = table_number(csv, row, "radius");
        const bool tried = radius == 1 || radius == 4 || radius == 32 ||
                           strcmp(table_field(csv, row, "role"), "user") == 0;
        assert_string_equal(table_field(csv, row, "limit"), tried ? "sm" : "");
    }
}

static void without_green_contexts_nothing_is_claimed(void **state) {
    (void)state;
    fake.has_green_contexts = false;
    whole_us = 100;
    assert_string_equal(first(ONE "--variant tuned", "limit"), "");
    assert_contains(run_program("blur", 1, ONE "--sms 2").err, "--sms: cannot run on 2 SMs");
}

static void a_grid_that_cannot_tell_or_may_hang_is_not_tried(void **state) {
    (void)state;
    fake.grid = 2;
    assert_string_equal(first(ONE "--variant tuned", "limit"), "");
    fake.grid = 6 * FAKE_SMS; /* all resident at once */
    assert_string_equal(first(ONE "--variant tuned", "limit"), "sm");
    assert_string_equal(first(ONE "--variant mine", "half_sms_us"), "");
    whole_us = 110;
    assert_string_equal(first(ONE "--variant mine", "limit"), "memory");
}

static void on_half_only_our_wrong_result_or_a_crash_costs_the_time(void **state) {
    (void)state;
    for (on_fewer = FAILS; on_fewer <= IS_WRONG; on_fewer++) {
        for (int ours = 0; ours < 2; ours++) {
            const bool fails = ours && on_fewer == IS_WRONG;
            const printed run =
                run_program("blur", fails, ours ? ONE "--variant tuned" : ONE "--variant mine");
            assert_string_equal(table_field(run.out, 0, "median_us"), fails ? "" : "1004.000");
            assert_string_equal(table_field(run.out, 0, "limit"), "");
            assert_contains(table_field(run.out, 0, fails ? "reason" : "detail"), "on 2 SMs, ");
            assert_contains(run.err, fails ? "wrong: blur" : "warning: no limit for blur");
        }
    }
    on_fewer = CRASHES;
    assert_contains(run_program("blur", 1, ONE "--variant mine").out, "crashed");
}

static void sms_confines_the_run_and_the_row_says_so(void **state) {
    (void)state;
    const printed run = run_program("blur", 0, ONE "--variant tuned --sms 1");
    assert_contains(run.err, "the driver rounds 1 to 2");
    assert_contains(run.err, "Fake GPU 0 (2 of 4 SMs)");
    assert_near(table_number(run.out, 0, "median_us"), half_us, 0);
    static const char *const fields[][2] = {{"sms", "2"},       {"card_sms", "4"},
                                            {"limit", ""},      {"max_clock_mhz", "2000"},
                                            {"pcie", "4.0 x8"}, {"power_limit_w", "300"}};
    for (int i = 0; i < COUNT(fields); i++) {
        assert_string_equal(table_field(run.out, 0, fields[i][0]), fields[i][1]);
    }
    assert_contains(run_program("blur", 2, ONE "--sms 5").err, "has only 4");
}

static void cases_that_differ_in_anything_have_ranges_of_their_own(void **state) {
    (void)state;
    const char *csv = run_program("blur", 0,
                                  ONE "--variant tuned --profile --border clip,zero "
                                      "--pattern noise,smooth --cache cold,warm")
                          .out;
    pb_list names = {0};
    for (int row = 0; row < table_rows(csv); row++) {
        pb_add_item(&names, pb_item("%s", table_field(csv, row, "nvtx_range")));
        assert_contains(fake.ranges, pb_item("%s(profile())", names.items[names.count - 1]));
    }
    assert_int_equal(names.count, 8);
    assert_string_equal(names.items[0], "blur_tuned_auto_r2_21x9_c1");
    assert_string_equal(names.items[7], "blur_tuned_auto_r2_21x9_c1_border_zero_smooth_warm");
}

#define LIMIT_TEST(test) cmocka_unit_test_setup_teardown(test, enter, scratch_leave)

int main(void) {
    static const pb_variant variants[] = {
        {"blur", "tuned", "", PB_TUNED, .launch = blur, .follows = PB_ALL_CHOICES},
        {"blur", "mine", "", PB_USER, .launch = blur}};
    pb_register(&variants[0]);
    pb_register(&variants[1]);
    fake_register_probes();
    const struct CMUnitTest tests[] = {
        LIMIT_TEST(each_kind_of_work_gets_its_limit),
        LIMIT_TEST(only_headline_cases_and_users_kernels_are_tried),
        LIMIT_TEST(without_green_contexts_nothing_is_claimed),
        LIMIT_TEST(a_grid_that_cannot_tell_or_may_hang_is_not_tried),
        LIMIT_TEST(on_half_only_our_wrong_result_or_a_crash_costs_the_time),
        LIMIT_TEST(sms_confines_the_run_and_the_row_says_so),
        LIMIT_TEST(cases_that_differ_in_anything_have_ranges_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
