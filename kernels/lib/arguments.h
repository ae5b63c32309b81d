/* What a caller passes, checked without a GPU. A `const char *` is NULL, or what is wrong. */
#ifndef PIX_ARGUMENTS_H
#define PIX_ARGUMENTS_H

#include "pixbench.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PIX_BINS = 256, PIX_HSV_PLANES = 3, PIX_MAX_MASK_RADIUS = 31, PIX_MAX_RADIAL_RADIUS = 100 };

/* The input or the output of a run. */
typedef struct {
    int width, height, pixel_bytes, sample_bytes, images;
    uintptr_t address;
    size_t pitch, stride;
} pix_buffer;

#pragma GCC visibility push(hidden)

/* Copies a description, with the defaults filled in. `sigma` and `weights` stay as they are. */
const char *pix_define(const pix_desc *given, pix_desc *desc);

int pix_max_radius(pix_op op);

/* The buffers' shapes, for a defined description. */
pix_buffer pix_input_of(const pix_desc *desc);
pix_buffer pix_output_of(const pix_desc *desc);

/* Puts a shape in memory. A pitch or a stride of 0 becomes the default. */
const char *pix_place(pix_buffer *buffer, const void *data, size_t pitch, size_t stride);

typedef struct {
    void *data;
    size_t pitch, stride;
    int device; /* negative: any device can reach it */
} pix_view;

/* A DLTensor of that shape, as the arguments of a run. `counts`: it holds a histogram. */
const char *pix_read_tensor(const void *dltensor, const pix_buffer *buffer, bool counts,
                            pix_view *view);

/* Whether two placed buffers share a byte. Crops that lie side by side do not. */
bool pix_overlap(const pix_buffer *a, const pix_buffer *b);
/* Whether a row of a placed buffer has one of these bytes. */
bool pix_touches(const pix_buffer *buffer, const void *first, size_t bytes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
