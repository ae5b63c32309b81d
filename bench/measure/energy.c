/* The counter moves in steps, so the power is that from one step to another. It is slow to answer,
 * so a thread of its own reads it while the caller keeps the card busy. */
#include "bench/measure/timing.h"

#include "bench/device/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

/* Until a step has passed, the counter still holds some of the time before the load. */
enum { SETTLE_US = 100000, BURST_US = 25000, LONGEST_STEP_US = 1000000, POLL_NS = 500000 };

typedef struct {
    pb_energy_reading start;
    double span_us;
    double watts;
    atomic_bool done;
} meter;

/* Reads on until a step after `earliest_us`. False where the counter fails or stands still. */
static bool await_step(double earliest_us, pb_energy_reading *latest) {
    for (;;) {
        const double before = latest->joules;
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
        if (!pb_device_energy(latest) || latest->us >= earliest_us + LONGEST_STEP_US) {
            return false;
        }
        if (latest->joules != before && latest->us >= earliest_us) {
            return true;
        }
    }
}

static void *read_power(void *context) {
    meter *m = context;
    pb_energy_reading first = m->start;
    if (await_step(first.us + SETTLE_US, &first)) {
        pb_energy_reading last = first;
        if (await_step(first.us + m->span_us, &last)) {
            m->watts = 1e6 * (last.joules - first.joules) / (last.us - first.us);
        }
    }
    m->done = true;
    return NULL;
}

const char *pb_measure_energy(const pb_load *load, int milliseconds, pb_timing *timing) {
    meter m = {.span_us = 1e3 * milliseconds};
    pthread_t reader;
    if (milliseconds == 0 || !pb_device_energy(&m.start)) {
        return NULL;
    }
    if (pthread_create(&reader, NULL, read_power, &m) != 0) {
        return "cannot start a thread to read the energy counter";
    }
    const int burst = (int)fmin(ceil(BURST_US / fmax(timing->stats.median, 1)), load->most);
    const double start_us = pb_now_us();
    const char *cause = NULL;
    double frames = 0;
    do {
        cause = load->run(load->context, burst);
        frames += burst;
    } while (!cause && !m.done);
    const double each_us = (pb_now_us() - start_us) / frames;
    pthread_join(reader, NULL);
    timing->watts = m.watts;
    timing->joules = 1e-6 * m.watts * each_us;
    return cause;
}
