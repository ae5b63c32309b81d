#include "bench/measure/measure.h"
#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/gray.h"
#include "ref/histeq.h"
#include "ref/hsv.h"
#include "ref/probes.h"
#include "tests/fake/variants.h"
#include "tests/support/bench.h"

#include <string.h>

enum { SIDE = 128, PIXELS = SIDE * SIDE, BYTES_PER_US = 1024, FLOPS_PER_US = 8192 };

static pb_floors floors;
static double tensor_speed = 2; /* over FP32's */

static double flops(const pb_op *op, const pb_job *job) {
    pb_cost cost = {0};
    op->cost(&(pb_args){.out = job->out}, &cost);
    return cost.flops;
}

static const char *last_timed;

/* `slow` takes twice as long as `fast`, and warm half as long as cold. */
static double card_time(const pb_variant *variant, const pb_job *job, bool cold) {
    last_timed = variant->op;
    if (strcmp(variant->op, "fma") == 0) {
        return flops(&pb_op_fma, job) / FLOPS_PER_US;
    }
    if (strcmp(variant->op, "tensor") == 0) {
        return flops(&pb_op_tensor, job) / FLOPS_PER_US / tensor_speed;
    }
    return (double)(pb_image_bytes(job->in) + pb_image_bytes(job->out)) / BYTES_PER_US *
           (strcmp(variant->name, "slow") == 0 ? 2 : 1) * (cold ? 1 : 0.5);
}

static pb_floor floor_of(const pb_op *op, int channels, int radius, bool warm) {
    pb_case item = case_of(op, "cpu", SIDE, SIDE, radius);
    item.problem.channels = channels;
    item.warm = warm;
    fake.time_us = card_time;
    fake.ranges[0] = '\0';
    pb_floor floor;
    pb_result failure;
    assert_true(pb_floor_of(&floors, &bench_operands, &item, &floor, &failure));
    return floor;
}

static void it_is_the_fastest_mover_of_the_compulsory_bytes(void **state) {
    (void)state;
    static const struct {
        const pb_op *op;
        int channels, bytes_a_pixel;
        const char *mover;
    } cases[] = {{&pb_op_blur, 1, 2, "copy"},         {&pb_op_blur, 4, 8, "copy"},
                 {&pb_op_gray, 3, 4, "move_3_1"},     {&pb_op_histeq, 3, 9, "move_2_1"},
                 {&pb_op_rgb2hsv, 3, 15, "move_1_4"}, {&pb_op_hsv2rgb, 3, 15, "move_4_1"},
                 {&pb_op_histogram, 1, 1, "read"}};
    floors = (pb_floors){0};
    for (int i = 0; i < COUNT(cases); i++) {
        const pb_floor floor = floor_of(cases[i].op, cases[i].channels, 0, false);
        assert_near(floor.us, (double)cases[i].bytes_a_pixel * PIXELS / BYTES_PER_US, 0.1);
        assert_string_equal(floor.kind, "memory");
        assert_string_equal(last_timed, cases[i].mover);
    }
}

static void it_is_measured_once_for_each_cache_setting(void **state) {
    (void)state;
    floors = (pb_floors){0};
    assert_near(floor_of(&pb_op_blur, 1, 1, false).us, 32, 0);
    assert_near(floor_of(&pb_op_blur, 1, 1, true).us, 16, 0);
    assert_near(floor_of(&pb_op_blur, 1, 8, false).us, 32, 0);
    assert_string_equal(fake.ranges, "");
}

static void arithmetic_sets_it_where_that_takes_longer(void **state) {
    (void)state;
    floors = (pb_floors){0};
    const pb_floor small = floor_of(&pb_op_conv, 3, 2, false);
    assert_near(small.us, 24.0 * PIXELS / BYTES_PER_US, 0);
    assert_string_equal(small.kind, "memory");
    const pb_floor large = floor_of(&pb_op_conv, 3, 7, false);
    assert_near(large.us, 2.0 * 15 * 15 * 3 * PIXELS / FLOPS_PER_US, 1e-6);
    assert_string_equal(large.kind, "fma");
}

static void fast_tensor_cores_count_for_a_third(void **state) {
    (void)state;
    floors = (pb_floors){0};
    tensor_speed = 6;
    const pb_floor floor = floor_of(&pb_op_conv, 3, 7, false);
    assert_near(floor.us, 2.0 * 15 * 15 * 3 * PIXELS / FLOPS_PER_US / 2, 1e-6);
    assert_string_equal(floor.kind, "tensor");
}

static void there_is_none_without_memory(void **state) {
    (void)state;
    floors = (pb_floors){0};
    fake.memory_bytes = 1000;
    assert_near(floor_of(&pb_op_conv, 3, 7, false).us, 0, 0);
}

static const char *do_nothing(const pb_job *job) {
    (void)job;
    return NULL;
}

/* Last, as a variant cannot be taken out of the registry. */
static void a_probe_that_skips_its_work_sets_no_floor(void **state) {
    (void)state;
    static const pb_variant lazy = {"copy", "lazy", .role = PB_PROBE, .launch = do_nothing};
    pb_register(&lazy);
    floors = (pb_floors){0};
    const pb_case item = case_of(&pb_op_blur, "cpu", SIDE, SIDE, 1);
    pb_floor floor;
    pb_result failure;
    assert_false(pb_floor_of(&floors, &bench_operands, &item, &floor, &failure));
    assert_int_equal(failure.status, PB_WRONG);
    assert_ptr_equal(failure.item.variant, &lazy);
}

int main(void) {
    fake_register_probes();
    const struct CMUnitTest tests[] = {
        BENCH_TEST(it_is_the_fastest_mover_of_the_compulsory_bytes),
        BENCH_TEST(it_is_measured_once_for_each_cache_setting),
        BENCH_TEST(arithmetic_sets_it_where_that_takes_longer),
        BENCH_TEST(fast_tensor_cores_count_for_a_third),
        BENCH_TEST(there_is_none_without_memory),
        BENCH_TEST(a_probe_that_skips_its_work_sets_no_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
