/* The kernels that surround a timed or audited sample. All of them only enqueue. */
#ifndef PB_DEVICE_KERNELS_H
#define PB_DEVICE_KERNELS_H

#include "ref/image.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

/* Reads `zeros`, leaving L2 full of its clean lines. Writing it instead would leave dirty lines,
 * whose write-back the next sample would pay for. */
void pb_enqueue_flush(void *zeros, size_t bytes, struct CUstream_st *stream);

typedef struct {
    pb_image images[3];
} pb_image_set;

/* Lines that a kernel has marked evict_last, or as persisting, outlast any number of ordinary ones,
 * and so the flush. This gives the images' lines the normal priority again. */
void pb_enqueue_demotion(pb_image_set set, struct CUstream_st *stream);

/* In pinned memory. */
typedef struct {
    volatile int released; /* by the host */
    volatile int ended;    /* the `number` of the last blocking kernel that has ended */
} pb_gate;

/* Keeps the stream busy until the host releases it, or until some ten milliseconds have passed, so
 * that a launch that waits for the stream cannot deadlock. */
void pb_enqueue_blocker(pb_gate *gate, int number, struct CUstream_st *stream);

void pb_enqueue_spin(int cycles, struct CUstream_st *stream);

typedef struct {
    unsigned long long nanoseconds, cycles;
    unsigned long long longest_gap; /* between two readings of the time */
} pb_watched;

/* Reads the card's time over and over, for about `nanoseconds`. */
void pb_enqueue_watch(int nanoseconds, pb_watched *watched, struct CUstream_st *stream);

/* These three take any number of bytes, from addresses that are multiples of 16. */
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
