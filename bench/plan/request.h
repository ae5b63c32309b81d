/* What the command line asks for, checked for form. Whether it can be done is the plan's business.
 */
#ifndef PB_REQUEST_H
#define PB_REQUEST_H

#include "bench/plan/chain.h"

enum { PB_MAX_AXES = 16 };

typedef enum {
    PB_MODE_TIME,
    PB_MODE_CHECK,
    PB_MODE_PROFILE,
    PB_MODE_GRID,
    PB_MODE_LIST,
    PB_MODE_CARDS,
    PB_MODE_VERSION,
    PB_MODE_HELP
} pb_mode;

/* An empty list, or NULL, is one that was not named. Strings point into argv. */
typedef struct {
    const char *command; /* NULL: every operation */
    pb_mode mode;
    pb_names ops, variants;
    pb_values named[PB_MAX_AXES];
    pb_chain chain;
    pb_names given; /* the flags themselves */
    const char *input, *mask, *output, *csv, *json, *diagnosis, *previews, *ways;
    int device;
    double tolerance; /* for users' variants */
    bool quick, energy, lenient, showcase, yours, describe, library, range;

    /* Filled in once the files are read. */
    pb_image input_shape;
    int mask_radius;
} pb_request;

#endif
