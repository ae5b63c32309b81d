/* Misreadings of an operation that no flag stands for. */
#include "bench/verify/diagnosis.h"

#include <string.h>

/* Where a kernel looks for sample i of an image. */
typedef size_t (*placing)(pb_image image, size_t i);

static size_t as_bgr(pb_image image, size_t i) {
    const size_t channel = i % (size_t)image.channels;
    return channel < 3 ? i - channel + (2 - channel) : i;
}

static size_t backwards(pb_image image, size_t i) {
    return (size_t)image.width * image.height - 1 - i;
}

static size_t by_columns(pb_image image, size_t i) {
    return i % image.width * image.width + i / image.width;
}

static const struct {
    placing in, mask;
    const char *text;
} misreadings[PB_MISREADINGS] = {
    [PB_BGR] = {.in = as_bgr, .text = "it swaps red and blue, as for BGR. Pixels here are RGB."},
    [PB_FLIPPED] = {.mask = backwards,
                    .text = "it flips the mask, as a convolution in mathematics does. Here weight "
                            "[j + r][i + r] goes with the pixel at (x + i, y + j)."},
    [PB_TRANSPOSED] = {.mask = by_columns,
                       .text = "it transposes the mask. Weight [j + r][i + r] goes with the pixel "
                               "at (x + i, y + j)."},
};

bool pb_misreading_applies(pb_misreading misreading, const pb_args *args) {
    return (!misreadings[misreading].in || pb_pixel_samples(args->in) >= 3) &&
           (!misreadings[misreading].mask || args->mask);
}

const char *pb_misreading_text(pb_misreading misreading) {
    return misreadings[misreading].text;
}

/* A new image: `from` as the kernel reads it. No memory: it was not to be had. */
static pb_image rearranged(pb_image from, placing place) {
    const size_t bytes = pb_sample_bytes(from.type);
    pb_image to = from;
    to.data = NULL;
    const size_t count = pb_image_alloc(&to) ? pb_image_bytes(from) / bytes : 0;
    for (size_t i = 0; i < count; i++) {
        const size_t other = place ? place(from, i) : i;
        memcpy((uint8_t *)to.data + i * bytes, (const uint8_t *)from.data + other * bytes, bytes);
    }
    return to;
}

bool pb_compute_misread(const pb_args *args, pb_misreading misreading) {
    if (misreading == PB_AS_DEFINED) {
        return !pb_compute(args);
    }
    const int side = 2 * args->radius + 1;
    pb_image mask = pb_shape(PB_F32, side, side, 1);
    mask.data = (void *)args->mask;
    mask = args->mask ? rearranged(mask, misreadings[misreading].mask) : mask;
    pb_args read = *args;
    read.in = rearranged(args->in, misreadings[misreading].in);
    read.mask = mask.data;
    const bool done = read.in.data && (read.mask || !args->mask) && !pb_compute(&read);
    pb_image_free(&read.in);
    pb_image_free(&mask);
    return done;
}
