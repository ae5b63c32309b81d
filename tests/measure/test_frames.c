/* Streams of frames, as whole runs on the fake device. */
#include "kernels/registry.h"
#include "ref/gauss.h"
#include "ref/gray.h"
#include "ref/resize.h"
#include "tests/fake/variants.h"
#include "tests/support/programs.h"
#include "tests/support/table.h"

#include <stdio.h>
#include <string.h>

#define SMALL "--size 20x10 --csv - "

enum { UP_US = 600 / FAKE_PCIE_BYTES_PER_US, DOWN_US = 200 / FAKE_PCIE_BYTES_PER_US };
enum { GAUSS_US = 130, GRAY_US = 110, TRIP_US = UP_US + GAUSS_US + GRAY_US + DOWN_US };

static int gray_launches, spoilt_from;
static uint64_t seen[64];

static const char *gauss(const pb_job *job) {
    fake_spend(job->stream, GAUSS_US);
    return fake_run(&pb_op_gauss, job);
}

static const char *gray(const pb_job *job) {
    fake_spend(job->stream, GRAY_US);
    PB_TRY(fake_run(&pb_op_gray, job));
    PB_TRY(pb_device_checksum(job->in.data, pb_image_bytes(job->in), &seen[gray_launches % 64]));
    *(uint8_t *)job->out.data ^= ++gray_launches >= spoilt_from ? 64 : 0;
    return NULL;
}

static const char *resize(const pb_job *job) {
    fake_spend(job->stream, GRAY_US);
    return fake_run(&pb_op_resize, job);
}

static printed frames(int status, const char *flags, int first_spoilt) {
    gray_launches = 0;
    spoilt_from = first_spoilt ? first_spoilt : INT32_MAX;
    return run_program("frames", status, flags);
}

static void each_technique_has_its_rate_latency_and_floor(void **state) {
    (void)state;
    static const struct {
        const char *variant, *floor_kind;
        double us, latency_us, floor_us;
    } rows[] = {{"pageable", "upload", TRIP_US, TRIP_US, UP_US},
                {"pinned", "upload", TRIP_US, TRIP_US, UP_US},
                {"overlapped", "upload", UP_US, 3 * UP_US, UP_US},
                {"graph", "upload", UP_US, 3 * UP_US, UP_US},
                {"resident", "memory", GAUSS_US + GRAY_US, GAUSS_US + GRAY_US, 2 * FAKE_US}};
    const char *csv = frames(0, SMALL, 0).out;
    assert_int_equal(table_rows(csv), COUNT(rows));
    for (int i = 0; i < COUNT(rows); i++) {
        assert_string_equal(table_field(csv, i, "variant"), rows[i].variant);
        assert_string_equal(table_field(csv, i, "chain"), "gauss,gray");
        assert_string_equal(table_field(csv, i, "format"), "1");
        assert_string_equal(table_field(csv, i, "floor_kind"), rows[i].floor_kind);
        assert_near(table_number(csv, i, "median_us"), rows[i].us, 0);
        assert_near(table_number(csv, i, "frames_per_s"), 1e6 / rows[i].us, 0.1);
        assert_near(table_number(csv, i, "latency_us"), rows[i].latency_us, 0);
        assert_near(table_number(csv, i, "latency_p99_us"), rows[i].latency_us, 0);
        assert_near(table_number(csv, i, "floor_us"), rows[i].floor_us, 0);
        assert_string_equal(table_field(csv, i, "limit"), i < 4 ? "pcie" : "");
    }
}

static void every_frame_of_the_clip_is_another(void **state) {
    (void)state;
    frames(0, SMALL "--profile --pattern flat --variant pinned", 0);
    const int count = gray_launches / 3; /* stage by stage, verified, and profiled */
    assert_true(count * 800 >= 3 * FAKE_L2_BYTES);
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            assert_int_not_equal(seen[i], seen[j]);
        }
    }
}

static void a_wrong_stage_is_named_and_has_no_time(void **state) {
    (void)state;
    const char *csv = frames(1, SMALL "--variant graph", 3).out;
    assert_string_equal(table_field(csv, 0, "status"), "wrong");
    assert_contains(table_field(csv, 0, "reason"), "gray of frame 2: ");
    assert_string_equal(table_field(csv, 0, "median_us"), "");
}

static void the_timed_pass_is_verified_too(void **state) {
    (void)state;
    const char *csv = frames(1, SMALL "--variant resident", 50).out;
    assert_contains(table_field(csv, 0, "reason"), "the result of frame 0: ");
    assert_string_equal(table_field(csv, 0, "frames_per_s"), "");
}

static void a_lost_upload_or_download_is_seen(void **state) {
    (void)state;
    for (int lost = 9; lost <= 10; lost++) {
        fake_reset();
        fake.lost_copy = lost;
        const char *csv = frames(1, SMALL "--variant overlapped", 0).out;
        assert_contains(table_field(csv, 0, "reason"), "the result of frame 4: ");
    }
}

static void frames_and_stages_have_ranges(void **state) {
    (void)state;
    frames(0, SMALL "--check --variant pinned", 0);
    assert_contains(fake.ranges, "verify(frame(upload()gauss()gray()download())frame(");
    fake.ranges[0] = '\0';
    frames(0, SMALL "--profile --variant resident", 0);
    assert_contains(fake.ranges, "plan()");
    assert_contains(fake.ranges,
                    ")frames_resident_auto_r4_20x10_c3_chain_gauss_gray(profile(frame(");
}

static void another_chain_is_of_format_2(void **state) {
    (void)state;
    const char *csv = frames(0, SMALL "--variant resident --chain 'Gray, gauss,gauss'", 0).out;
    assert_string_equal(table_field(csv, 0, "chain"), "gray,gauss,gauss");
    assert_string_equal(table_field(csv, 0, "format"), "2");
    assert_near(table_number(csv, 0, "median_us"), GRAY_US + 2 * GAUSS_US, 0);
}

static void a_chain_that_cannot_run_is_refused_with_the_cause(void **state) {
    (void)state;
    assert_contains(frames(2, "--chain gray,gray", 0).err, "gray cannot take the result of gray");
    assert_contains(frames(2, "--chain gauss,grey", 0).err, "gray");
    assert_contains(frames(2, "--chain 'gauss gray'", 0).err, "'gauss gray' is not one of");
    assert_contains(frames(2, "--chain gauss,,gray", 0).err, "empty item");
    assert_contains(frames(2, "--chain gauss,conv", 0).err, "conv cannot take");
    assert_contains(frames(2, "--chain blur,blur,blur,blur,blur,blur,blur", 0).err, "at most 6");
    assert_contains(frames(2, "--channels 1", 0).err, "'1' is not one of 3");
    assert_contains(run_program("blur", 2, "--chain gauss").err, "--chain");
}

static void no_failing_call_leaks_or_passes(void **state) {
    (void)state;
    frames(0, SMALL "--check --variant graph", 0);
    const int calls = fake.calls;
    for (int failing = 1; failing <= calls; failing += 1 + failing / 40) {
        fake_reset();
        fake.failing_call = failing;
        assert_contains(frames(1, SMALL "--check --variant graph", 0).err, FAKE_FAULT);
    }
}

static void a_stream_has_watts_and_joules(void **state) {
    (void)state;
    fake.joules_at = fake_200_watts;
    const char *unasked = frames(0, "--size 4k --chain gray --variant resident --csv -", 0).out;
    assert_string_equal(table_field(unasked, 0, "watts"), "");
    const char *csv = frames(0, SMALL "--variant pinned --energy", 0).out;
    assert_near(table_number(csv, 0, "watts"), 200, 0);
    assert_true(table_number(csv, 0, "joules") > 0);
}

static void a_last_resize_takes_its_flags(void **state) {
    (void)state;
    const char *csv = frames(0,
                             SMALL "--chain gauss,resize --to 7x5 --out-type f16 --out-order chw "
                                   "--boxes 2 --variant pinned",
                             0)
                          .out;
    assert_string_equal(table_field(csv, 0, "to"), "7x5");
    assert_string_equal(table_field(csv, 0, "format"), "3");
    assert_near(table_number(csv, 0, "bytes"), 20 * 10 * 3 + 2 * 7 * 5 * 3 * 2, 0);
    assert_contains(frames(2, SMALL "--chain resize,gray --to 7x5", 0).err, "--to");
}

int main(void) {
    static const pb_variant stages[] = {{"gauss", "tuned", "", PB_TUNED, .launch = gauss},
                                        {"gray", "tuned", "", PB_TUNED, .launch = gray},
                                        {"resize", "tuned", "", PB_TUNED, .launch = resize}};
    for (int i = 0; i < COUNT(stages); i++) {
        pb_register(&stages[i]);
    }
    fake_register_probes();
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(each_technique_has_its_rate_latency_and_floor),
        PROGRAM_TEST(every_frame_of_the_clip_is_another),
        PROGRAM_TEST(a_wrong_stage_is_named_and_has_no_time),
        PROGRAM_TEST(the_timed_pass_is_verified_too),
        PROGRAM_TEST(a_lost_upload_or_download_is_seen),
        PROGRAM_TEST(frames_and_stages_have_ranges),
        PROGRAM_TEST(another_chain_is_of_format_2),
        PROGRAM_TEST(a_last_resize_takes_its_flags),
        PROGRAM_TEST(a_chain_that_cannot_run_is_refused_with_the_cause),
        PROGRAM_TEST(no_failing_call_leaks_or_passes),
        PROGRAM_TEST(a_stream_has_watts_and_joules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
