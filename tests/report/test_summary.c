/* The tables that end a run. */
#include "tests/fake/variants.h"
#include "tests/support/programs.h"

#include <string.h>

/* The approximate variant is the quickest of all. */
static double times(const pb_variant *variant, const pb_job *job, bool cold) {
    static const struct {
        const char *name;
        double us;
    } usual[] = {{"fast", 10}, {"slow", 15}, {"coarse", 12}, {"tuned", 20}, {"mine", 60}};
    for (int i = 0; i < COUNT(usual); i++) {
        if (strcmp(variant->name, usual[i].name) == 0) {
            return cold ? usual[i].us : usual[i].us / 2;
        }
    }
    return job->block_x == 16 ? 2400 : 120;
}

/* Standard output, with one space between the columns. */
static const char *summary(int status, const char *flags) {
    fake.time_us = times;
    char *text = (char *)run_program("blur", status, flags).out;
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (from[0] != ' ' || from[1] != ' ') {
            *to++ = *from;
        }
    }
    *to = '\0';
    return text;
}

static void a_few_cases_are_ranked(void **state) {
    (void)state;
    const char *text =
        summary(0, "--size 100x100 --radius 1 --channels 1 --variant naive,tuned,coarse,refuses");
    assert_contains(text, FAKE_CARD_NAME);
    assert_contains(text, "blur, 100x100, 1 channel, radius 1, noise, cold\n");
    assert_contains(text, " coarse auto ~12.0 0.0% 1.7 83.3% approximate, 36.1 dB\n"
                          " tuned auto 20.0 0.0% 1.0 50.0% fastest\n"
                          " naive 32x32 120.0 0.0% 0.2 8.3% 6.00x the time\n"
                          " naive 16x16 2400 0.0% 0.0 0.4% 120.00x the time\n"
                          " refuses auto skipped needs a newer card\n");
}

static void many_cases_become_one_table(void **state) {
    (void)state;
    const char *text = summary(0, "--size 9x9 --radius 1,2,3 --channels 1 --cache cold,warm "
                                  "--variant naive,tuned,coarse,mine,refuses");
    assert_contains(
        text, "size ch r input cache naive coarse tuned mine refuses floor of floor fastest\n");
    assert_contains(text, "9x9 1 2 noise cold 120.0 ~12.0 20.0 60.0 skipped 10.0 50.0% tuned\n"
                          "9x9 1 2 noise warm 120.0 ~6.0 10.0 30.0 skipped 5.0 50.0% tuned\n");
    assert_contains(text, "blur refuses: 0 right, 6 skipped (needs a newer card)");
    assert_contains(text, "mine takes 3.00x the time of tuned");
    assert_lacks(text, "time of coarse");
}

/* The samples of `mine` scatter widely around 697 us, or at radius 2 around 15 us. */
static double erratic(const pb_variant *variant, const pb_job *job, bool cold) {
    static int calls;
    if (strcmp(variant->name, "mine") != 0) {
        return times(variant, job, cold);
    }
    const double us[] = {7, job->radius == 1 ? 697 : 15, 6300};
    return us[fake.auditing ? 0 : calls++ % COUNT(us)];
}

static void wide_intervals_are_too_noisy_to_rank(void **state) {
    (void)state;
    fake.time_us = erratic;
    const char *text =
        run_program("blur", 0, "--size 30x9 --radius 1 --channels 1 --variant tuned,mine --quick")
            .out;
    assert_contains(text, "  fastest\n  mine ");
    assert_contains(text, "  too noisy to rank\n");
    assert_lacks(text, "level with");
    text =
        run_program("blur", 0, "--size 30x9 --radius 2 --channels 1 --variant tuned,mine --quick")
            .out;
    assert_contains(text, "  too noisy to rank\n  tuned ");
    assert_lacks(text, "fastest");
}

static void an_approximation_alone_has_no_winner(void **state) {
    (void)state;
    assert_lacks(summary(0, "--size 9x9 --radius 1 --channels 1 --variant coarse"), "fastest");
}

static void check_counts_each_variants_cases(void **state) {
    (void)state;
    const char *text = summary(
        1, "--check --size 9x9 --radius 1,2 --channels 1 --variant naive,refuses,bad_launch");
    assert_contains(text, "blur bad_launch FAILED 0 right, 2 failed\n");
    assert_contains(text, "blur refuses skipped 0 right, 2 skipped (needs a newer card)\n");
    assert_contains(text, "blur naive ok 6 right\n");
    assert_contains(text, "10 cases: 6 right, 2 failed, 2 skipped\n");
}

int main(void) {
    fake_register_variants();
    fake_register_probes();
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(a_few_cases_are_ranked),
        PROGRAM_TEST(many_cases_become_one_table),
        PROGRAM_TEST(wide_intervals_are_too_noisy_to_rank),
        PROGRAM_TEST(an_approximation_alone_has_no_winner),
        PROGRAM_TEST(check_counts_each_variants_cases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
