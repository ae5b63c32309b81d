#include "bench/data/device_image.h"

#include "bench/data/poison.h"

#include <string.h>

enum {
    GUARD_BYTES = 16384,
    TABLE_BYTES = 1024,
    PAGE_BYTES = 4096, /* one more than a multiple of 3 */
    PIECE_BYTES = 32 << 20,
    PARALLEL_BYTES = 1 << 18
};

pb_image pb_pitched(pb_image shape) {
    shape.data = NULL;
    shape.pitch = (pb_row_bytes(shape) + PB_PITCH_ALIGN - 1) / PB_PITCH_ALIGN * PB_PITCH_ALIGN;
    return shape;
}

static ptrdiff_t image_rows(const pb_device_image *padded) {
    return (ptrdiff_t)pb_row_count(padded->image);
}

static size_t padded_bytes(const pb_device_image *padded) {
    return (size_t)(image_rows(padded) + 2 * padded->guard_rows) * padded->image.pitch;
}

static uint8_t *padded_start(const pb_device_image *padded) {
    return padded->image.data ? pb_row_u8(padded->image, -padded->guard_rows) : NULL;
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

const char *pb_device_image_reserve(pb_device_image *padded, pb_image shape, bool guarded) {
    padded->image = pb_pitched(shape);
    padded->guard_rows = 0;
    if (pb_image_bytes(shape) == 0) {
        return NULL;
    }
    padded->guard_rows = guarded ? (int)(1 + GUARD_BYTES / padded->image.pitch) : 0;
    PB_TRY(pb_buffer_reserve(&padded->buffer, PB_DEVICE,
                             padded_bytes(padded) + (guarded ? 3 * PAGE_BYTES : 0), !guarded));
    uint8_t *pixels = (uint8_t *)padded->buffer.memory + padded->guard_rows * padded->image.pitch;
    padded->image.data = guarded ? well_placed(pixels, padded->image) : pixels;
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
    return (size_t)p->count * p->padded->image.pitch;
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
