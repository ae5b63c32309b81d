/* Whole runs, from the command line to the files and the exit status. */
#include "bench/plan/case.h"
#include "tests/fake/variants.h"
#include "tests/support/programs.h"
#include "tests/support/table.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define SMALL "--size 21x9 --channels 1 "

static printed blur(int status, const char *flags) {
    return run_program("blur", status, flags);
}

/* One column, as "a b c ". */
static const char *column_of(const char *csv, const char *name) {
    static char values[256];
    values[0] = '\0';
    for (int row = 0; row < table_rows(csv); row++) {
        snprintf(values + strlen(values), sizeof values - strlen(values), "%.20s ",
                 table_field(csv, row, name));
    }
    return values;
}

static void a_sweep_writes_a_row_for_each_case(void **state) {
    (void)state;
    assert_string_equal(blur(0, SMALL "--radius 1 --variant tuned,naive,cpu --csv out.csv").err,
                        "");
    const char *csv = read_file("out.csv").bytes;
    assert_string_equal(column_of(csv, "variant"), "cpu naive naive tuned ");
    assert_string_equal(column_of(csv, "block"), "auto 16x16 32x32 auto ");
    assert_string_equal(column_of(csv, "status"), "ok ok ok ok ");
    assert_string_equal(column_of(csv, "floor_kind"), " memory memory memory ");
    assert_near(table_number(csv, 3, "median_us"), FAKE_US, 0);
    assert_string_equal(table_field(csv, 3, "device"), FAKE_CARD_NAME " 0");
    assert_contains(table_field(csv, 0, "device"), "CPU: ");
    assert_contains(table_field(csv, 0, "command"), "--variant tuned,naive,cpu");
}

static void a_wrong_result_fails_the_run_and_the_rest_goes_on(void **state) {
    (void)state;
    const printed text = blur(1, SMALL "--radius 1,2 --variant tuned,unwritten,refuses --csv -");
    assert_string_equal(column_of(text.out, "status"), "ok skipped wrong ok skipped wrong ");
    assert_string_equal(column_of(text.out, "median_us"), "100.000   100.000   ");
    assert_contains(text.err, "wrong: blur unwritten, 21x9");
}

static void choices_are_axes_of_the_rows(void **state) {
    (void)state;
    const char *csv = blur(0, SMALL "--radius 2 --variant tuned --border clip,reflect101 "
                                    "--layout pitched,crop --csv -")
                          .out;
    assert_string_equal(column_of(csv, "status"), "ok ok ok ok ");
    assert_string_equal(column_of(csv, "border"), "clip clip reflect101 reflect101 ");
    assert_string_equal(column_of(csv, "layout"), "pitched crop pitched crop ");
    assert_string_equal(column_of(csv, "format"), "1 2 2 2 ");
    csv = blur(0, SMALL "--radius 2 --variant tuned --batch 1,3 --like opencv --csv -").out;
    assert_string_equal(column_of(csv, "rounding"), "nearest nearest ");
    assert_string_equal(column_of(csv, "bytes"), "378 1134 ");
}

static void a_built_in_variant_may_lack_a_choice_and_a_users_is_held_to_it(void **state) {
    (void)state;
    const char *csv =
        blur(1, SMALL "--radius 2 --variant coarse,mine,always_clips --border zero --csv -").out;
    assert_string_equal(column_of(csv, "status"), "skipped wrong ok ");
    assert_string_equal(table_field(csv, 0, "reason"), "it lacks --border zero");
}

static void a_write_beside_a_crop_or_a_packed_image_is_wrong(void **state) {
    (void)state;
    const char *csv =
        blur(1, SMALL "--radius 1 --variant into_padding,above --layout packed,crop --csv -").out;
    assert_string_equal(column_of(csv, "status"), "wrong wrong wrong wrong ");
}

static void a_case_too_large_for_the_card_is_a_skipped_row(void **state) {
    (void)state;
    fake.memory_bytes = 1 << 20;
    const char *csv = blur(0, "--size 8k,9x9 --channels 1 --radius 1 --variant tuned --csv -").out;
    assert_string_equal(column_of(csv, "status"), "skipped ok ");
    assert_string_equal(table_field(csv, 0, "reason"), "out of memory");
}

static void a_crash_is_named_and_earlier_rows_are_kept(void **state) {
    (void)state;
    const printed text = blur(1, SMALL "--radius 1,2,3 --variant tuned,crash --csv out.csv");
    assert_string_equal(column_of(read_file("out.csv").bytes, "status"), "ok ok ok error ");
    assert_contains(text.err, "blur crash, 21x9, 1 channel, radius 2: it crashed the CUDA context");
    assert_contains(text.err, "stopped after 4 of 6 cases");
    assert_contains(text.err, "--variant crash --size 21x9 --channels 1 --radius 2");
}

static void every_failing_device_call_fails_the_run(void **state) {
    (void)state;
    static const char flags[] =
        "--size 1x1 --channels 1 --radius 1 --variant mine --quick --output out.raw --csv -";
    blur(0, flags);
    fake_reset();
    blur(0, flags);
    for (int call = fake.calls; call > 0; call--) {
        fake_reset();
        fake.failing_call = call;
        assert_contains(blur(1, flags).err, FAKE_FAULT);
    }
}

static volatile sig_atomic_t interrupts;

static void count_interrupt(int number) {
    (void)number;
    interrupts++;
}

static void an_interrupt_finishes_the_case_and_is_passed_on(void **state) {
    (void)state;
    write_text("out.csv", "earlier");
    void (*before)(int) = signal(SIGINT, count_interrupt);
    const printed text = blur(1, SMALL "--radius 1,2,3 --variant interrupt --csv out.csv");
    signal(SIGINT, before);
    assert_int_equal(interrupts, 1);
    assert_contains(text.err, "interrupted after 2 of 3 cases");
    assert_contains(text.err, "out.csv.partial");
    assert_string_equal(read_file("out.csv").bytes, "earlier");
    assert_string_equal(column_of(read_file("out.csv.partial").bytes, "status"), "ok ok ");
}

static void output_is_the_variants_own_verified_result(void **state) {
    (void)state;
    blur(0, "--size 3x1 --pattern flat --variant coarse --output out.raw");
    assert_string_equal(read_file("out.raw").bytes, "\x84\x84\x84");
    assert_int_equal(fake.cold_samples, 0);
    assert_contains(blur(1, "--size 3x1 --variant off_by_one --output out.raw").err,
                    "out.raw was not written");
    assert_contains(blur(1, "--size 3x1 --variant refuses --output out.raw").err,
                    "needs a newer card");
    assert_string_equal(read_file("out.raw").bytes, "\x84\x84\x84");
}

static void bad_paths_are_found_before_the_card_is_opened(void **state) {
    (void)state;
    assert_contains(blur(2, "--csv /dev/null/out.csv").err, "cannot write /dev/null/out.csv");
    assert_contains(blur(2, "--output /dev/null/out.pgm --csv out.csv").err,
                    "cannot write /dev/null/out.pgm");
    assert_contains(blur(2, "--input missing.png --csv out.csv").err, "cannot read missing.png");
    assert_int_equal(fake.opened, -1);
    assert_int_equal(count_files("."), 0);
}

static void no_result_is_written_over_an_input(void **state) {
    (void)state;
    write_text("mask.csv", "1\n");
    write_text("in.ppm", "P6 1 1 255 abc");
    static const char *const clashes[] = {"--csv mask.csv", "--csv ./in.ppm", "--output in.ppm",
                                          "--output out.raw --csv out.raw"};
    for (int i = 0; i < COUNT(clashes); i++) {
        char flags[128];
        snprintf(flags, sizeof flags, "--variant cpu --input in.ppm --mask mask.csv %s",
                 clashes[i]);
        assert_contains(run_program("conv", 2, flags).err, "the same file");
    }
    assert_string_equal(read_file("mask.csv").bytes, "1\n");
    assert_string_equal(read_file("in.ppm").bytes, "P6 1 1 255 abc");
    assert_int_equal(count_files("."), 2);
}

static void without_a_gpu_only_the_cpu_runs(void **state) {
    (void)state;
    fake.state = PB_GPU_ABSENT;
    assert_contains(blur(1, SMALL "--csv out.csv").err, "--variant cpu");
    blur(1, SMALL "--check");
    blur(1, SMALL "--variant tuned --output out.pgm");
    assert_int_equal(count_files("."), 0);
    assert_string_equal(blur(0, "--cards").out, "");
    assert_contains(blur(0, SMALL "--output out.pgm").err, "using the cpu variant");
    assert_contains(blur(0, SMALL "--radius 1 --variant cpu").out, "CPU: ");
}

static void a_broken_driver_never_becomes_a_cpu_run(void **state) {
    (void)state;
    fake.state = PB_GPU_BROKEN;
    assert_contains(blur(1, SMALL "--csv out.csv").err, "the driver is broken");
    assert_contains(blur(1, SMALL "--output out.pgm").err, "the driver is broken");
    assert_contains(blur(1, "--cards").err, "the driver is broken");
    assert_int_equal(count_files("."), 0);
    blur(0, SMALL "--radius 1 --variant cpu");
}

static void the_card_is_chosen_and_warned_of(void **state) {
    (void)state;
    fake.cards = 2;
    assert_string_equal(blur(0, "--cards").out, "0\tFake GPU 0\n1\tFake GPU 1\n");
    assert_contains(blur(2, "--device 2").err, "there is no GPU 2; this machine has 2");
    const printed text = blur(0, SMALL "--radius 1 --variant tuned --device 1 --energy");
    assert_int_equal(fake.opened, 1);
    assert_contains(text.err, "no energy counter");
}

static double ten_and_a_half(const pb_variant *variant, const pb_job *job, bool cold) {
    (void)variant, (void)job, (void)cold;
    return 10.5;
}

static void a_coarse_timer_is_measured_and_seen_through(void **state) {
    (void)state;
    static const double ticks[] = {0.032, 1.024, 2.048, 32};
    fake.time_us = ten_and_a_half;
    for (int i = 0; i < COUNT(ticks); i++) {
        fake.tick_us = ticks[i];
        const char *csv =
            blur(0, SMALL "--radius 0,1,2,3,4,5,6,7 --variant tuned,naive --csv -").out;
        for (int row = 0; row < table_rows(csv); row++) {
            const double us = table_number(csv, row, "median_us");
            const double open_us = table_number(csv, row, "ci_pct") / 100 * us;
            assert_near(table_number(csv, row, "tick_us"), ticks[i], 0);
            assert_near(us, 10.5, ticks[i] < 3 ? 0.02 * 10.5 : open_us);
            assert_true(open_us > 0.49 * ticks[i]);
        }
    }
}

static int looks, first_busy_look, last_busy_look;

static bool scripted_contention(void) {
    looks++;
    return looks >= first_busy_look && looks <= last_busy_look;
}

/* One look opens the run, and one ends each of the floor's three probes and each case. */
static printed contended_between(int first, int last) {
    looks = 0;
    first_busy_look = first;
    last_busy_look = last;
    fake.contended = scripted_contention;
    return blur(0, SMALL "--radius 1,2,3,4,5 --variant tuned --csv -");
}

static void rows_are_marked_while_another_process_is_there(void **state) {
    (void)state;
    const printed late = contended_between(7, 99);
    assert_string_equal(column_of(late.out, "contended"), "0 0 1 1 1 ");
    assert_contains(late.err, "warning: another process is using Fake GPU 0");
    assert_contains(late.err, "!100.0");
    assert_contains(late.err, "! another process was on the card during 3 cases");
    assert_string_equal(column_of(contended_between(6, 6).out, "contended"), "0 1 1 0 0 ");
    assert_lacks(contended_between(99, 99).err, "another process");
}

static void a_contended_floor_marks_its_rows_and_is_measured_again(void **state) {
    (void)state;
    assert_string_equal(column_of(contended_between(2, 2).out, "contended"), "1 0 0 0 0 ");
}

static void every_table_shows_a_declared_difference(void **state) {
    (void)state;
    static const char *const runs[] = {"--radius 1", "--radius 1 --check",
                                       "--radius 1,2,3 --size 9x9,21x9,33x9 --cache cold,warm"};
    static const pb_variant silent = {"blur", "silent",
                                      .differs = {.tolerance = 2, .border = true}};
    assert_string_equal(pb_label_deviation(&silent).text,
                        "has another border rule; may be off by 2");
    for (int i = 0; i < COUNT(runs); i++) {
        char flags[128];
        snprintf(flags, sizeof flags, SMALL "--variant naive,peer %s", runs[i]);
        assert_contains(blur(0, flags).out, "* blur peer: another border\n");
    }
    assert_contains(blur(0, SMALL "--radius 1 --variant peer").out, "*100.0");
}

static void under_a_profiler_no_time_is_published(void **state) {
    (void)state;
    static const char *const signs[] = {"NV_COMPUTE_PROFILER_PERFWORKS_DIR",
                                        "NSYS_PROFILING_SESSION_ID"};
    for (int i = 0; i < COUNT(signs); i++) {
        setenv(signs[i], "1", 1);
        assert_contains(blur(2, SMALL "--variant tuned").err, "add --profile");
        const char *csv = blur(0, SMALL "--radius 1 --variant tuned --profile --csv -").out;
        unsetenv(signs[i]);
        assert_string_equal(column_of(csv, "status"), "ok ");
        assert_string_equal(column_of(csv, "median_us"), " ");
        assert_lacks(fake.ranges, "floor");
    }
}

static void a_profile_takes_the_ways_that_are_named(void **state) {
    (void)state;
#define WAYS SMALL "--variant ways --profile --csv - --radius 1,2,3"
    const char *csv = blur(0, WAYS " --ways second||second").out;
    assert_string_equal(column_of(csv, "way"), "second first second ");
    csv = blur(1, WAYS " --ways third|sec").out;
    assert_string_equal(column_of(csv, "status"), "wrong error ok ");
    assert_string_equal(table_field(csv, 1, "reason"), "it has no way of that name");
    assert_contains(blur(1, SMALL "--radius 1 --variant tuned --profile --ways first").err,
                    "no way");
    assert_contains(blur(2, WAYS " --ways |||first").err, "more ways than there are cases, 3");
    assert_contains(blur(2, SMALL "--variant ways --ways first").err, "only with --profile");
}

static void a_named_way_may_be_one_that_a_plan_would_not_choose(void **state) {
    (void)state;
    const char *csv =
        blur(0, SMALL "--radius 1,2 --variant plans --profile --csv - --ways other").out;
    assert_string_equal(column_of(csv, "way"), "other measured ");
}

static void probes_have_no_cpu_variant_and_no_floor(void **state) {
    (void)state;
    const char *csv = run_program("device", 0, "--op copy --size 128x64 --csv -").out;
    assert_string_equal(column_of(csv, "role"), "probe probe ");
    assert_string_equal(column_of(csv, "bytes"), "16384 16384 ");
    assert_string_equal(column_of(csv, "floor_us"), "  ");
}

/* Last, as a variant cannot be taken out of the registry. */
static void a_variant_may_not_take_anothers_name(void **state) {
    (void)state;
    pb_register(pb_find_variant("blur", "naive"));
    assert_contains(blur(2, "--list").err, "'naive' has a name that is taken");
}

static double slow_windows(const pb_variant *variant, const pb_job *job, bool cold) {
    (void)variant, (void)cold;
    return 2e4 * (2 * job->radius + 1) * (2 * job->radius + 1);
}

static void a_display_s_time_limit_is_not_reached(void **state) {
    (void)state;
    for (int limited = 0; limited < 2; limited++) {
        fake_reset();
        fake.has_timeout = limited;
        fake.time_us = slow_windows;
        const char *text =
            run_program("blur", 0, "--variant tuned --size 9x9 --channels 1 --radius 1,3,4 --quick")
                .out;
        assert_contains(text, "980000");
        assert_contains(text, limited ? "skipped  it may run into the time limit" : "1620000");
    }
}

int main(void) {
    fake_register_variants();
    fake_register_probes();
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(a_sweep_writes_a_row_for_each_case),
        PROGRAM_TEST(a_wrong_result_fails_the_run_and_the_rest_goes_on),
        PROGRAM_TEST(choices_are_axes_of_the_rows),
        PROGRAM_TEST(a_built_in_variant_may_lack_a_choice_and_a_users_is_held_to_it),
        PROGRAM_TEST(a_write_beside_a_crop_or_a_packed_image_is_wrong),
        PROGRAM_TEST(a_case_too_large_for_the_card_is_a_skipped_row),
        PROGRAM_TEST(a_crash_is_named_and_earlier_rows_are_kept),
        PROGRAM_TEST(every_failing_device_call_fails_the_run),
        PROGRAM_TEST(an_interrupt_finishes_the_case_and_is_passed_on),
        PROGRAM_TEST(output_is_the_variants_own_verified_result),
        PROGRAM_TEST(bad_paths_are_found_before_the_card_is_opened),
        PROGRAM_TEST(no_result_is_written_over_an_input),
        PROGRAM_TEST(without_a_gpu_only_the_cpu_runs),
        PROGRAM_TEST(a_broken_driver_never_becomes_a_cpu_run),
        PROGRAM_TEST(the_card_is_chosen_and_warned_of),
        PROGRAM_TEST(a_coarse_timer_is_measured_and_seen_through),
        PROGRAM_TEST(rows_are_marked_while_another_process_is_there),
        PROGRAM_TEST(a_contended_floor_marks_its_rows_and_is_measured_again),
        PROGRAM_TEST(every_table_shows_a_declared_difference),
        PROGRAM_TEST(under_a_profiler_no_time_is_published),
        PROGRAM_TEST(a_profile_takes_the_ways_that_are_named),
        PROGRAM_TEST(a_named_way_may_be_one_that_a_plan_would_not_choose),
        PROGRAM_TEST(probes_have_no_cpu_variant_and_no_floor),
        PROGRAM_TEST(a_display_s_time_limit_is_not_reached),
        PROGRAM_TEST(a_variant_may_not_take_anothers_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
