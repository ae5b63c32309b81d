/* Experiments that find why a variant fails. What they report, they have seen. */
#ifndef PB_CAUSES_H
#define PB_CAUSES_H

#include "bench/measure/measure.h"
#include "bench/verify/match.h"

/* Starts as {.operands = ...}. */
typedef struct {
    pb_operands *operands;
    bool crashed; /* an experiment took the CUDA context with it, and no more are run */
} pb_lab;

/* Verifies a case. */
pb_result pb_retry(pb_lab *lab, const pb_case *item);
/* The same. False unless its values are wrong, and then they are in `got`. */
bool pb_fetch_wrong(pb_lab *lab, const pb_case *item, pb_result *result, pb_image *got);
/* The case on another image. It gets guards, which mostly keep a stray read from crashing. */
pb_case pb_on_image(pb_case item, int pattern, pb_extent size);

/* Looks for the flags under which `subject` is right: another definition, layout or block, and
 * other channels or another radius if the variant is not told them. Unless the match has a
 * misreading, the variant has passed under them, on the images of both `subject` and `failure`. */
bool pb_find_flags(pb_lab *lab, const pb_case *subject, const pb_case *failure, pb_match *match);

/* A mistake that shows in which images it gets right, as a sentence. NULL: none does. */
const char *pb_find_cause(pb_lab *lab, const pb_case *subject);

#endif
