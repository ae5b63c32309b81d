/* Warming up and sampling. For pb_measure alone, which verifies first. Functions that return
 * `const char *` return NULL, or the cause. */
#ifndef PB_TIMING_H
#define PB_TIMING_H

#include "bench/device/device.h"
#include "bench/measure/stats.h"
#include "ref/op.h"

typedef struct {
    bool quick;   /* fewer samples */
    bool sensors; /* read the clock and the throttle reasons */
    bool energy;
} pb_effort;

enum { PB_MAX_SAMPLES = 384 };

typedef struct {
    pb_stats stats;            /* in microseconds; no samples: not timed */
    double us[PB_MAX_SAMPLES]; /* in the order in which they were taken */
    pb_sensors sensors;
    double joules;      /* 0: not measured */
    bool contended;     /* another process was on the card */
    bool includes_host; /* most samples ran while the host was still enqueueing them */
} pb_timing;

/* Once for a card that was just opened. It measures the device's tick_us. */
const char *pb_prepare_timing(pb_device *device);

const char *pb_time_gpu(const pb_device *device, const pb_variant *variant, const pb_job *job,
                        bool cold, pb_effort effort, pb_timing *timing);
const char *pb_time_cpu(const pb_op *op, const pb_args *args, pb_effort effort, pb_timing *timing);

#endif
