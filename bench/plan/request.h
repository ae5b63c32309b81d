/* What the command line asks for, checked for form. Whether it can be done is the plan's business.
 */
#ifndef PB_REQUEST_H
#define PB_REQUEST_H

#include "bench/plan/case.h"

/* chain.c */

/* Its rows' `op`, and its command. */
#define PB_FRAMES_NAME "frames"

enum { PB_MAX_STAGES = 6 };

/* `op` is the stages' composition: it takes the channels and radii that all of them do, and gives
 * the last one's result. */
typedef struct {
    pb_op op;
    const pb_op *stages[PB_MAX_STAGES + 1];
} pb_chain;

/* A list of operations, in which one may come twice. */
bool pb_parse_chain(const char *text, pb_chain *chain, pb_error *error);
/* As --chain takes it. Empty for any other operation. */
const char *pb_chain_item(const pb_op *op);
int pb_stage_count(const pb_op *op);

/* One stage of a chain's problem, as a problem of its own, on packed rows. */
pb_problem pb_stage_problem(const pb_problem *problem, int stage);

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

enum { PB_MAX_NAMED = 32 };

/* An empty list, or NULL, is one that was not named. Strings point into argv. */
typedef struct {
    const char *command; /* NULL: every operation */
    pb_mode mode;
    pb_list ops, variants;
    pb_list axes;                /* those that a flag names */
    pb_list named[PB_MAX_NAMED]; /* their values */
    pb_chain chain;
    pb_list given; /* the flags themselves */
    const char *input, *mask, *output, *csv, *json, *diagnosis, *previews, *ways;
    int device;
    int sms;          /* 0: all */
    double tolerance; /* for users' variants */
    int time_limit;   /* likewise, in seconds */
    bool quick, energy, lenient, showcase, yours, describe, library, range;

    /* Filled in once the files are read. */
    pb_image input_shape;
    int mask_radius;
} pb_request;

/* Whether a flag names one of the harness's own axes. */
static inline bool pb_is_named(const pb_request *request, int axis) {
    return pb_has_item(&request->axes, pb_axis(NULL, axis).name);
}

static inline const char *pb_command(const pb_op *op) {
    return op->command ? op->command : op->name;
}

/* Steps through the operations of the request's command, with its chain before the probes. `last`
 * is NULL at first, and so is the result past the end. */
const pb_op *pb_next_op(const pb_request *request, const pb_op *last);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `op` */
#define PB_FOR_EACH_OP(op, request) for (const pb_op *op = NULL; ((op) = pb_next_op(request, op));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* What is asked of one operation. An empty list is an axis that neither a flag nor a file fixes. */
typedef struct {
    const pb_op *op;
    pb_variants variants;
    pb_list values[PB_AXES];
} pb_selection;

/* The named values, or else the swept ones. */
pb_list pb_selected(const pb_selection *selection, int axis);

#endif
