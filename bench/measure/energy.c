/* The counter moves in steps, so the power is that from one step to another. It is slow to answer,
 * so a thread of its own reads it while the caller keeps the card busy. */
#include "bench/measure/energy.h"

#include "bench/device/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

/* Until a step has passed, the counter still holds some of the time before the load. */
enum { SETTLE_US = 100000, BURST_US = 25000, LONGEST_STEP_US = 1000000, POLL_NS = 500000 };

typedef struct {
    double us, joules;
} reading;

typedef struct {
    double span_us;
    double watts;
    atomic_bool done;
} meter;

/* The first step after `earliest_us`. False where the counter fails or stands still. */
static bool await_step(double earliest_us, reading *step) {
    double before = 0;
    bool working = pb_device_energy(&before);
    while (working) {
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
        working = pb_device_energy(&step->joules) && pb_now_us() < earliest_us + LONGEST_STEP_US;
        step->us = pb_now_us();
        if (step->joules != before && step->us >= earliest_us) {
            break;
        }
        before = step->joules;
    }
    return working;
}

static void *read_power(void *context) {
    meter *m = context;
    reading first = {0};
    reading last = {0};
    if (await_step(pb_now_us() + SETTLE_US, &first) && await_step(first.us + m->span_us, &last)) {
        m->watts = 1e6 * (last.joules - first.joules) / (last.us - first.us);
    }
    m->done = true;
    return NULL;
}

const char *pb_measure_energy(const pb_load *load, int milliseconds, pb_timing *timing) {
    meter m = {.span_us = 1e3 * milliseconds};
    double joules = 0;
    pthread_t reader;
    if (milliseconds == 0 || !pb_device_energy(&joules)) {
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
