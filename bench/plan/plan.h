/* From a request to its cases. */
#ifndef PB_PLAN_H
#define PB_PLAN_H

#include "bench/plan/request.h"

/* The sweep, the one case of --output, or the cases of --check. It is empty only under --lenient,
 * or in a build that has no variant for the mode. Unless --lenient, whatever is named and applies
 * to none of the chosen operations is refused. After a failure there is nothing to free. */
bool pb_plan_make(const pb_request *request, pb_plan *plan, pb_error *error);

/* select.c */

/* False where something is named that applies to none of the chosen operations. */
bool pb_applies(const pb_request *request, pb_error *error);

/* False where the request leaves this operation nothing to do. */
bool pb_select(const pb_request *request, const pb_op *op, pb_selection *selection);

/* sweep.c */

void pb_plan_sweep(const pb_selection *named, const pb_request *request, pb_plan *plan);

/* check.c */

/* Sides around the multiples of blocks, warps, vectors and the pitch, by rising area. */
pb_list pb_awkward_shapes(void);

void pb_plan_checks(const pb_selection *named, bool quick, pb_plan *plan);

/* library.c */

/* --library: what other layouts, rules for the edges and batches cost `tuned`. */
void pb_plan_library(const pb_selection *named, pb_plan *plan);
/* --range: `tuned` and its peers on both sides of each radius where it changes kernel, and at both
 * ends. */
void pb_plan_range(const pb_selection *named, pb_plan *plan);

/* frames.c */

/* One frame goes up while one is computed and one comes down. */
enum { PB_IN_FLIGHT = 3 };
/* The different frames that a stream goes through, again and again. */
enum { PB_LEAST_FRAMES = 2 * PB_IN_FLIGHT, PB_MOST_FRAMES = 16 * PB_IN_FLIGHT };

typedef enum { PB_FROM_PAGEABLE, PB_FROM_PINNED, PB_FROM_CARD } pb_origin;

/* A variant of `frames`. All share one pipeline, and differ in these. */
typedef struct {
    pb_variant variant;
    pb_origin source; /* where frames start and end */
    bool overlaps;    /* each frame in flight has a stream of its own */
    bool graph;
} pb_technique;

/* An operation's variants. A chain has these techniques, unless the build has no tuned kernels. */
pb_variants pb_all_variants(const pb_op *op);
const pb_technique *pb_technique_of(const pb_case *item);

/* As pb_problem_cost. For a stream, `bytes` cross PCIe, or else are what its kernels move. */
pb_cost pb_case_cost(const pb_case *item);

void pb_plan_frames(const pb_selection *named, const pb_request *request, pb_plan *plan);

#endif
