/* The operation `frames`: a stream of different frames through a chain of `tuned` kernels. */
#ifndef PB_PLAN_FRAMES_H
#define PB_PLAN_FRAMES_H

#include "bench/plan/axes.h"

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

/* All of an operation's, `cpu` too. `frames` has none in a build without tuned kernels. */
pb_variants pb_all_variants(const pb_operation *operation);
const pb_technique *pb_technique_of(const pb_case *item);

/* One stage of a stream's problem, as a problem of its own. */
pb_problem pb_stage_problem(const pb_problem *problem, int stage);
/* The shape of a frame that has passed through the chain. */
pb_image pb_chain_result(const pb_problem *problem);
/* As pb_problem_cost, and also for a stream: what crosses the link, or else what its kernels move.
 */
pb_cost pb_case_cost(const pb_case *item);

void pb_plan_frames(const pb_selection *named, const pb_request *request, pb_plan *plan);

#endif
