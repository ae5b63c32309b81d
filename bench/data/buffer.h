/* Memory that is kept from case to case, since mapping a frame takes longer than filling it. */
#ifndef PB_BUFFER_H
#define PB_BUFFER_H

#include "bench/device/device.h"

typedef enum { PB_HOST, PB_PINNED, PB_DEVICE } pb_place;

/* All zero: empty. */
typedef struct {
    void *memory;
    size_t bytes;
    pb_place place;
} pb_buffer;

/* Makes it hold at least `bytes`, or with `exact` just that many. The contents survive only if the
 * request is the same as the last. Returns NULL, or the cause. */
const char *pb_buffer_reserve(pb_buffer *buffer, pb_place place, size_t bytes, bool exact);
void pb_buffer_free(pb_buffer *buffer);

/* malloc grants more than there is, and the process is killed when it comes to use it. */
bool pb_host_holds(double bytes);

#endif
