/* The image type, on the host and on the device alike. */
#ifndef PB_IMAGE_H
#define PB_IMAGE_H

#include "ref/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Within these limits a row's bytes and a count of pixels both fit in an int. */
enum { PB_MAX_SIDE = 1 << 24, PB_MAX_PIXELS = INT32_MAX };

typedef enum {
    PB_HWC,  /* one plane, in which a pixel's channels lie side by side */
    PB_CHW,  /* a plane for each channel */
    PB_NV12, /* a plane of Y, then half as many rows of pairs of U and V; both rounded up */
    PB_TABLE /* no image, but rows of numbers such as a histogram's counts */
} pb_order;

/* A batch of images. Its format is its type, order, size, channels and batch; with no data it
 * stands for just that. pb_plane gives each plane's pointer and pitch. Planes follow each other, so
 * that row y of plane p is row p * height + y of the whole. */
typedef struct {
    void *data;
    size_t pitch; /* bytes from one row to the next */
    int width, height, channels;
    int planes; /* of the whole batch, with those of NV12 as one; pb_packed counts them */
    pb_type type;
    pb_order order;
    int batch;
} pb_image;

/* The samples that one pixel has in one plane. */
PB_INLINE int pb_pixel_samples(pb_image image) {
    return image.order == PB_CHW || image.order == PB_NV12 ? 1 : image.channels;
}

PB_INLINE int pb_row_samples(pb_image image) {
    return image.width * pb_pixel_samples(image) + (image.order == PB_NV12 ? image.width % 2 : 0);
}

PB_INLINE size_t pb_row_bytes(pb_image image) {
    return (size_t)pb_row_samples(image) * pb_sample_bytes(image.type);
}

PB_INLINE size_t pb_row_count(pb_image image) {
    const int chroma = image.order == PB_NV12 ? (image.height + 1) / 2 : 0;
    return (size_t)(image.height + chroma) * (size_t)image.planes;
}

/* The bytes of the pixels alone, without padding. */
PB_INLINE size_t pb_image_bytes(pb_image image) {
    return pb_row_bytes(image) * pb_row_count(image);
}

PB_INLINE uint8_t *pb_row_u8(pb_image image, int y) {
    return (uint8_t *)image.data + (ptrdiff_t)y * (ptrdiff_t)image.pitch;
}

PB_INLINE uint16_t *pb_row_u16(pb_image image, int y) {
    return (uint16_t *)pb_row_u8(image, y);
}

PB_INLINE float *pb_row_f32(pb_image image, int y) {
    return (float *)pb_row_u8(image, y);
}

PB_INLINE uint32_t *pb_row_u32(pb_image image, int y) {
    return (uint32_t *)pb_row_u8(image, y);
}

/* One plane, as an image that shares its memory. */
PB_INLINE pb_image pb_plane(pb_image image, int plane) {
    image.data = pb_row_u8(image, plane * image.height);
    image.channels = pb_pixel_samples(image);
    image.planes = image.batch = 1;
    return image;
}

/* One image of the batch, likewise. */
PB_INLINE pb_image pb_nth_image(pb_image image, int nth) {
    image.planes = image.order == PB_CHW ? image.channels : 1;
    image.data = pb_row_u8(image, nth * (int)pb_row_count(image));
    image.batch = 1;
    return image;
}

/* The images of a result that come from one of `batch` inputs. */
PB_INLINE pb_image pb_nth_results(pb_image results, int nth, int batch) {
    const int each = results.batch / batch;
    results = pb_nth_image(results, nth * each);
    results.planes *= each;
    results.batch = each;
    return results;
}

/* The same format with packed rows and no memory. */
pb_image pb_packed(pb_image format);
/* The format of one interleaved image. */
pb_image pb_shape(pb_type type, int width, int height, int channels);

/* Gives a format uninitialised host memory with packed rows; false when there is too little. */
bool pb_image_alloc(pb_image *image);
void pb_image_free(pb_image *image);

/* Copies to an image of the same size, channels and batch in another type or order. Full scale
 * stays full scale. NV12 is made from RGB by BT.709, in its limited range. */
void pb_convert(pb_image from, pb_image to);

#ifdef __cplusplus
}
#endif
#endif
