/* An operation that a user declares, in whole runs on the fake device. */
#include "tests/fake/variants.h"
#include "tests/support/programs.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

#include <string.h>

static const char *formats(pb_args *args) {
    args->out.width -= (int)pb_number(args->params, "cut_off");
    return NULL;
}

static bool reference(const pb_args *args) {
    const size_t skipped = pb_row_bytes(args->in) - pb_row_bytes(args->out);
    assert_int_equal(args->in.batch, 1);
    for (int y = 0; y < (int)pb_row_count(args->out); y++) {
        memcpy(pb_row_u8(args->out, y), pb_row_u8(args->in, y) + skipped, pb_row_bytes(args->out));
    }
    return true;
}

static const pb_param params[] = {
    {"cut_off", "pixels", PB_KIND_WHOLE, .most = 9, .swept = "1,02"},
    {"tint", "unused", PB_KIND_TRIPLE, .usual = "0.123456789,-1234567.89,1e-30"},
    {0}};

static const pb_op crop = {"crop",
                           "all but the left columns",
                           "u16,f16,bf16,i32",
                           "chw,hwc",
                           "3,9",
                           .batches = true,
                           .params = params,
                           .formats = formats,
                           .reference = reference,
                           .sizes = "20x10"};

static const char *right(const pb_job *job) {
    return fake_run(&crop, job);
}

static const char *spoils_last(const pb_job *job) {
    PB_TRY(right(job));
    pb_row_u8(job->out, (int)pb_row_count(job->out) - 1)[pb_row_bytes(job->out) - 1] ^= 0x20;
    return NULL;
}

PB_VARIANT_NAMED(right_one, "crop", "right", .launch = right, .follows = PB_ALL_CHOICES)
PB_VARIANT_NAMED(wrong_one, "crop", "wrong", .launch = spoils_last)

static printed run(const pb_op *op, int status, const char *flags) {
    pb_register_op(op);
    const printed said = run_program(op == &crop ? "crop" : "blur", status, flags);
    pb_unregister_op(op);
    return said;
}

static void it_gets_flags_help_and_rows(void **state) {
    (void)state;
    assert_contains(run(&crop, 0, "--help").out, "--cut-off LIST    pixels");
    assert_contains(run(&crop, 2, "--cut-off 10").err, "'10' is not from 0 to 9");
    const char *csv = run(&crop, 0, "--variant right --channels 3 --batch 4 --csv -").out;
    assert_string_equal(table_field(csv, 1, "cut_off"), "2");
    assert_string_equal(table_field(csv, 1, "tint"), "0.123456789,-1234567.89,1e-30");
    assert_string_equal(table_field(csv, 1, "params"), "cut_off tint");
    assert_string_equal(table_field(csv, 1, "order"), "chw");
    assert_string_equal(table_field(csv, 1, "format"), "3");
    assert_near(table_number(csv, 1, "bytes"), 2 * 3 * 4 * 10 * (20 + 18), 0);
    assert_true(table_number(csv, 1, "floor_us") > 0);
}

static void every_format_is_checked_in_batches(void **state) {
    (void)state;
    const char *csv = run(&crop, 0, "--variant right --check --quick --csv -").out;
    assert_contains(csv, "this image is too small to have a result");
    run(&crop, 0,
        "--variant right --type u16,f16,bf16,i32 --order chw,hwc --batch 3 --layout crop --quick");
    static const char *const formats[] = {"u16", "f16", "bf16 --order hwc", "i32"};
    for (int i = 0; i < COUNT(formats); i++) {
        char flags[128];
        snprintf(flags, sizeof flags, "--variant wrong --channels 3 --batch 2 --type %s",
                 formats[i]);
        const char *text = run(&crop, 1, flags).err;
        assert_contains(text, "1 of 1140 values are wrong; pixel (18, 9) of image 1, channel 2");
        assert_contains(text, "--cut-off 1 --batch 2");
    }
}

static void a_wrong_declaration_is_refused(void **state) {
    (void)state;
    const struct {
        pb_op op;
        const char *cause;
    } cases[] = {
        {{.name = "mine"}, "needs .name and .reference"},
        {{"blur", .reference = reference}, "its name is taken"},
        {{"My op", .reference = reference}, "is no name"},
        {{"mine", .types = "uint8", .reference = reference}, "type: 'uint8' is not one of u8"},
        {{"mine", .radius = {3, .swept = "4"}, .reference = reference}, "above the limit of 3"},
        {{"mine", .params = (pb_param[]){{.name = "bytes"}, {0}}, .reference = reference}, "taken"},
        {{"mine", .params = (pb_param[]){{"k", .kind = PB_KIND_WHOLE, .usual = "1.5"}, {0}},
          .reference = reference},
         "k: '1.5' is not a whole number"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        assert_contains(run(&cases[i].op, 2, "--list").err, cases[i].cause);
    }
}

int main(void) {
    fake_register_probes();
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(it_gets_flags_help_and_rows),
        PROGRAM_TEST(every_format_is_checked_in_batches),
        PROGRAM_TEST(a_wrong_declaration_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
