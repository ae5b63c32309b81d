/* The kernels that an audit needs. All of them only enqueue, and take whole vectors of 16 bytes. */
#ifndef PB_AUDITING_H
#define PB_AUDITING_H

#include "ref/image.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

void pb_enqueue_decoy(void *memory, size_t bytes, pb_type type, struct CUstream_st *stream);

/* Adds to *sum, which lies in device memory. */
void pb_enqueue_checksum(const void *memory, size_t bytes, unsigned long long *sum,
                         struct CUstream_st *stream);

/* A copy that overtakes work which is still running on other streams: it has the highest priority,
 * and starts at the end, where most kernels write last. */
void pb_enqueue_snapshot(void *to, const void *from, size_t bytes, struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif
#endif
