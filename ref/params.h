/* The parameters of an operation. A value is its text, as the flag takes it and the column shows
 * it. */
#ifndef PB_PARAMS_H
#define PB_PARAMS_H

#include "ref/image.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PB_MAX_PARAMS = 12 };

typedef enum {
    PB_KIND_NAME,
    PB_KIND_WHOLE,
    PB_KIND_REAL,
    PB_KIND_TRIPLE, /* three numbers with commas, so a list of these has semicolons */
    PB_KIND_SIZE,   /* WxH, or a name such as 1080p */
    PB_KIND_BLOCK,
    PB_KIND_RANGE /* a number, or two as A..B */
} pb_kind;

/* The value in force. NULL: it has none. */
typedef struct {
    const char *name, *value;
} pb_setting;

struct pb_args;

/* Lists are written as the flag takes them. */
typedef struct {
    const char *name; /* of its flag, its column and its keyword in Python */
    const char *help;
    pb_kind kind;
    const char *values;  /* all that it takes. NULL: any number from `least` to `most`. */
    double least, most;  /* both 0: no limits */
    const char *usual;   /* where no flag names one. NULL: no value. */
    const char *swept;   /* by the default sweep. NULL: the usual one. */
    const char *checked; /* --check draws these too, for the variants that follow it */
    const char *opencv;  /* the usual value under --like opencv, where that is another */

    unsigned choice; /* its member of a variant's `follows`. 0: every variant follows it. */
    bool at_edges;   /* it rules the image's edges, so each value meets each layout in --check */
    /* Why it cannot take a value. NULL: it can. */
    const char *(*refuses)(const char *value);
    /* The radius that a value implies where no flag names one. */
    int (*radius)(const char *value);
    /* Values that might explain a wrong result: a list, or a function that writes one. */
    const char *suspects;
    void (*guess)(const struct pb_args *args, pb_image got, char *list, size_t size);
} pb_param;

/* Of PB_MAX_PARAMS settings: the value of that name, or NULL. */
const char *pb_value(const pb_setting *settings, const char *name);
/* The same as a number, or 0. */
double pb_number(const pb_setting *settings, const char *name);
/* Each name of a size, and then its WxH. Ends in NULL. */
extern const char *const pb_named_sizes[];
/* The nth number of a triple, a size or a range. 0 past the last. */
double pb_nth_number(const char *value, int nth);

/* The value that a parameter takes beside these settings if it is not named. */
const char *pb_usual_value(const pb_param *param, const pb_setting *settings);

#ifdef __cplusplus
}
#endif
#endif
