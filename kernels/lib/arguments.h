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
enum { PIX_BOX_FIELDS = 5, PIX_MOST_SIZE = 1024 /* of a structure, in any release */ };

enum { PIX_SIGNED = 0, PIX_UNSIGNED = 1, PIX_FLOAT = 2, PIX_BFLOAT = 4 }; /* DLPack's codes */

typedef struct {
    int bytes, code;
} pix_sample;

/* The input or the output of a run. */
typedef struct {
    pix_format format;
    uintptr_t address;
    size_t pitch, stride;
} pix_buffer;

#pragma GCC visibility push(hidden)

/* Keeps a message for pix_last_message, and returns the status. */
pix_status pix_fail(pix_status status, const char *message);

/* Copies a structure that starts with its size, from any release to this one. False: it sets a
 * field that this release lacks. */
bool pix_copy_fields(const void *given, void *copy, size_t size);
/* Copies a description of any release to one of this release. */
const char *pix_copy(const pix_desc *given, pix_desc *desc);
/* The same, checked and with the defaults filled in. `sigma` and `weights` stay as they are. */
const char *pix_define(const pix_desc *given, pix_desc *desc);

int pix_max_radius(pix_op op);
bool pix_runs_in_place(pix_op op);

/* For a defined description. */
pix_format pix_input_of(const pix_desc *desc);
pix_format pix_output_of(const pix_desc *desc);
/* These have no width where a run has no such buffer. */
pix_format pix_uv_of(const pix_desc *desc);
pix_format pix_each_of(const pix_desc *desc);

pix_sample pix_sample_of(pix_type type);
size_t pix_row_bytes(const pix_format *format);

/* Puts a format in memory. A pitch or a stride of 0 becomes the default. */
const char *pix_place(pix_buffer *buffer, const void *data, size_t pitch, size_t stride);

typedef struct {
    void *data;
    size_t pitch, stride;
    int device; /* negative: any device can reach it */
} pix_view;

/* A DLTensor of that format, as the arguments of a run. */
const char *pix_read_tensor(const void *dltensor, const pix_format *format, pix_view *view);

/* Whether two placed buffers share a byte. Crops that lie side by side do not. */
bool pix_overlap(const pix_buffer *a, const pix_buffer *b);
/* Whether a row of a placed buffer has one of these bytes. */
bool pix_touches(const pix_buffer *buffer, const void *first, size_t bytes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
