/* Images on the device, the memory that holds them, and what an output holds before a launch. */
#ifndef PB_DEVICE_IMAGE_H
#define PB_DEVICE_IMAGE_H

#include "bench/device/device.h"
#include "ref/image.h"

/* buffer.c */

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

/* poison.c */

/* The bits in which each byte of a poisoned integer differs from the right one, and how far that
 * takes it at the least. The top bit alone would make a 0 in place of 128, as from an overflow,
 * look unwritten. */
enum { PB_POISON_FLIP = 0x93, PB_POISON_DISTANCE = 0x80 - 0x13 };

void pb_poison_row(pb_image expected, int row, void *to);
/* For an image on the host. */
void pb_poison_image(pb_image expected, pb_image to);
/* Whether sample `index` of a row still is poison. */
bool pb_is_poison(pb_type type, const void *right, const void *got, int index);

/* device_image.c */

/* Around an input lie the largest bytes, which as floats are NaNs, so that a kernel that depends on
 * them goes wrong. */
enum { PB_INPUT_GUARD = 0xFF, PB_OUTPUT_GUARD = 0xA5 };

/* All zero: empty. */
typedef struct {
    pb_buffer buffer;
    pb_image image;
    int guard_rows;
    size_t cut; /* padding that the last row of an unguarded crop lacks */
} pb_device_image;

/* The shape with the pitch that it has on the device, and no memory. */
pb_image pb_laid_out(pb_image shape, pb_layout layout);

/* Unguarded, it ends where its allocation does. */
const char *pb_device_image_reserve(pb_device_image *padded, pb_image shape, pb_layout layout,
                                    bool guarded);

/* Transfers go through `staging`, a piece at a time. */
const char *pb_device_image_upload(const pb_device_image *padded, pb_image from, int guard,
                                   pb_buffer *staging);
const char *pb_device_image_upload_poison(const pb_device_image *padded, pb_image expected,
                                          pb_buffer *staging);
const char *pb_device_image_download(const pb_device_image *padded, pb_image to,
                                     pb_buffer *staging);

/* Consecutive rows of an image, in the staging buffer. Guard rows count from below 0. */
typedef struct {
    const pb_device_image *padded;
    ptrdiff_t first, count;
    uint8_t *staged;
} pb_piece;

/* Downloads all rows, guards included, and shows them to `visit` a piece at a time. */
const char *pb_device_image_visit(const pb_device_image *padded, pb_buffer *staging,
                                  void (*visit)(const pb_piece *piece, void *context),
                                  void *context);
uint8_t *pb_piece_row(const pb_piece *piece, ptrdiff_t row);
/* The bytes of pixels that start a row: none in a guard row. */
size_t pb_piece_pixel_bytes(const pb_piece *piece, ptrdiff_t row);

/* These take in the padding and the guards. Two images must be of one shape. */
pb_copy pb_device_image_copier(const pb_device_image *to, const pb_device_image *from);
const char *pb_device_image_copy(const pb_device_image *to, const pb_device_image *from);
const char *pb_device_image_checksum(const pb_device_image *padded, uint64_t *sum);
const char *pb_device_image_decoy(const pb_device_image *padded);

#endif
