/* Warming up and sampling. For callers that have verified first. Functions that return
 * `const char *` return NULL, or the cause. */
#include "bench/measure/timing.h"

#include "bench/device/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CARD_WARM_UP_US = 200000, CASE_WARM_UP_US = 2000 };
enum { LEAST_CPU_SAMPLES = 3, CPU_BUDGETS = 4 };
enum { LOOK_EVERY_US = 50000, TICK_SAMPLES = 16 * PB_MAX_BATCH };

/* Either makes a median stable. The second is a quarter of what the cost of a launch drifts by. */
static const double stable_ci_pct = 0.2;
static const double stable_ci_us = 0.08;

/* Sampling ends at `enough` samples with a stable median, at `least` that add up to the budget, or
 * at `most`. */
typedef struct {
    int least, enough, most;
    double budget_us;
} limits;

static const limits thorough = {5, 64, PB_MAX_SAMPLES, 20000};
static const limits hasty = {3, 10, 42, 4000};

typedef struct {
    limits limits;
    int count;
    double sum, tick_us;
    double us[PB_MAX_SAMPLES];
} series;

static pb_sighting last_look;
static bool card_is_warm;

static void accept(series *s, int count) {
    for (int i = 0; i < count; i++) {
        s->sum += s->us[s->count++];
    }
}

static pb_stats summary(series s) {
    return pb_summarise(s.us, s.count, s.tick_us); /* sorts the copy */
}

static void keep(const series *s, pb_timing *timing) {
    timing->stats = summary(*s);
    memcpy(timing->us, s->us, sizeof s->us);
}

static bool is_stable(pb_stats stats) {
    return stats.ci_pct <= stable_ci_pct || stats.ci_pct * stats.median <= 100 * stable_ci_us;
}

static bool is_complete(const series *s) {
    return s->count >= s->limits.most ||
           (s->count >= s->limits.least && s->sum >= s->limits.budget_us) ||
           (s->count >= s->limits.enough && is_stable(summary(*s)));
}

/* How many launches of `each_us` fill `span_us`, as a batch. */
static int batch_for(double span_us, double each_us) {
    return (int)fmax(1, fmin(ceil(span_us / fmax(each_us, 1)), PB_MAX_BATCH));
}

static int next_batch(const series *s, double each_us) {
    const limits *l = &s->limits;
    const int affordable = batch_for(l->budget_us - s->sum, each_us);
    const int wanted = (s->count < l->enough ? l->enough : l->most) - s->count;
    const int batch = affordable < wanted ? affordable : wanted;
    const int due = s->count + batch < l->least ? l->least - s->count : batch;
    return (int)fmin(due, batch_for(LOOK_EVERY_US, each_us));
}

static const char *warm_up(const pb_variant *variant, const pb_job *job, bool cold, double span_us,
                           double *each_us) {
    const double start = pb_now_us();
    for (double busy = 0; busy < span_us;) {
        double us[PB_MAX_BATCH];
        const int count = batch_for(span_us - busy, *each_us);
        PB_TRY(pb_device_time(variant, job, cold, count, us));
        *each_us = pb_summarise(us, count, 0).median;
        /* The flushes between the launches keep the card busy too. */
        busy = fmax(busy + count * *each_us, pb_now_us() - start);
    }
    return NULL;
}

/* One launch tells how long they take. For a slow kernel it is a sample already, as verification
 * has just run that kernel for longer than a warm-up would. */
static const char *start_series(const pb_variant *variant, const pb_job *job, bool cold, series *s,
                                double *each_us) {
    const double span_us = card_is_warm ? CASE_WARM_UP_US : CARD_WARM_UP_US;
    card_is_warm = true;
    PB_TRY(pb_device_time(variant, job, cold, 1, s->us));
    *each_us = s->us[0];
    if (*each_us < span_us) {
        return warm_up(variant, job, cold, span_us, each_us);
    }
    accept(s, 1);
    return NULL;
}

static void keep_lowest_clock(pb_sensors *kept, unsigned mhz) {
    if (mhz && (!kept->sm_clock_mhz || mhz < kept->sm_clock_mhz)) {
        kept->sm_clock_mhz = mhz;
    }
}

/* Keeps the lowest clock, and every reason for it. */
static void read_sensors(pb_sensors *kept) {
    pb_sensors now = pb_device_sensors();
    keep_lowest_clock(kept, now.sm_clock_mhz);
    char *rest = NULL;
    for (char *why = strtok_r(now.throttle, "+", &rest); why; why = strtok_r(NULL, "+", &rest)) {
        const size_t used = strcmp(kept->throttle, "none") == 0 ? 0 : strlen(kept->throttle);
        if (!used || (strcmp(why, "none") != 0 && !strstr(kept->throttle, why))) {
            snprintf(kept->throttle + used, sizeof kept->throttle - used, "%s%s", used ? "+" : "",
                     why);
        }
    }
}

/* Another process counts if it was there at the last look before the samples, or at any since. */
static const char *look_for_others(pb_timing *timing) {
    timing->contended |= last_look.others;
    PB_TRY(pb_device_watch(&last_look));
    timing->contended |= last_look.others;
    keep_lowest_clock(&timing->sensors, last_look.sm_clock_mhz);
    return NULL;
}

const char *pb_note_conditions(pb_timing *timing) {
    read_sensors(&timing->sensors);
    return look_for_others(timing);
}

const char *pb_time_gpu(const pb_device *device, const pb_variant *variant, const pb_job *job,
                        bool cold, pb_effort effort, pb_timing *timing) {
    series s = {.limits = effort.quick ? hasty : thorough, .tick_us = device->tick_us};
    double each_us = 0;
    *timing = (pb_timing){0};
    PB_TRY(start_series(variant, job, cold, &s, &each_us));
    const size_t unheld = pb_device_unheld();
    for (bool first = true, last = false; !last; first = false) {
        const int count = next_batch(&s, each_us);
        PB_TRY(count * each_us > LOOK_EVERY_US ? look_for_others(timing) : NULL);
        PB_TRY(pb_device_time(variant, job, cold, count, s.us + s.count));
        accept(&s, count);
        last = is_complete(&s);
        if (effort.sensors && (first || last)) {
            read_sensors(&timing->sensors);
        }
    }
    keep(&s, timing);
    timing->includes_host = 2 * (pb_device_unheld() - unheld) > (size_t)s.count;
    return look_for_others(timing);
}

/* Spins of up to some 4 us give four samples for each tick of 32 ns. Longer ones follow if the
 * timer is too coarse for those. */
const char *pb_prepare_timing(pb_device *device) {
    static const pb_variant spins = {.launch = pb_device_spin};
    card_is_warm = false;
    device->tick_us = 0;
    for (pb_job job = {.radius = 1 << 13, .stream = device->stream};
         device->tick_us == 0 && job.radius < 1 << 20; job.radius *= 8) {
        double us[TICK_SAMPLES];
        for (int i = 0; i < TICK_SAMPLES; i += PB_MAX_BATCH) {
            PB_TRY(pb_device_time(&spins, &job, false, PB_MAX_BATCH, us + i));
        }
        device->tick_us = pb_find_tick(us, TICK_SAMPLES);
    }
    return pb_device_watch(&last_look);
}

const char *pb_time_cpu(const pb_args *args, pb_effort effort, pb_timing *timing) {
    series s = {.limits = effort.quick ? hasty : thorough};
    s.limits.least = LEAST_CPU_SAMPLES;
    /* Two threads that wake on one core take turns of milliseconds until the scheduler acts. */
    s.limits.budget_us *= CPU_BUDGETS;
    while (!is_complete(&s)) {
        const double start = pb_now_us();
        PB_TRY(pb_compute(args));
        s.us[s.count] = pb_now_us() - start;
        accept(&s, 1);
    }
    *timing = (pb_timing){0};
    keep(&s, timing);
    return NULL;
}
