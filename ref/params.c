#include "ref/params.h"

#include <stdlib.h>
#include <string.h>

const char *pb_value(const pb_setting *settings, const char *name) {
    for (int i = 0; i < PB_MAX_PARAMS && settings[i].name; i++) {
        if (strcmp(settings[i].name, name) == 0) {
            return settings[i].value;
        }
    }
    return NULL;
}

const char *const pb_named_sizes[] = {"720p",      "1280x720", "1080p",     "1920x1080", "4k",
                                      "3840x2160", "8k",       "7680x4320", NULL};

double pb_nth_number(const char *value, int nth) {
    for (const char *const *name = pb_named_sizes; value && *name; name += 2) {
        value = strcmp(value, *name) == 0 ? name[1] : value;
    }
    for (; value && nth > 0; nth--) {
        const char *dots = strstr(value, "..");
        value = dots ? dots + 1 : strpbrk(value, ",x");
        value = value ? value + 1 : NULL;
    }
    return value ? strtod(value, NULL) : 0;
}

double pb_number(const pb_setting *settings, const char *name) {
    return pb_nth_number(pb_value(settings, name), 0);
}

const char *pb_usual_value(const pb_param *param, const pb_setting *settings) {
    return param->opencv && pb_value(settings, "like") ? param->opencv : param->usual;
}
