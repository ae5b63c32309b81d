/* A summary of samples that a few outliers cannot move. */
#ifndef PB_STATS_H
#define PB_STATS_H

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

#endif
