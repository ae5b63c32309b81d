/* A summary of samples that a few outliers cannot move. */
#include "bench/measure/timing.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

static double quantile(const double *sorted, int count, double share) {
    const double at = share * (count - 1);
    const int below = (int)at;
    const int above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (at - below) * (sorted[above] - sorted[below]);
}

/* A time between two ticks reads as the one or the other, in proportion to its distance from them.
 * So the mean of the readings around the median finds it, where the median itself is a whole tick.
 */
static double median_between_ticks(const double *sorted, int count, double tick) {
    const double median = quantile(sorted, count, 0.5);
    double offsets = 0;
    int near = 0;
    for (int i = 0; i < count; i++) {
        if (fabs(sorted[i] - median) < 1.25 * tick) {
            offsets += sorted[i] - median;
            near++;
        }
    }
    return near ? median + offsets / near : median;
}

pb_stats pb_summarise(double *samples, int count, double tick) {
    qsort(samples, (size_t)count, sizeof *samples, ascending);
    const double median = median_between_ticks(samples, count, tick);
    /* How many samples fall below the true median is binomial, whatever their distribution. */
    const int outside = (int)fmax(0, floor(count / 2.0 - 0.98 * sqrt(count)) - 1);
    const double interval = fmax(samples[count - 1 - outside] - samples[outside], tick);
    return (pb_stats){.samples = count,
                      .min = samples[0],
                      .p25 = fmin(quantile(samples, count, 0.25), median),
                      .median = median,
                      .p75 = fmax(quantile(samples, count, 0.75), median),
                      .ci_pct = median > 0 ? 50 * interval / median : 0};
}

/* Most of the samples' range lies in gaps of one tick. Outliers are left out, and the small gaps of
 * a timer that now and then reads between its ticks add up to little. */
double pb_find_tick(double *samples, int count) {
    qsort(samples, (size_t)count, sizeof *samples, ascending);
    double *gaps = samples + count / 10;
    const int kept = count - 2 * (count / 10) - 1;
    const double range = gaps[kept] - gaps[0];
    for (int i = 0; i < kept; i++) {
        gaps[i] = gaps[i + 1] - gaps[i];
    }
    qsort(gaps, (size_t)kept, sizeof *gaps, ascending);
    double covered = 0;
    int at = 0;
    while ((covered += gaps[at]) < range / 2) {
        at++;
    }
    return gaps[at];
}
