/* Warming up and sampling. For callers that have verified first. Functions that return
 * `const char *` return NULL, or the cause. */
#ifndef PB_TIMING_H
#define PB_TIMING_H

#include "bench/device/device.h"
#include "bench/measure/stats.h"
#include "ref/op.h"

typedef struct {
    bool quick;     /* fewer samples */
    bool sensors;   /* read the clock and the throttle reasons */
    bool new_noise; /* a user's kernel must also be right on noise that nothing has seen */
    int energy_ms;  /* for how long to meter; 0: not at all */
} pb_effort;

enum { PB_MAX_SAMPLES = 384 };

typedef struct {
    pb_stats stats;            /* in microseconds; no samples: not timed */
    double us[PB_MAX_SAMPLES]; /* in the order in which they were taken */
    pb_sensors sensors;
    double watts, joules;              /* 0: not measured */
    double latency_us, latency_p99_us; /* of a stream's frames */
    bool contended;                    /* another process was on the card */
    bool includes_host; /* most samples ran while the host was still enqueueing them */
} pb_timing;

/* Once for a card that was just opened. It measures the device's tick_us. */
const char *pb_prepare_timing(pb_device *device);

const char *pb_time_gpu(const pb_device *device, const pb_variant *variant, const pb_job *job,
                        bool cold, pb_effort effort, pb_timing *timing);
/* For samples that were just taken elsewhere: the clock, its reasons, and other processes. */
const char *pb_note_conditions(pb_timing *timing);
const char *pb_time_cpu(const pb_op *op, const pb_args *args, pb_effort effort, pb_timing *timing);

#endif
