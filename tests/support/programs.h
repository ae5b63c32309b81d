/* Whole runs of pb_main on the fake device, for tests in a scratch folder. */
#ifndef PB_TEST_PROGRAMS_H
#define PB_TEST_PROGRAMS_H

#include "bench/cli/program.h"
#include "tests/fake/device.h"
#include "tests/support/scratch.h"

#define PROGRAM_TEST(test) cmocka_unit_test_setup_teardown(test, program_enter, scratch_leave)

/* A scratch folder and a fresh fake device. */
int program_enter(void **state);

typedef struct {
    const char *out, *err;
} printed;

/* Fails the test unless the exit status is `status` and the run has released the device. */
printed run_program(const char *program, int status, const char *flags);

#endif
