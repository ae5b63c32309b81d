#include "bench/plan/numbers.h"

#include "ref/choices.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BATCH = 65535 };

double pb_real_of(pb_extent value) {
    double real = 0;
    memcpy(&real, &value, sizeof real);
    return real;
}

bool pb_parse_real(const char *item, pb_extent *value, pb_error *error) {
    char *end = NULL;
    const double real = strtod(item, &end);
    memcpy(value, &real, sizeof real);
    return (!*end && isfinite(real) && real > 0) ||
           pb_fail(error, "'%s' is not a positive number; decimals take a point", item);
}

pb_label pb_label_real(pb_extent value) {
    pb_label label = {""};
    if (pb_real_of(value) > 0) {
        snprintf(label.text, sizeof label.text, "%.15g", pb_real_of(value));
    }
    return label;
}

bool pb_parse_weights(const char *text, pb_extent *value, pb_error *error) {
    uint64_t weights = 0;
    const char *next = text;
    for (int c = 0; c < 3; c++) {
        char *end = NULL;
        const double weight = strtod(next, &end);
        const char *after = end + strspn(end, " ");
        if (end == next || *after != (c < 2 ? ',' : '\0')) {
            return pb_fail(error, "'%s' is not three numbers, such as 0.2126,0.7152,0.0722", text);
        }
        if (!(weight >= 0 && weight <= 1)) {
            return pb_fail(error, "%g is not from 0 to 1; divide whole weights by their sum",
                           weight);
        }
        weights |= (uint64_t)lround(weight * PB_WEIGHT_PARTS) << (PB_WEIGHT_BITS * c);
        next = after + 1;
    }
    memcpy(value, &weights, sizeof weights);
    return weights || pb_fail(error, "all three are zero");
}

pb_label pb_label_weights(pb_extent value) {
    uint64_t weights = 0;
    memcpy(&weights, &value, sizeof weights);
    pb_label label = {""};
    if (weights) {
        const double part = 1.0 / PB_WEIGHT_PARTS;
        snprintf(label.text, sizeof label.text, "%g,%g,%g", part * pb_weight(weights, 0),
                 part * pb_weight(weights, 1), part * pb_weight(weights, 2));
    }
    return label;
}

bool pb_parse_batch(const char *item, pb_extent *value, pb_error *error) {
    return pb_parse_number(item, value, error) &&
           ((value->x >= 1 && value->x <= MAX_BATCH) ||
            pb_fail(error, "'%s' is not from 1 to %d", item, MAX_BATCH));
}
