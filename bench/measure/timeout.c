/* A card that drives a display ends any kernel after about two seconds, and the context with it. */
#include "bench/measure/measure.h"

#include <math.h>

static const double safe_us = 1e6;

static double samples(const pb_problem *problem) {
    return pb_area(problem->size) * problem->channels * pb_problem_image(problem).batch;
}

/* At the worst, time grows with the samples and with the window's area. */
static double most_us(const pb_problem *problem, const pb_result *known) {
    const pb_problem *other = &known->item.problem;
    const double wider = (2.0 * problem->radius + 1) / (2.0 * other->radius + 1);
    return known->timing.stats.median * fmax(1, samples(problem) / samples(other)) *
           fmax(1, wider * wider);
}

bool pb_may_time_out(const pb_case *item, const pb_result *earlier, size_t count) {
    double bound_us = INFINITY;
    for (const pb_result *known = earlier; known < earlier + count; known++) {
        if (known->item.variant == item->variant && known->timing.stats.samples > 0) {
            bound_us = fmin(bound_us, most_us(&item->problem, known));
        }
    }
    return item->variant->role != PB_CPU && isfinite(bound_us) && bound_us > safe_us;
}
