/* A card that drives a display ends any kernel after about two seconds, and the context with it. */
#ifndef PB_TIMEOUT_H
#define PB_TIMEOUT_H

#include "bench/measure/measure.h"

#define PB_TIMEOUT_REASON "it may run into the time limit of a card that drives a display"

/* Whether the variant's earlier times fail to show that this case stays well inside that limit.
 * With none to go by, it is tried. */
bool pb_may_time_out(const pb_case *item, const pb_result *earlier, size_t count);

#endif
