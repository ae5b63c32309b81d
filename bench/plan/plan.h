/* From a request to its cases. */
#ifndef PB_PLAN_H
#define PB_PLAN_H

#include "bench/plan/axes.h"

/* The sweep, the one case of --output, or the cases of --check. It is empty only under --lenient,
 * or in a build that has no variant for the mode. Unless --lenient, whatever is named and applies
 * to none of the chosen operations is refused. After a failure there is nothing to free. */
bool pb_plan_make(const pb_request *request, pb_plan *plan, pb_error *error);

#endif
