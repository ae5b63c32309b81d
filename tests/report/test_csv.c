/* A row's fields, and the file that holds the rows. */
#include "bench/report/rows.h"
#include "ref/blur.h"
#include "ref/conv.h"
#include "tests/fake/variants.h"
#include "tests/support/cases.h"
#include "tests/support/scratch.h"
#include "tests/support/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const pb_device card = {
    "Card", "D", "T", {86, 28, 0, 24000000}, .memory_bytes = 12000000000};
static pb_inputs inputs;
static const pb_provenance run = {&inputs, &card, "run --quick", NULL, "CPU: Chip", "now"};
static pb_error error;

static pb_result timed(pb_case item) {
    return (pb_result){.item = item, .timing.stats = {20, 190, 195, 200, 210, 0.5}, .halo = -1};
}

static const char *csv_of(const pb_result *result) {
    FILE *file = open_file("row.csv", "w");
    pb_print_header(file);
    pb_print_row(file, &run, result);
    fclose(file);
    const char *text = read_file("row.csv").bytes;
    assert_int_equal(table_rows(text), 1);
    return text;
}

/* `want` alternates columns and their values. */
static void assert_fields(const pb_result *result, const char *const *want) {
    const char *text = csv_of(result);
    for (; *want; want += 2) {
        if (strcmp(table_field(text, 0, want[0]), want[1]) != 0) {
            fail_msg("%s is '%s', not '%s'", want[0], table_field(text, 0, want[0]), want[1]);
        }
    }
}

#define ASSERT_FIELDS(result, ...) assert_fields(&(result), (const char *[]){__VA_ARGS__, NULL})

static void a_stored_command_names_no_folder(void **state) {
    (void)state;
    char *words[] = {"/home/ann/bin/pixbench-conv",
                     "--input",
                     "/home/ann/a=b/my photo.png",
                     "--mask=clients/k.csv",
                     "--quick",
                     "--diagnosis",
                     "ann",
                     "--csv",
                     "../ann/rows.csv",
                     "--diagnosis=/home/ann",
                     "--ways=mma/4|fma",
                     "--size",
                     "4k"};
    char *command = pb_join_words(COUNT(words), words);
    assert_string_equal(command,
                        "pixbench-conv --input 'my photo.png' --mask=k.csv --quick "
                        "--diagnosis . --csv rows.csv --diagnosis=. --ways='mma/4|fma' --size 4k");
    free(command);
}

static void a_stored_error_names_no_folder(void **state) {
    (void)state;
    pb_result result = {.item = {.problem = {.op = &pb_op_blur}, .variant = &pb_cpu_variant},
                        .status = PB_ERROR,
                        .reason =
                            "OSError: /home/ann/lib.so: no '/home/ann b/w.npy' for clients/x.png",
                        .detail = "File \"/home/ann b/k.py\", line 2\n  y = a/b / c // 2 /3\n"};
    inputs.image_path = "clients/x.png";
    ASSERT_FIELDS(result, "reason", "OSError: lib.so: no 'w.npy' for x.png", "detail",
                  "File \"k.py\", line 2\n  y = a/b / c // 2 /3\n");
    inputs.image_path = NULL;
}

static void a_timed_row(void **state) {
    (void)state;
    pb_result result = timed(case_of(&pb_op_conv, "tuned", 2000, 500, 2));
    result.floor = (pb_floor){.us = 150, .kind = "fma"};
    result.facts = (pb_launch_facts){2, 40, 1024, 0.5, 4, 32, .limit = "registers"};
    result.halo = 0.25;
    result.timing.sensors = (pb_sensors){1980, "none"};
    result.timing.joules = 0.125;
    ASSERT_FIELDS(result, "op", "conv", "variant", "tuned", "block", "auto", "radius", "2", "width",
                  "2000", "height", "500", "channels", "3", "input", "noise", "mask", "seeded",
                  "cache", "cold");
    ASSERT_FIELDS(result, "device", "Card", "role", "tuned", "status", "ok", "reason", "",
                  "psnr_db", "", "floor_kind", "fma", "throttle", "none");
    ASSERT_FIELDS(result, "format", "1", "command", "run --quick", "started", "now", "driver", "D",
                  "toolkit", "T", "arch", "sm_86", "memory_bytes", "12000000000");
    static const struct {
        const char *column;
        double value;
    } numbers[] = {{"median_us", 200},   {"min_us", 190},
                   {"p25_us", 195},      {"p75_us", 210},
                   {"samples", 20},      {"ci_pct", 0.5},
                   {"floor_us", 150},    {"floor_share", 0.75},
                   {"bytes", 24e6},      {"flops", 150e6},
                   {"mpix_per_s", 5000}, {"gb_per_s", 120},
                   {"gflop_per_s", 750}, {"kernels", 2},
                   {"registers", 40},    {"shared_bytes", 1024},
                   {"occupancy", 0.5},   {"halo_overhead", 0.25},
                   {"fits_l2", 1},       {"sm_clock_mhz", 1980},
                   {"joules", 0.125},    {"sms", 28},
                   {"l2_bytes", 24e6}};
    const char *text = csv_of(&result);
    for (int i = 0; i < COUNT(numbers); i++) {
        assert_near(table_number(text, 0, numbers[i].column), numbers[i].value, 0);
    }
}

static void what_was_not_measured_is_empty(void **state) {
    (void)state;
    const pb_result wrong = {.item = case_of(&pb_op_blur, "naive", 30000, 40000, 1),
                             .status = PB_WRONG,
                             .reason = "1 value, \"wrong\"",
                             .halo = -1,
                             .floor.us = 5};
    ASSERT_FIELDS(wrong, "status", "wrong", "reason", wrong.reason, "block", "16x16", "bytes",
                  "2400000000", "fits_l2", "0");
    ASSERT_FIELDS(wrong, "median_us", "", "samples", "", "floor_share", "", "gb_per_s", "", "flops",
                  "", "mask", "", "registers", "", "halo_overhead", "", "joules", "");
    pb_result cpu = timed(case_of(&pb_op_blur, "cpu", 4, 4, 1));
    cpu.timing.stats.median = 0;
    ASSERT_FIELDS(cpu, "device", "CPU: Chip", "cache", "warm", "floor_us", "", "fits_l2", "",
                  "gb_per_s", "");
}

static void deviations_are_stated(void **state) {
    (void)state;
    pb_result result = timed(case_of(&pb_op_blur, "coarse", 10, 10, 1));
    result.difference = (pb_difference){.judged = 100, .squared_error = 0.01};
    assert_near(table_number(csv_of(&result), 0, "psnr_db"), 40, 0);
    result = timed(case_of(&pb_op_blur, "peer", 10, 10, 1));
    ASSERT_FIELDS(result, "differs", "another border", "role", "peer");
}

static void any_file_name_stays_text(void **state) {
    (void)state;
    static const char marks[] = "a=+-@'\",;\t\r\n `<\xc3\xa9";
    pb_result result = timed(case_of(&pb_op_blur, "tuned", 4, 4, 1));
    result.item.problem.pattern = PB_FROM_FILE;
    for (int trial = 0; trial < 300; trial++) {
        static char guarded[8];
        memset(guarded, 0, sizeof guarded);
        guarded[0] = '\'';
        char *name = guarded + 1;
        for (int i = random_below(5); i >= 0; i--) {
            name[i] = marks[random_below(COUNT(marks) - 1)];
        }
        inputs.image_path = name;
        unlink("row.csv");
        ASSERT_FIELDS(result, "input", strchr("=+-@'\t\r", name[0]) ? guarded : name);
    }
}

static void start(const char *path, pb_csv *csv, int rows) {
    if (!pb_csv_open(path, csv, &error)) {
        fail_msg("%s", error.text);
    }
    const pb_result result = timed(case_of(&pb_op_blur, "tuned", 4, 4, 1));
    while (rows-- > 0) {
        assert_true(pb_csv_add(csv, &run, &result, &error));
    }
}

static void write_run(const char *path, int rows, bool succeeded) {
    pb_csv csv;
    start(path, &csv, rows);
    assert_true(pb_csv_close(&csv, succeeded, &error));
}

static int rows_in(const char *path) {
    return table_rows(read_file(path).bytes);
}

static void rows_are_in_the_file_at_once(void **state) {
    (void)state;
    pb_csv csv;
    start("out.csv", &csv, 2);
    assert_int_equal(rows_in("out.csv"), 2);
    assert_true(pb_csv_close(&csv, false, &error));
    assert_int_equal(rows_in("out.csv"), 2);
}

static void only_a_run_that_succeeds_replaces_an_earlier_one(void **state) {
    (void)state;
    write_run("out.csv", 0, false);
    assert_int_equal(count_files("."), 0);
    write_run("out.csv", 1, true);
    write_run("out.csv", 0, false);
    write_run("out.csv", 2, false);
    write_run("out.csv", 3, false);
    assert_int_equal(rows_in("out.csv"), 1);
    write_run("out.csv", 4, true);
    assert_int_equal(rows_in("out.csv"), 4);
    assert_int_equal(rows_in("out.csv.partial"), 2);
    assert_int_equal(rows_in("out.csv.partial-2"), 3);
    assert_int_equal(count_files("."), 3);
}

static void a_link_stays_a_link(void **state) {
    (void)state;
    assert_int_equal(symlink("target.csv", "out.csv"), 0);
    for (int rows = 0; rows <= 2; rows++) {
        write_run("out.csv", rows, rows > 0);
        struct stat entry;
        assert_true(lstat("out.csv", &entry) == 0 && S_ISLNK(entry.st_mode));
        assert_int_equal(count_files("."), rows > 0 ? 2 : 1);
    }
    assert_int_equal(rows_in("target.csv"), 2);
}

static void a_second_writer_is_turned_away(void **state) {
    (void)state;
    for (int rows = 1; rows <= 2; rows++) {
        pb_csv first;
        pb_csv second;
        start("out.csv", &first, rows);
        assert_false(pb_csv_open("out.csv", &second, &error));
        assert_contains(error.text, "another run is writing it");
        assert_true(pb_csv_close(&first, true, &error));
        assert_int_equal(rows_in("out.csv"), rows);
    }
}

static void a_full_disk_leaves_whole_rows(void **state) {
    (void)state;
    pb_csv csv;
    start("out.csv", &csv, 2);
    limit_file_size(read_file("out.csv").size + 10);
    const pb_result result = timed(case_of(&pb_op_blur, "tuned", 4, 4, 1));
    assert_false(pb_csv_add(&csv, &run, &result, &error));
    assert_contains(error.text, "cannot write out.csv: File too large");
    assert_true(pb_csv_close(&csv, false, &error));
    limit_file_size(10);
    assert_false(pb_csv_open("out.csv", &csv, &error));
    assert_false(pb_csv_open("new.csv", &csv, &error));
    assert_int_equal(rows_in("out.csv"), 2);
    assert_int_equal(count_files("."), 1);
}

int main(void) {
    fake_register_variants();
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_stored_command_names_no_folder),
        SCRATCH_TEST(a_stored_error_names_no_folder),
        SCRATCH_TEST(a_timed_row),
        SCRATCH_TEST(what_was_not_measured_is_empty),
        SCRATCH_TEST(deviations_are_stated),
        SCRATCH_TEST(any_file_name_stays_text),
        SCRATCH_TEST(rows_are_in_the_file_at_once),
        SCRATCH_TEST(only_a_run_that_succeeds_replaces_an_earlier_one),
        SCRATCH_TEST(a_link_stays_a_link),
        SCRATCH_TEST(a_second_writer_is_turned_away),
        SCRATCH_TEST(a_full_disk_leaves_whole_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
