#include "bench/frame.h"

#include <string.h>

enum { GUARD_BYTES = 16384, TABLE_BYTES = 1024, PIECE_BYTES = 32 << 20, PARALLEL_BYTES = 1 << 18 };

/* Consecutive rows of a frame, in the staging buffer. Guard rows count from below 0. */
typedef struct {
    const pb_frame *frame;
    ptrdiff_t first, count;
    uint8_t *staged;
} piece;

pb_image pb_pitched(pb_image shape) {
    shape.data = NULL;
    shape.pitch = (pb_row_bytes(shape) + PB_PITCH_ALIGN - 1) / PB_PITCH_ALIGN * PB_PITCH_ALIGN;
    return shape;
}

static ptrdiff_t image_rows(const pb_frame *frame) {
    return (ptrdiff_t)pb_row_count(frame->image);
}

static size_t frame_bytes(const pb_frame *frame) {
    return (size_t)(image_rows(frame) + 2 * frame->guard_rows) * frame->image.pitch;
}

static uint8_t *frame_start(const pb_frame *frame) {
    return frame->image.data ? pb_row_u8(frame->image, -frame->guard_rows) : NULL;
}

/* A table of 1 KB lies in two slices of Hopper's L2, or in four where it straddles a 1 KB boundary,
 * and global atomics on it then run twice as fast. cudaMalloc gives either place. So such a table
 * gets the better one, for every variant. */
const char *pb_frame_reserve(pb_frame *frame, pb_image shape, bool guarded) {
    frame->image = pb_pitched(shape);
    frame->guard_rows = 0;
    if (pb_image_bytes(shape) == 0) {
        return NULL;
    }
    const bool table = guarded && pb_row_count(shape) == 1 && frame->image.pitch == TABLE_BYTES;
    frame->guard_rows = guarded ? (int)(1 + GUARD_BYTES / frame->image.pitch) : 0;
    PB_TRY(pb_buffer_reserve(&frame->buffer, PB_DEVICE,
                             frame_bytes(frame) + (table ? PB_PITCH_ALIGN : 0), !guarded));
    uint8_t *pixels = (uint8_t *)frame->buffer.memory + frame->guard_rows * frame->image.pitch;
    frame->image.data =
        pixels + (table && (uintptr_t)pixels % TABLE_BYTES == 0 ? PB_PITCH_ALIGN : 0);
    return NULL;
}

pb_copy pb_frame_to_frame(const pb_frame *to, const pb_frame *from) {
    return (pb_copy){frame_start(to), frame_start(from), frame_bytes(from)};
}

const char *pb_frame_copy(const pb_frame *to, const pb_frame *from) {
    const pb_copy copy = pb_frame_to_frame(to, from);
    return copy.bytes ? pb_device_copy(copy.to, copy.from, copy.bytes) : NULL;
}

const char *pb_frame_checksum(const pb_frame *frame, uint64_t *sum) {
    *sum = 0;
    return frame_bytes(frame) ? pb_device_checksum(frame_start(frame), frame_bytes(frame), sum)
                              : NULL;
}

const char *pb_frame_decoy(const pb_frame *frame) {
    return frame_bytes(frame)
               ? pb_device_decoy(frame_start(frame), frame_bytes(frame), frame->image.type)
               : NULL;
}

/* Sets up the empty piece that comes before the first. */
static const char *begin(const pb_frame *frame, pb_buffer *staging, piece *p) {
    const size_t pitch = frame->image.pitch;
    PB_TRY(pb_buffer_reserve(staging, PB_PINNED, pitch > PIECE_BYTES ? pitch : PIECE_BYTES, false));
    *p = (piece){.frame = frame, .first = -frame->guard_rows, .staged = staging->memory};
    return NULL;
}

static bool advance(piece *p) {
    p->first += p->count;
    const ptrdiff_t left = image_rows(p->frame) + p->frame->guard_rows - p->first;
    if (left == 0) {
        return false;
    }
    const size_t pitch = p->frame->image.pitch;
    const ptrdiff_t room = pitch > PIECE_BYTES ? 1 : (ptrdiff_t)(PIECE_BYTES / pitch);
    p->count = left < room ? left : room;
    return true;
}

static size_t piece_bytes(const piece *p) {
    return (size_t)p->count * p->frame->image.pitch;
}

static uint8_t *on_device(const piece *p) {
    return pb_row_u8(p->frame->image, (int)p->first);
}

static uint8_t *staged_row(const piece *p, ptrdiff_t row) {
    return p->staged + (size_t)(row - p->first) * p->frame->image.pitch;
}

/* The bytes of pixels that start a row: none in a guard row. */
static size_t pixel_bytes(const piece *p, ptrdiff_t row) {
    return row >= 0 && row < image_rows(p->frame) ? pb_row_bytes(p->frame->image) : 0;
}

static void copy_row(pb_image from, int row, void *to) {
    memcpy(to, pb_row_u8(from, row), pb_row_bytes(from));
}

static const char *upload(const pb_frame *frame, void (*fill)(pb_image, int, void *), pb_image from,
                          int guard, pb_buffer *staging) {
    piece p;
    PB_TRY(begin(frame, staging, &p));
    while (advance(&p)) {
#pragma omp parallel for if (piece_bytes(&p) > PARALLEL_BYTES)
        for (ptrdiff_t row = p.first; row < p.first + p.count; row++) {
            const size_t used = pixel_bytes(&p, row);
            if (used) {
                fill(from, (int)row, staged_row(&p, row));
            }
            memset(staged_row(&p, row) + used, guard, frame->image.pitch - used);
        }
        PB_TRY(pb_device_copy(on_device(&p), p.staged, piece_bytes(&p)));
    }
    return NULL;
}

const char *pb_frame_upload(const pb_frame *frame, pb_image from, int guard, pb_buffer *staging) {
    return upload(frame, copy_row, from, guard, staging);
}

const char *pb_frame_upload_poison(const pb_frame *frame, pb_image expected, pb_buffer *staging) {
    return upload(frame, pb_poison_row, expected, PB_OUTPUT_GUARD, staging);
}

const char *pb_frame_download(const pb_frame *frame, pb_image to, pb_buffer *staging) {
    piece p;
    PB_TRY(begin(frame, staging, &p));
    while (advance(&p)) {
        PB_TRY(pb_device_copy(p.staged, on_device(&p), piece_bytes(&p)));
        for (ptrdiff_t row = p.first; row < p.first + p.count; row++) {
            if (pixel_bytes(&p, row)) {
                memcpy(pb_row_u8(to, (int)row), staged_row(&p, row), pb_row_bytes(to));
            }
        }
    }
    return NULL;
}

static size_t count_changed(const uint8_t *guard, size_t bytes) {
    if (bytes == 0 || (guard[0] == PB_OUTPUT_GUARD && memcmp(guard, guard + 1, bytes - 1) == 0)) {
        return 0;
    }
    size_t changed = 0;
    for (size_t i = 0; i < bytes; i++) {
        changed += guard[i] != PB_OUTPUT_GUARD;
    }
    return changed;
}

static void find_strays(const piece *p, pb_difference *difference) {
    size_t strays = 0;
    ptrdiff_t first = PTRDIFF_MAX;
#pragma omp parallel for reduction(+ : strays)                                                     \
    reduction(min : first) if (piece_bytes(p) > PARALLEL_BYTES)
    for (ptrdiff_t row = p->first; row < p->first + p->count; row++) {
        const size_t used = pixel_bytes(p, row);
        const size_t changed =
            count_changed(staged_row(p, row) + used, p->frame->image.pitch - used);
        strays += changed;
        first = changed && row < first ? row : first;
    }
    if (strays && !difference->stray_bytes) {
        difference->stray_row = first;
    }
    difference->stray_bytes += strays;
}

const char *pb_frame_compare(const pb_frame *frame, const pb_rules *rules, pb_image expected,
                             pb_buffer *staging, pb_difference *difference) {
    piece p;
    PB_TRY(begin(frame, staging, &p));
    while (advance(&p)) {
        PB_TRY(pb_device_copy(p.staged, on_device(&p), piece_bytes(&p)));
        const ptrdiff_t top = p.first > 0 ? p.first : 0;
        const ptrdiff_t end = p.first + p.count;
        const ptrdiff_t bottom = end < image_rows(frame) ? end : image_rows(frame);
        if (top < bottom) {
            pb_compare_rows(rules, expected, (int)top, (int)(bottom - top), staged_row(&p, top),
                            frame->image.pitch, difference);
        }
        find_strays(&p, difference);
    }
    return NULL;
}
