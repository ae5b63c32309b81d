/* --describe: the catalogue and the plan as JSON, for the scripts. docs/usage.md lists the fields.
 */
#ifndef PB_DESCRIBE_H
#define PB_DESCRIBE_H

#include "bench/plan/axes.h"

void pb_describe(const pb_request *request, const pb_plan *plan);

#endif
