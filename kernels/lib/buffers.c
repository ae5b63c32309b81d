/* Where the rows of a run lie in memory. */
#include "arguments.h"

size_t pix_row_bytes(const pix_format *format) {
    return (size_t)format->width * (size_t)(format->channels * pix_sample_of(format->type).bytes);
}

static size_t row_bytes(const pix_buffer *buffer) {
    return pix_row_bytes(&buffer->format);
}

/* From the first byte of `count` rows that lie `step` apart to just past their last. */
static size_t span(const pix_buffer *buffer, int count, size_t step) {
    return (size_t)(count - 1) * step + row_bytes(buffer);
}

static bool is_stacked(const pix_buffer *buffer) {
    return buffer->format.images == 1 ||
           buffer->stride >= span(buffer, buffer->format.height, buffer->pitch);
}

const char *pix_place(pix_buffer *buffer, const void *data, size_t pitch, size_t stride) {
    const size_t most_stride = (size_t)1 << 44; /* no batch then wraps around an address */
    const size_t sample_bytes = (size_t)pix_sample_of(buffer->format.type).bytes;
    buffer->address = (uintptr_t)data;
    buffer->pitch = pitch ? pitch : row_bytes(buffer);
    buffer->stride = stride ? stride : buffer->pitch * (size_t)buffer->format.height;
    if (!data) {
        return "a buffer is NULL";
    }
    if (buffer->pitch < row_bytes(buffer)) {
        return "a pitch is less than a row; it is counted in bytes, not in pixels";
    }
    if (buffer->pitch > INT32_MAX || buffer->stride > most_stride) {
        return "a pitch or a stride is negative or too large";
    }
    if ((buffer->address | buffer->pitch | buffer->stride) % sample_bytes) {
        return "an address, a pitch and a stride must be multiples of the bytes of a sample";
    }
    const bool side_by_side = buffer->stride >= row_bytes(buffer) &&
                              span(buffer, buffer->format.images, buffer->stride) <= buffer->pitch;
    return is_stacked(buffer) || side_by_side
               ? NULL
               : "the images of a batch must lie one after another or side by side; a stride is "
                 "counted in bytes";
}

static size_t row_count(const pix_buffer *buffer) {
    return (size_t)buffer->format.images * (size_t)buffer->format.height;
}

/* The rows of all its images, in the order of their addresses. */
static uintptr_t nth_row(const pix_buffer *buffer, size_t n) {
    const size_t height = (size_t)buffer->format.height;
    const size_t images = (size_t)buffer->format.images;
    return buffer->address + (is_stacked(buffer)
                                  ? n / height * buffer->stride + n % height * buffer->pitch
                                  : n % images * buffer->stride + n / images * buffer->pitch);
}

static uintptr_t end_of(const pix_buffer *buffer) {
    return nth_row(buffer, row_count(buffer) - 1) + row_bytes(buffer);
}

bool pix_overlap(const pix_buffer *a, const pix_buffer *b) {
    if (end_of(a) <= b->address || end_of(b) <= a->address) {
        return false;
    }
    size_t i = 0;
    size_t j = 0;
    while (i < row_count(a) && j < row_count(b)) {
        const uintptr_t of_a = nth_row(a, i);
        const uintptr_t of_b = nth_row(b, j);
        if (of_a + row_bytes(a) <= of_b) {
            i++;
        } else if (of_b + row_bytes(b) <= of_a) {
            j++;
        } else {
            return true;
        }
    }
    return false;
}

bool pix_touches(const pix_buffer *buffer, const void *first, size_t bytes) {
    const uintptr_t start = (uintptr_t)first;
    for (size_t i = 0; bytes > 0 && start < end_of(buffer) && i < row_count(buffer) &&
                       nth_row(buffer, i) < start + bytes;
         i++) {
        if (nth_row(buffer, i) + row_bytes(buffer) > start) {
            return true;
        }
    }
    return false;
}
