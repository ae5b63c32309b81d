/* Sampling, and what goes with it. */
#ifndef PB_TIMING_H
#define PB_TIMING_H

#include "bench/device/device.h"
#include "ref/op.h"

/* stats.c */

typedef struct {
    int samples;
    double min, p25, median, p75;
    double ci_pct; /* half the median's 95% confidence interval, in percent of the median */
} pb_stats;

/* Sorts the samples, of which there is at least one. Their timer moves in steps of `tick`, or 0. */
pb_stats pb_summarise(double *samples, int count, double tick);

/* The step of the timer that took these samples of a smoothly varying time. It overwrites them. 0
 * where they vary too little to tell. */
double pb_find_tick(double *samples, int count);

/* timing.c */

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
const char *pb_time_cpu(const pb_args *args, pb_effort effort, pb_timing *timing);

/* energy.c */

typedef struct {
    /* Runs so many frames and waits for them. Returns NULL, or the cause. */
    const char *(*run)(void *context, int count);
    void *context;
    int most; /* frames in one call */
} pb_load;

/* Meters for at least `milliseconds`, if any, and sets `watts` and `joules` of a timing that has
 * its median. They stay 0 where the card has no counter, or one that stands still. */
const char *pb_measure_energy(const pb_load *load, int milliseconds, pb_timing *timing);

/* race.c */

/* For a job that is set up. NULL: the variant names no such way. */
const char *pb_way_name(const pb_variant *variant, const pb_job *job, int way);

/* For a job that is set up. At least 1. */
int pb_count_ways(const pb_variant *variant, const pb_job *job);

/* Times the ways with the sampler of the case, and finds the fastest. Returns NULL, or the cause.
 */
const char *pb_race(const pb_variant *variant, pb_job job, bool cold, int *fastest);

/* watchdog.c */

#define PB_OUT_OF_TIME "the time limit (--time-limit)"
#define PB_ABORTED "an abort by a failed assert or an uncaught exception"

/* Until it is stopped, a fatal signal or a call of exit within a case ends with PB_EXIT_FAILED. The
 * cause goes to `last_words`, which holds 256 bytes, or without those to standard error. */
void pb_watchdog_start(int patience_ms, char *last_words);
void pb_watchdog_stop(void);
/* So does a case that takes longer than this. 0: none does. */
void pb_watchdog_limit(double seconds);
/* From now on its patience is the limit. A signal handler may call it. */
void pb_watchdog_hurry(void);

/* The label is copied. NULL: no case is in hand. */
void pb_watchdog_follow(const char *label);

#endif
