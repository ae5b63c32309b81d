#include "ref/gray.h"

static void shapes(pb_image image, pb_args *args) {
    args->in = pb_shape(PB_U8, image.width, image.height, 3);
    args->out = pb_shape(PB_U8, image.width, image.height, 1);
}

static bool reference(const pb_args *args) {
    const pb_image in = args->in;
#pragma omp parallel for if (pb_image_bytes(in) > 100000)
    for (int y = 0; y < in.height; y++) {
        const uint8_t *restrict rgb = pb_row_u8(in, y);
        uint8_t *restrict luma = pb_row_u8(args->out, y);
        for (int x = 0; x < in.width; x++, rgb += 3) {
            luma[x] = pb_luma(rgb[0], rgb[1], rgb[2]);
        }
    }
    return true;
}

const pb_op pb_op_gray = {
    .name = "gray",
    .summary = "grayscale: (299 R + 587 G + 114 B) / 1000, rounded down",
    .channels = "3",
    .shapes = shapes,
    .reference = reference,
};
