#include "ref/gray.h"

static void shapes(pb_image image, pb_args *args) {
    args->in = pb_shape(PB_U8, image.width, image.height, 3);
    args->out = pb_shape(PB_U8, image.width, image.height, 1);
}

static bool reference(const pb_args *args) {
    const pb_image in = args->in;
    const pb_choices choices = pb_settled(&pb_op_gray, args->choices);
    const bool usual = pb_is_usual_luma(choices);
#pragma omp parallel for if (pb_image_bytes(in) > 100000)
    for (int y = 0; y < in.height; y++) {
        const uint8_t *restrict rgb = pb_row_u8(in, y);
        uint8_t *restrict luma = pb_row_u8(args->out, y);
        for (int x = 0; x < in.width; x++, rgb += 3) {
            luma[x] = usual ? pb_luma(rgb[0], rgb[1], rgb[2]) : pb_chosen_luma(rgb, choices);
        }
    }
    return true;
}

static double tolerance(const pb_args *args) {
    return args->choices.weights || args->choices.like ? 1 : 0;
}

const pb_op pb_op_gray = {
    .name = "gray",
    .summary = "grayscale: (299 R + 587 G + 114 B) / 1000, rounded down",
    .channels = "3",
    .shapes = shapes,
    .reference = reference,
    .tolerance = tolerance,
    .choices = PB_ANY_ROUNDING | PB_ANY_WEIGHTS | PB_ANY_LIKE | PB_ANY_LAYOUT | PB_ANY_BATCH,
};
