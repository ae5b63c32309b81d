#include "bench/device/device.h"
#include "bench/device/throttle.h"
#include "tests/support/testing.h"

/* The values are those of NVML's reference. */
static void every_reason_has_a_name(void **state) {
    (void)state;
    static const struct {
        unsigned long long reasons;
        const char *text;
    } cases[] = {{0, "none"},
                 {0x1, "none"},
                 {0x2, "clock_setting"},
                 {0x25, "power_cap+sw_thermal"},
                 {0x58, "hw_slowdown+sync_boost+hw_thermal"},
                 {0x180, "power_brake+display_clock"},
                 {0x200, "board_limit"},
                 {0x400, "reliability"},
                 {0x800, "other"},
                 {0x8000000000001004, "power_cap+other"}};
    pb_sensors sensors;
    for (int i = 0; i < COUNT(cases); i++) {
        pb_name_throttle(cases[i].reasons, sensors.throttle, sizeof sensors.throttle);
        assert_string_equal(sensors.throttle, cases[i].text);
    }
    pb_name_throttle(~0ULL, sensors.throttle, sizeof sensors.throttle);
    assert_contains(sensors.throttle, "reliability+other");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_reason_has_a_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
