/* Tests that measure cases on an open fake device. */
#ifndef PB_TEST_BENCH_H
#define PB_TEST_BENCH_H

#include "bench/measure/measure.h"
#include "tests/fake/device.h"
#include "tests/support/cases.h"
#include "tests/support/testing.h"

#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_open, bench_close)

extern pb_operands bench_operands;

int bench_open(void **state);
/* Fails the test where something is left on the device. */
int bench_close(void **state);

/* With full effort, and sensors. */
pb_result bench_time(pb_case item);

#endif
