/* The axes of a case. Flags, help, sweeps, rows and the scripts all follow the table in axes.c. */
#ifndef PB_AXES_H
#define PB_AXES_H

#include "bench/plan/case.h"
#include "bench/plan/operations.h"
#include "bench/plan/request.h"

/* Places in the table. Those from PB_CHOICES on are the fields of pb_choices, and handled alike. */
enum { PB_SIZE, PB_PATTERN, PB_CHANNELS, PB_RADIUS, PB_BLOCK, PB_CACHE, PB_CHOICES };
enum {
    PB_BORDER = PB_CHOICES,
    PB_ROUNDING,
    PB_SIGMA,
    PB_WEIGHTS,
    PB_CLAMP,
    PB_LIKE,
    PB_BATCH,
    PB_LAYOUT
};

/* What a change along an axis makes anew: the input, the reference, or only the launch. */
typedef enum { PB_INPUT, PB_REFERENCE, PB_LAUNCH } pb_scope;

typedef struct {
    const char *name; /* of its flag and, from PB_CHOICES on, of its column */
    const char *help;
    pb_scope scope;
    size_t at, bytes; /* of its value in a pb_case, which is no larger than a pb_extent */

    /* Its values are these names, numbered from `first`; or else these functions handle them. */
    const char *names;
    bool (*parse)(const char *item, pb_extent *value, pb_error *error);
    pb_label (*label)(pb_extent value);

    /* The list that is swept where none is named. NULL: the value 0, which is the first name. */
    const char *(*swept)(const pb_operation *operation);
    /* Whether an operation takes a value. NULL: any. */
    bool (*takes)(const pb_request *request, const pb_op *op, pb_extent value, pb_error *why);
    /* Replaces the named values where the operation or a file decides. May be NULL. */
    void (*override)(const pb_request *request, const pb_operation *operation, pb_values *values);

    unsigned choice; /* its member of a set of choices */
    int first;
    const char *form; /* NULL: its flag takes a list. Otherwise one value, written like this. */
    const char *all;  /* the list that the item `all` stands for, if any */
} pb_axis;

/* In the order in which a sweep nests those of one scope, outermost first. */
extern const pb_axis pb_axes[];
extern const int pb_axis_count;

bool pb_parse_values(int axis, const char *text, pb_values *values, pb_error *error);
/* For a list in the source, where NULL is an empty one and a mistake aborts. */
pb_values pb_values_of(int axis, const char *text);
pb_values pb_swept_values(int axis, const pb_operation *operation);
pb_label pb_label_value(int axis, pb_extent value);
pb_extent pb_value_in(int axis, const pb_case *item);
void pb_set_value(int axis, pb_extent value, pb_case *item);

/* Whether an operation takes a value. */
bool pb_takes(int axis, const pb_request *request, const pb_op *op, pb_extent value, pb_error *why);

bool pb_same_input(const pb_problem *a, const pb_problem *b);
bool pb_same_problem(const pb_problem *a, const pb_problem *b);

/* What is asked of one operation. An empty list is an axis that neither a flag nor a file fixes. */
typedef struct {
    const pb_operation *operation;
    pb_variants variants;
    pb_values values[PB_MAX_AXES];
} pb_selection;

/* Sets the axes of one scope in `item` to their nth combination. False past the last. */
bool pb_combine(const pb_selection *selection, pb_scope scope, size_t nth, pb_case *item);

#endif
