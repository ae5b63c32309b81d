/* An image on the device, in one of the layouts, between two bands of guard rows. Functions that
 * return `const char *` return NULL, or the cause. */
#include "bench/data/device_image.h"

#include <string.h>

enum {
    GUARD_BYTES = 16384,
    CROP_PIXELS = 13, /* of the larger image, on either side of a crop */
    VECTOR_BYTES = 16,
    TABLE_BYTES = 1024,
    PAGE_BYTES = 4096, /* one more than a multiple of 3 */
    PIECE_BYTES = 32 << 20,
    PARALLEL_BYTES = 1 << 18
};

static size_t round_up(size_t bytes, size_t step) {
    return (bytes + step - 1) / step * step;
}

/* Tables are no images, and stay as they are. */
static pb_layout layout_of(pb_image shape, pb_layout layout) {
    return shape.order == PB_TABLE ? PB_PITCHED : layout;
}

static size_t crop_offset(pb_image shape, pb_layout layout) {
    return layout_of(shape, layout) == PB_CROP
               ? CROP_PIXELS * (size_t)pb_pixel_samples(shape) * pb_sample_bytes(shape.type)
               : 0;
}

pb_image pb_laid_out(pb_image shape, pb_layout layout) {
    shape.data = NULL;
    shape.pitch = round_up(pb_row_bytes(shape) + 2 * crop_offset(shape, layout),
                           layout_of(shape, layout) == PB_PACKED ? 1 : PB_PITCH_ALIGN);
    return shape;
}

static ptrdiff_t image_rows(const pb_device_image *padded) {
    return (ptrdiff_t)pb_row_count(padded->image);
}

/* The audit's kernels move vectors, so the bytes that they cover begin on one. */
static uint8_t *padded_start(const pb_device_image *padded) {
    if (!padded->image.data) {
        return NULL;
    }
    uint8_t *first = pb_row_u8(padded->image, -padded->guard_rows);
    return first - (uintptr_t)first % VECTOR_BYTES;
}

static size_t padded_bytes(const pb_device_image *padded) {
    if (!padded->image.data) {
        return 0;
    }
    const uint8_t *end = (const uint8_t *)padded->image.data +
                         (size_t)(image_rows(padded) + padded->guard_rows) * padded->image.pitch -
                         padded->cut;
    return (size_t)(end - padded_start(padded));
}

/* Two speeds depend on an address that cudaMalloc leaves to chance, so every variant gets the
 * better one. A table of 1 KB lies in two slices of Hopper's L2, or in four where it straddles
 * a 1 KB boundary, and global atomics on it then run twice as fast. NPP's filters of 3 channels
 * need a second launch unless the address is a multiple of 3. */
static uint8_t *well_placed(uint8_t *pixels, pb_image shape) {
    const bool table = pb_row_count(shape) == 1 && shape.pitch == TABLE_BYTES;
    pixels += table && (uintptr_t)pixels % TABLE_BYTES == 0 ? PB_PITCH_ALIGN : 0;
    return pixels + (3 - (uintptr_t)pixels % 3) % 3 * PAGE_BYTES;
}

const char *pb_device_image_reserve(pb_device_image *padded, pb_image shape, pb_layout layout,
                                    bool guarded) {
    *padded = (pb_device_image){padded->buffer, .image = pb_laid_out(shape, layout)};
    if (pb_image_bytes(shape) == 0) {
        return NULL;
    }
    const size_t pitch = padded->image.pitch;
    const size_t offset = crop_offset(shape, layout);
    padded->guard_rows = guarded ? (int)(1 + GUARD_BYTES / pitch) : 0;
    padded->cut = offset && !guarded ? pitch - pb_row_bytes(shape) : 0;
    const size_t guard = round_up((size_t)padded->guard_rows * pitch, PB_PITCH_ALIGN);
    const size_t bytes = 2 * guard + offset + pb_row_count(shape) * pitch - padded->cut;
    PB_TRY(pb_buffer_reserve(&padded->buffer, PB_DEVICE, bytes + (guarded ? 3 * PAGE_BYTES : 0),
                             !guarded));
    uint8_t *pixels = (uint8_t *)padded->buffer.memory + guard;
    padded->image.data = (guarded ? well_placed(pixels, padded->image) : pixels) + offset;
    return NULL;
}

pb_copy pb_device_image_copier(const pb_device_image *to, const pb_device_image *from) {
    return (pb_copy){padded_start(to), padded_start(from), padded_bytes(from)};
}

const char *pb_device_image_copy(const pb_device_image *to, const pb_device_image *from) {
    const pb_copy copy = pb_device_image_copier(to, from);
    return copy.bytes ? pb_device_copy(copy.to, copy.from, copy.bytes) : NULL;
}

const char *pb_device_image_checksum(const pb_device_image *padded, uint64_t *sum) {
    *sum = 0;
    return padded_bytes(padded)
               ? pb_device_checksum(padded_start(padded), padded_bytes(padded), sum)
               : NULL;
}

const char *pb_device_image_decoy(const pb_device_image *padded) {
    return padded_bytes(padded)
               ? pb_device_decoy(padded_start(padded), padded_bytes(padded), padded->image.type)
               : NULL;
}

/* Sets up the empty piece that comes before the first. */
static const char *begin(const pb_device_image *padded, pb_buffer *staging, pb_piece *p) {
    const size_t pitch = padded->image.pitch;
    PB_TRY(pb_buffer_reserve(staging, PB_PINNED, pitch > PIECE_BYTES ? pitch : PIECE_BYTES, false));
    *p = (pb_piece){.padded = padded, .first = -padded->guard_rows, .staged = staging->memory};
    return NULL;
}

static bool advance(pb_piece *p) {
    p->first += p->count;
    const ptrdiff_t left = image_rows(p->padded) + p->padded->guard_rows - p->first;
    if (left == 0) {
        return false;
    }
    const size_t pitch = p->padded->image.pitch;
    const ptrdiff_t room = pitch > PIECE_BYTES ? 1 : (ptrdiff_t)(PIECE_BYTES / pitch);
    p->count = left < room ? left : room;
    return true;
}

static size_t piece_bytes(const pb_piece *p) {
    const bool last = p->first + p->count == image_rows(p->padded);
    return (size_t)p->count * p->padded->image.pitch - (last ? p->padded->cut : 0);
}

static uint8_t *on_device(const pb_piece *p) {
    return pb_row_u8(p->padded->image, (int)p->first);
}

uint8_t *pb_piece_row(const pb_piece *p, ptrdiff_t row) {
    return p->staged + (size_t)(row - p->first) * p->padded->image.pitch;
}

size_t pb_piece_pixel_bytes(const pb_piece *p, ptrdiff_t row) {
    return row >= 0 && row < image_rows(p->padded) ? pb_row_bytes(p->padded->image) : 0;
}

static void copy_row(pb_image from, int row, void *to) {
    memcpy(to, pb_row_u8(from, row), pb_row_bytes(from));
}

static const char *upload(const pb_device_image *padded, void (*fill)(pb_image, int, void *),
                          pb_image from, int guard, pb_buffer *staging) {
    pb_piece p;
    PB_TRY(begin(padded, staging, &p));
    while (advance(&p)) {
#pragma omp parallel for if (piece_bytes(&p) > PARALLEL_BYTES)
        for (ptrdiff_t row = p.first; row < p.first + p.count; row++) {
            const size_t used = pb_piece_pixel_bytes(&p, row);
            if (used) {
                fill(from, (int)row, pb_piece_row(&p, row));
            }
            memset(pb_piece_row(&p, row) + used, guard, padded->image.pitch - used);
        }
        PB_TRY(pb_device_copy(on_device(&p), p.staged, piece_bytes(&p)));
    }
    return NULL;
}

const char *pb_device_image_upload(const pb_device_image *padded, pb_image from, int guard,
                                   pb_buffer *staging) {
    return upload(padded, copy_row, from, guard, staging);
}

const char *pb_device_image_upload_poison(const pb_device_image *padded, pb_image expected,
                                          pb_buffer *staging) {
    return upload(padded, pb_poison_row, expected, PB_OUTPUT_GUARD, staging);
}

const char *pb_device_image_visit(const pb_device_image *padded, pb_buffer *staging,
                                  void (*visit)(const pb_piece *piece, void *context),
                                  void *context) {
    pb_piece p;
    PB_TRY(begin(padded, staging, &p));
    while (advance(&p)) {
        PB_TRY(pb_device_copy(p.staged, on_device(&p), piece_bytes(&p)));
        visit(&p, context);
    }
    return NULL;
}

static void store(const pb_piece *p, void *to) {
    for (ptrdiff_t row = p->first; row < p->first + p->count; row++) {
        if (pb_piece_pixel_bytes(p, row)) {
            memcpy(pb_row_u8(*(pb_image *)to, (int)row), pb_piece_row(p, row),
                   pb_piece_pixel_bytes(p, row));
        }
    }
}

const char *pb_device_image_download(const pb_device_image *padded, pb_image to,
                                     pb_buffer *staging) {
    return pb_device_image_visit(padded, staging, store, &to);
}
