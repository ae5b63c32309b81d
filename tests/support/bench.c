#include "tests/support/bench.h"

pb_operands bench_operands;

int bench_open(void **state) {
    (void)state;
    static const pb_inputs no_files;
    static pb_device device;
    pb_error error;
    fake_reset();
    bench_operands = (pb_operands){.inputs = &no_files, .device = &device};
    return pb_device_open(0, &device, &error) && !pb_prepare_timing(&device) ? 0 : -1;
}

int bench_close(void **state) {
    (void)state;
    pb_operands_free(&bench_operands);
    (void)pb_device_close();
    assert_fake_is_released();
    return 0;
}

pb_result bench_time(pb_case item) {
    return pb_measure(&bench_operands, &item, PB_GOAL_TIME, (pb_effort){.sensors = true});
}
