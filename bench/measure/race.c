/* A variant may offer several ways to do its job, as a library offers several functions. */
#include "bench/measure/timing.h"

#include <math.h>

enum { MAX_WAYS = 32, FINAL_US = 2000, LEAST_FINAL_SAMPLES = 3 };

/* After one sample each, the ways within this factor of the best go on to the final. */
static const double in_touch = 1.3;

const char *pb_way_name(const pb_variant *variant, const pb_job *job, int way) {
    return variant->way_name ? variant->way_name(job, way) : NULL;
}

int pb_count_ways(const pb_variant *variant, const pb_job *job) {
    int ways = 1;
    while (ways < MAX_WAYS && pb_way_name(variant, job, ways)) {
        ways++;
    }
    return ways;
}

const char *pb_race(const pb_variant *variant, pb_job job, bool cold, int *fastest) {
    const int ways = pb_count_ways(variant, &job);
    double heat[MAX_WAYS];
    double best = INFINITY;
    *fastest = 0;
    if (ways == 1) {
        return NULL;
    }
    for (job.way = 0; job.way < ways; job.way++) {
        PB_TRY(variant->launch(&job)); /* loads its kernels */
        PB_TRY(pb_device_time(variant, &job, cold, 1, &heat[job.way]));
        *fastest = heat[job.way] < best ? job.way : *fastest;
        best = fmin(best, heat[job.way]);
    }
    if (best > FINAL_US) { /* One sample so long is as good as a final. */
        return NULL;
    }
    const double limit = in_touch * best;
    const int count = (int)fmax(LEAST_FINAL_SAMPLES, fmin(FINAL_US / best, PB_MAX_BATCH));
    best = INFINITY;
    for (job.way = 0; job.way < ways; job.way++) {
        double us[PB_MAX_BATCH];
        if (heat[job.way] <= limit) {
            PB_TRY(pb_device_time(variant, &job, cold, count, us));
            const double median = pb_summarise(us, count, 0).median;
            *fastest = median < best ? job.way : *fastest;
            best = fmin(best, median);
        }
    }
    return NULL;
}
