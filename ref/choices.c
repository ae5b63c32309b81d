#include "ref/choices.h"

#include <math.h>
#include <string.h>

/* Its place among the names, counted from 1. 0: it is none of them. */
static int place(const char *value, const char *const *names) {
    for (int i = 0; value && names[i]; i++) {
        if (strcmp(value, names[i]) == 0) {
            return i + 1;
        }
    }
    return 0;
}

#define PLACE(name, ...) place(pb_value(settings, name), (const char *[]){__VA_ARGS__, NULL})

pb_choices pb_choices_of(const pb_setting *settings) {
    pb_choices choices = {
        .border = PLACE("border", "zero", "replicate", "reflect", "reflect101", "clip", "valid"),
        .rounding = PLACE("rounding", "down", "nearest"),
        .clamp = PLACE("clamp", "on", "off"),
        .like = PLACE("like", "opencv"),
        .sigma = pb_number(settings, "sigma"),
        .last_sigma = pb_nth_number(pb_value(settings, "sigma"), 1)};
    for (int c = 0; c < 3; c++) {
        const double weight = pb_nth_number(pb_value(settings, "weights"), c);
        choices.weights |= (uint64_t)lround(weight * PB_WEIGHT_PARTS) << (PB_WEIGHT_BITS * c);
    }
    return choices;
}
