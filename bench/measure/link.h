/* The least time in which the link carries one frame up and one result down. */
#ifndef PB_LINK_H
#define PB_LINK_H

#include "bench/measure/measure.h"
#include "bench/measure/pipeline.h"

/* That of the slower direction, with both at work on pinned memory and no kernel between them.
 * Returns NULL, or the cause. */
const char *pb_link_floor(pb_pipeline *pipeline, pb_floor *floor);

#endif
