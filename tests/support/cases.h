/* Cases written in a line. */
#ifndef PB_TEST_CASES_H
#define PB_TEST_CASES_H

#include "bench/plan/case.h"

/* A registered variant, or `cpu`, on noise in the operation's first channel count. It is cold, and
 * has 16x16 blocks if it takes any. */
pb_case case_of(const pb_op *op, const char *variant, int width, int height, int radius);

#endif
