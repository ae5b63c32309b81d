/* What the values of a wrong result tell about its cause. */
#ifndef PB_DIAGNOSIS_H
#define PB_DIAGNOSIS_H

#include "bench/data/operands.h"
#include "bench/plan/case.h"
#include "bench/verify/compare.h"
#include "ref/op.h"

/* misreadings.c */

typedef enum { PB_AS_DEFINED, PB_BGR, PB_FLIPPED, PB_TRANSPOSED, PB_MISREADINGS } pb_misreading;

bool pb_misreading_applies(pb_misreading misreading, const pb_args *args);
/* What a kernel with this misreading does, as a sentence. */
const char *pb_misreading_text(pb_misreading misreading);

/* As pb_compute, for images with packed rows. False: it failed. */
bool pb_compute_misread(const pb_args *args, pb_misreading misreading);

/* match.c */

typedef struct {
    pb_case item;
    pb_misreading misreading;
    pb_misreading resembles; /* one that came within a level, if any */
    double tolerance;        /* 0, or one that it passes under */
    double largest;          /* error, then */
} pb_match;

/* Tries the values that the operation's parameters suspect, and misreadings, the fewest changes
 * first. `operands` hold the problem of `item`. Each try takes its pixels from `budget`, and more
 * for a wide window. */
bool pb_find_match(const pb_operands *operands, const pb_case *item, pb_image got, double *budget,
                   pb_match *match);

/* Whether it takes other flags than those of `item`. A misreading is no flag. */
bool pb_needs_flags(const pb_match *match, const pb_case *item);

/* hints.c */

/* The block that a variant is taken to have if it picks its own: a multiple of the usual ones. */
enum { PB_ASSUMED_BLOCK = 256 };

typedef struct {
    const char *where;
    const char *hint;
    bool sure; /* or else a guess */
} pb_finding;

/* A size at which the last blocks overhang, and border, seams and interior are all there. */
pb_extent pb_hint_size(const pb_case *item);

pb_finding pb_find_hint(const pb_case *item, const pb_rules *rules, pb_image expected, pb_image got,
                        const pb_difference *difference);

/* panels.c */

#define PB_PANELS_LEGEND                                                                           \
    "its output, the expected one, and the difference; red: too high, blue: too low, yellow: "     \
    "unwritten"

/* A new RGB image of three panels, each enlarged or shrunk by a whole factor. False: out of memory.
 */
bool pb_draw_panels(const pb_rules *rules, pb_image expected, pb_image got, pb_image *image);

#endif
