/* Memory that is kept from case to case, since mapping a frame takes longer than filling it. */
#include "bench/data/device_image.h"

#include <stdlib.h>
#include <unistd.h>

/* A buffer up to this size, which holds an 8k frame of RGB floats, is kept for smaller contents. */
enum { KEPT_BYTES = 512 << 20 };

void pb_buffer_free(pb_buffer *buffer) {
    if (buffer->place == PB_DEVICE) {
        pb_device_free(buffer->memory);
    } else if (buffer->place == PB_PINNED) {
        pb_pinned_free(buffer->memory);
    } else {
        free(buffer->memory);
    }
    *buffer = (pb_buffer){0};
}

static const char *allocate(void **memory, pb_place place, size_t bytes) {
    if (place == PB_HOST) {
        *memory = malloc(bytes);
        return *memory ? NULL : PB_OUT_OF_MEMORY;
    }
    return place == PB_DEVICE ? pb_device_alloc(memory, bytes) : pb_pinned_alloc(memory, bytes);
}

const char *pb_buffer_reserve(pb_buffer *buffer, pb_place place, size_t bytes, bool exact) {
    const bool roomy = !exact && bytes < buffer->bytes && buffer->bytes <= KEPT_BYTES;
    if (buffer->place == place && (bytes == buffer->bytes || roomy)) {
        return NULL;
    }
    pb_buffer_free(buffer);
    void *memory = NULL;
    const char *cause = bytes ? allocate(&memory, place, bytes) : NULL;
    if (!cause) {
        *buffer = (pb_buffer){memory, bytes, place};
    }
    return cause;
}

bool pb_host_holds(double bytes) {
    return bytes < (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}
