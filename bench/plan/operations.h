/* The catalogue: for each operation, the command that runs it, what is swept, and how its results
 * are shown. What it computes is in ref/. The scripts learn all this from --describe. */
#ifndef PB_OPERATIONS_H
#define PB_OPERATIONS_H

#include "bench/plan/values.h"
#include "ref/op.h"

/* Lists are written as their flags take them. */
typedef struct {
    const pb_op *op;
    const char *command; /* pixbench-COMMAND runs it, with the kernels of kernels/COMMAND/ */

    const char *radii;       /* NULL where it has no radius */
    const char *extra_radii; /* also swept at 8k by tuned kernels and peers */
    /* By channels: the last radius of each of the library's kernels, on any card. For --range. */
    const char *last_radii[5];
    const char *patterns; /* NULL: noise */
    const char *sizes;    /* NULL: 720p,1080p,4k,8k */
    int radius;           /* of --output, and the one that charts show */
    int showcase_radius;  /* of --showcase and --previews: large enough to see */
    bool probe;           /* it measures the card itself: no cpu variant, no floor, no images */
    bool maps_blocks;     /* the default sweep tries all block shapes at one case */
    bool all_colours;     /* --check adds an image of all 2^24 colours */

    const char *baseline;      /* the variant that speed-ups start from; NULL: naive */
    const char *headline;      /* the radii in the README's table, 0 for none; NULL: not there */
    const char *radius_unit;   /* NULL: pixels */
    const char *channel_names; /* for each of op->channels, where the count would mislead */
    /* For a stage of its command's last operation: the variant that the baseline of that runs. */
    const char *stage;
} pb_operation;

/* A stream of frames through a chain of the others. It has no reference, as each stage has its own.
 */
extern const pb_op pb_op_frames;

/* Steps through a command's operations, or with NULL through all. `last` is NULL at first, and so
 * is the result past the end. */
const pb_operation *pb_next_operation(const char *command, const pb_operation *last);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `each` */
#define PB_FOR_EACH_OPERATION(each, command)                                                       \
    for (const pb_operation *each = NULL; ((each) = pb_next_operation(command, each));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* NULL for one that is not in the catalogue, such as some of the floor's probes. */
const pb_operation *pb_operation_of(const pb_op *op);
/* It turns one image into another, which `cpu` can do too. */
bool pb_has_images(const pb_operation *operation);
const char *pb_baseline_of(const pb_operation *operation);

/* All that a flag may ask for, which can be more than is swept. */
int pb_largest_radius(const pb_op *op);
pb_names pb_all_channels(const pb_op *op);

#endif
