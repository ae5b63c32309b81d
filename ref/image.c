#include "ref/image.h"

#include <stdlib.h>

enum { RUN = 512 };

pb_image pb_packed(pb_image format) {
    format.data = NULL;
    format.pitch = pb_row_bytes(format);
    format.planes = format.batch * (format.order == PB_CHW ? format.channels : 1);
    return format;
}

pb_image pb_shape(pb_type type, int width, int height, int channels) {
    return pb_packed((pb_image){
        .width = width, .height = height, .channels = channels, .type = type, .batch = 1});
}

bool pb_image_alloc(pb_image *image) {
    image->pitch = pb_row_bytes(*image);
    const size_t bytes = pb_image_bytes(*image);
    image->data = malloc(bytes ? bytes : 1);
    return image->data != NULL;
}

void pb_image_free(pb_image *image) {
    free(image->data);
    image->data = NULL;
}

/* Where sample `index` of row y would lie, were one image's row interleaved. */
static void *place_of(pb_image image, int y, size_t index) {
    const bool planar = image.order == PB_CHW;
    const size_t channels = (size_t)image.channels;
    return pb_row_u8(image, planar ? (int)(index % channels) * image.height + y : y) +
           (planar ? index / channels : index) * pb_sample_bytes(image.type);
}

/* Between two interleaved images a run of samples goes at a time. */
static void convert_row(pb_image from, pb_image to, int y) {
    const pb_sample_type *source = &pb_types[from.type];
    const pb_sample_type *target = &pb_types[to.type];
    const double scale = target->full_scale / source->full_scale;
    const int samples = from.width * from.channels;
    const int step = from.order == PB_CHW || to.order == PB_CHW ? 1 : RUN;
    double values[RUN];
    for (int first = 0; first < samples; first += step) {
        const int count = samples - first < step ? samples - first : step;
        source->load(place_of(from, y, (size_t)first), values, count);
        for (int i = 0; i < count; i++) {
            values[i] *= scale;
        }
        target->store(values, place_of(to, y, (size_t)first), count);
    }
}

static void encode_row(pb_image from, pb_image to, int y) {
    const double full_scale = pb_types[from.type].full_scale;
    uint8_t *luma = pb_row_u8(to, y);
    uint8_t *chroma = pb_row_u8(to, to.height + y / 2);
    for (int x = 0; x < pb_row_samples(to); x++) {
        double rgb[3];
        pb_types[from.type].load(place_of(from, y, (size_t)(x - x / from.width) * 3), rgb, 3);
        const double grey = 0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2];
        pb_set_sample(PB_U8, luma, (size_t)x, 16 + 219 * grey / full_scale);
        const double colour = x % 2 ? (rgb[0] - grey) / 1.5748 : (rgb[2] - grey) / 1.8556;
        if (y % 2 == 0) {
            pb_set_sample(PB_U8, chroma, (size_t)x, 128 + 224 * colour / full_scale);
        }
    }
}

void pb_convert(pb_image from, pb_image to) {
#pragma omp parallel for if (pb_image_bytes(from) > 100000)
    for (int row = 0; row < from.batch * from.height; row++) {
        const int nth = row / from.height;
        (to.order == PB_NV12 ? encode_row : convert_row)(pb_nth_image(from, nth),
                                                         pb_nth_image(to, nth), row % from.height);
    }
}
