/* Most of a sweep's time on the host goes to the references' inner loops. */
#ifndef PB_REF_VECTORS_H
#define PB_REF_VECTORS_H

#include <stdlib.h>

/* Compiles a function for 256-bit vectors as well. Both do the same operations in the same order.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && __has_attribute(target_clones)
#define PB_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define PB_WIDE_VECTORS
#endif

#endif
