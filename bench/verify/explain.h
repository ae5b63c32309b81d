/* Tells a wrong kernel from a right one that does its work outside the timed sample. */
#ifndef PB_EXPLAIN_H
#define PB_EXPLAIN_H

#include "bench/verify/audit.h"

/* After an audit that found wrong values: names the mistake in the judgement, if there is one to
 * name. The variant may be set up again. Returns NULL, or the cause of an error. */
const char *pb_explain(pb_audit *audit);

#endif
