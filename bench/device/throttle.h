/* NVML's reasons for a lower clock, as the `throttle` column has them. */
#ifndef PB_THROTTLE_H
#define PB_THROTTLE_H

#include <stdio.h>

/* The names are in the order of NVML's bits, from bit 1. Bit 0, an idle card, throttles nothing. */
static inline void pb_name_throttle(unsigned long long reasons, char *text, size_t size) {
    static const char *const names[] = {
        "clock_setting", "power_cap",     "hw_slowdown", "sync_boost",  "sw_thermal", "hw_thermal",
        "power_brake",   "display_clock", "board_limit", "reliability", "other"};
    const size_t last = (sizeof names / sizeof *names) - 1;
    size_t used = 0;
    snprintf(text, size, "none");
    for (size_t i = 0; i <= last && used < size; i++) {
        reasons >>= 1;
        if (i == last ? reasons : reasons & 1) {
            used += (size_t)snprintf(text + used, size - used, "%s%s", used ? "+" : "", names[i]);
        }
    }
}

#endif
