/* The counter moves in steps, so the loop starts at one step and ends at another. */
#include "bench/measure/energy.h"

#include "bench/device/clock.h"

#include <math.h>

enum { LOOP_US = 2000000, BURST_US = 10000, LONGEST_STEP_US = 1000000, MOST_LAUNCHES = 1000 };

typedef struct {
    const pb_variant *variant;
    const pb_job *job;
    int burst;
    double frames;
    double joules; /* the counter */
    bool working;  /* it has answered, and moved, whenever it had to */
} meter;

/* The counter is slow to answer, so it is read while the card is busy. */
static const char *run_burst(meter *m) {
    for (int i = 0; i < m->burst; i++) {
        PB_TRY(m->variant->launch(m->job));
    }
    m->working &= pb_device_energy(&m->joules);
    m->frames += m->burst;
    return pb_device_finish();
}

static const char *run_to_next_step(meter *m) {
    const double before = m->joules;
    const double start = pb_now_us();
    while (m->working && m->joules == before) {
        m->working = pb_now_us() - start < LONGEST_STEP_US;
        PB_TRY(run_burst(m));
    }
    return NULL;
}

const char *pb_measure_energy(const pb_variant *variant, const pb_job *job, double each_us,
                              double *joules) {
    meter m = {.variant = variant,
               .job = job,
               .burst = (int)fmin(ceil(BURST_US / fmax(each_us, 1)), MOST_LAUNCHES),
               .working = true};
    PB_TRY(run_burst(&m));
    PB_TRY(run_to_next_step(&m));
    const meter start = m;
    for (const double began = pb_now_us(); m.working && pb_now_us() - began < LOOP_US;) {
        PB_TRY(run_burst(&m));
    }
    PB_TRY(run_to_next_step(&m));
    *joules = m.working ? (m.joules - start.joules) / (m.frames - start.frames) : 0;
    return NULL;
}
