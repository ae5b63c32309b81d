/* A kernel that follows another definition is told which, and only what is unsure is a guess. */
#include "bench/verify/diagnosis.h"
#include "tests/fake/variants.h"
#include "tests/support/programs.h"

#include <stdio.h>
#include <string.h>

static printed run_on(const char *op, int status, const char *variant, const char *flags) {
    char line[256];
    fake_reset();
    snprintf(line, sizeof line, "--variant %s %s", variant, flags);
    return run_program(op, status, line);
}

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++) {
        count++;
    }
    return count;
}

#define SMALL "--check --size 70x37 "
#define WINDOW SMALL "--radius 2 --channels 1"

static void the_flags_that_it_names_make_it_right(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"conv", "unclamped", SMALL "--radius 2", "--clamp off"},
        {"blur", "like_npp", WINDOW, "--border replicate --rounding nearest"},
        {"blur", "full_window", WINDOW " --block 16x16", "--border zero"},
        {"blur", "rounds", WINDOW " --block 16x16", "--rounding nearest"},
        {"blur", "by_width", WINDOW, "--layout packed"},
        {"gauss", "sigma_one", WINDOW, "--sigma 1"},
        {"gray", "textbook", SMALL, "--weights 0.21,0.71,0.07"},
        {"gray", "bgr", SMALL, "--weights 0.114,0.587,0.299"},
        {"gray", "fixed_tile", SMALL, "--block 16x16"},
        {"blur", "three_wide", SMALL, "--radius 1"},
        {"blur", "planar", SMALL "--radius 1 --channels 3", "--order chw"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        const char *text = run_on(cases[i][0], 1, cases[i][1], cases[i][2]).err;
        char line[128];
        snprintf(line, sizeof line, "cause: it matches %s\n", cases[i][3]);
        assert_contains(text, line);
        assert_lacks(text, "a guess");
        snprintf(line, sizeof line, "%s %s", cases[i][2], cases[i][3]);
        run_on(cases[i][0], 0, cases[i][1], line);
    }
}

static void a_cause_that_no_flag_stands_for_is_named(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"gray", "bgr", SMALL, "cause: it swaps red and blue"},
        {"conv", "flipped", SMALL "--radius 2", "cause: it flips the mask"},
        {"gray", "swapped_grid", SMALL, "cause: x and y are swapped"},
        {"blur", "byte_sum", WINDOW, "cause: an overflow"},
        {"blur", "byte_sum", WINDOW " --pattern flat", "cause: an overflow"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        const char *text = run_on(cases[i][0], 1, cases[i][1], cases[i][2]).err;
        assert_contains(text, cases[i][3]);
        assert_lacks(text, "a guess");
        assert_true(strcmp(cases[i][1], "byte_sum") != 0 || !strstr(text, "are unwritten"));
    }
}

static void floats_are_found_at_once_with_how_to_allow_them(void **state) {
    (void)state;
    fake_reset();
    fake.memory_bytes *= 2;
    const char *text = run_program("gray", 1, "--variant floats --check --quick").err;
    assert_contains(text, "cause: it matches --tolerance 1\n");
    const printed allowed =
        run_program("gray", 0, "--variant floats --check --quick --tolerance 1");
    assert_contains(allowed.out, "* gray floats: may be off by 1");
    assert_lacks(allowed.out, "skipped");
}

static void a_tolerance_is_only_for_users_kernels(void **state) {
    (void)state;
    assert_contains(run_on("blur", 2, "tuned", WINDOW " --tolerance 1").err, "your own kernels");
    assert_lacks(run_on("blur", 0, "tuned,off_by_one", WINDOW " --tolerance 1").out,
                 "* blur tuned");
    assert_contains(run_on("blur", 2, "off_by_one", "--tolerance -1").err, "not a positive");
}

static void what_is_not_sure_says_so(void **state) {
    (void)state;
    const char *text = run_on("blur", 1, "no_halo", WINDOW " --block 16x16").err;
    assert_contains(text, "hint (a guess): the halo");
    assert_lacks(text, "cause:");
}

static void an_output_that_changes_afterwards_is_no_approximation(void **state) {
    (void)state;
    uint8_t pixel = 7;
    pb_image image = pb_shape(PB_U8, 1, 1, 1);
    image.data = &pixel;
    const pb_finding finding =
        pb_find_hint(&(pb_case){0}, &(pb_rules){0}, image, image, &(pb_difference){.wrong = 1});
    assert_contains(finding.hint, "another stream");
    assert_false(finding.sure);
}

static void each_reason_for_a_skip_has_its_count(void **state) {
    (void)state;
    assert_contains(run_on("blur", 0, "two_reasons", SMALL "--radius 1,2,3 --layout packed").out,
                    "4 right, 5 skipped (2: too wide; 3: no alpha)\n");
}

static void the_details_of_an_error_are_kept(void **state) {
    (void)state;
    const printed text = run_on("blur", 1, "raises", WINDOW " --csv - --diagnosis kept");
    assert_contains(text.out, ",error,ValueError: no,");
    assert_contains(text.out, ",\"Traceback:\n  line 3\n\",");
    assert_contains(read_file("kept/diagnosis-blur-raises.txt").bytes,
                    "no\nTraceback:\n  line 3\n");
}

static void a_saved_diagnosis_names_no_folder(void **state) {
    (void)state;
    run_on("blur", 0, "tuned", "--size 9x9 --radius 1 --output private/a.ppm");
    run_on("blur", 1, "unwritten", "--radius 1 --input private/a.ppm --diagnosis private/out");
    const char *text = read_file("private/out/diagnosis-blur-unwritten.txt").bytes;
    assert_contains(text, "--input=a.ppm");
    assert_null(strstr(text, "private"));
}

static void a_kernel_and_its_rivals_keep_to_what_it_is_told(void **state) {
    (void)state;
    const printed text = run_on("blur", 0, "three_wide,tuned", "--size 9x9 --radius 1");
    assert_contains(text.out, "blur, 9x9, 1 channel, radius 1, layout packed");
    assert_int_equal(count_of(text.out, "\n  tuned "), 1);
    assert_contains(text.err, "three_wide is not told the channels, so it gets 1");
    assert_contains(run_on("blur", 2, "three_wide", "--radius 1,2").err, "name only its own");
    assert_contains(run_on("blur", 2, "three_wide", "--channels 1,3").err, "name only its own");
}

static void a_time_that_includes_the_hosts_is_marked(void **state) {
    (void)state;
    for (int waits = 0; waits < 2; waits++) {
        fake_reset();
        fake.waits = waits;
        const char *text =
            run_program("blur", 0, "--variant mine --size 9x9 --radius 1 --channels 1").out;
        assert_int_equal(count_of(text, "+100.0"), waits);
        assert_int_equal(count_of(text, "+ blur mine: it waits for the card"), waits);
    }
}

int main(void) {
    fake_register_variants();
    fake_register_mistakes();
    fake_register_misreadings();
    fake_register_probes();
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(the_flags_that_it_names_make_it_right),
        PROGRAM_TEST(a_cause_that_no_flag_stands_for_is_named),
        PROGRAM_TEST(floats_are_found_at_once_with_how_to_allow_them),
        PROGRAM_TEST(a_tolerance_is_only_for_users_kernels),
        PROGRAM_TEST(what_is_not_sure_says_so),
        PROGRAM_TEST(an_output_that_changes_afterwards_is_no_approximation),
        PROGRAM_TEST(each_reason_for_a_skip_has_its_count),
        PROGRAM_TEST(the_details_of_an_error_are_kept),
        SCRATCH_TEST(a_saved_diagnosis_names_no_folder),
        PROGRAM_TEST(a_kernel_and_its_rivals_keep_to_what_it_is_told),
        PROGRAM_TEST(a_time_that_includes_the_hosts_is_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
