#include "ref/histeq.h"

#include "ref/hsv.h"
#include "ref/noise.h"

#include <math.h>
#include <string.h>

enum { PARALLEL_BYTES = 100000 };

static pb_image bins_shape(void) {
    return pb_shape(PB_U32, PB_BINS, 1, 1);
}

static pb_image values_shape(pb_image image) {
    return pb_shape(PB_F32, image.width, image.height, 1);
}

/* Takes an image of 1 or 3 channels, or a value plane. */
static uint8_t level_at(pb_image image, int x, int y) {
    if (image.type == PB_F32) {
        return pb_value_level(pb_row_f32(image, y)[x]);
    }
    return image.channels == 1 ? pb_row_u8(image, y)[x]
                               : pb_pixel_level(pb_row_u8(image, y) + 3 * x, 3);
}

/* A NaN is in no bin. */
static void count_levels(pb_image image, uint32_t *counts) {
    uint32_t bins[PB_BINS] = {0};
#pragma omp parallel for reduction(+ : bins) if (pb_image_bytes(image) > PARALLEL_BYTES)
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            bins[level_at(image, x, y)] += image.type != PB_F32 || !isnan(pb_row_f32(image, y)[x]);
        }
    }
    memcpy(counts, bins, sizeof bins);
}

/* May work in place. */
static void scan(const uint32_t *counts, uint32_t *ranks) {
    uint32_t sum = 0;
    for (int bin = 0; bin < PB_BINS; bin++) {
        sum += counts[bin];
        ranks[bin] = sum;
    }
}

static void rank_levels(pb_image image, uint32_t *ranks) {
    count_levels(image, ranks);
    scan(ranks, ranks);
}

/* Writes the image's levels to a plane of bytes, or its values to a plane of floats. */
static void extract_plane(pb_image image, pb_image plane) {
#pragma omp parallel for if (pb_image_bytes(image) > PARALLEL_BYTES)
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            if (plane.type == PB_F32) {
                pb_row_f32(plane, y)[x] = (float)level_at(image, x, y) / 255;
            } else {
                pb_row_u8(plane, y)[x] = level_at(image, x, y);
            }
        }
    }
}

static void histogram_shapes(pb_image image, pb_args *args) {
    args->in = pb_shape(image.channels == 1 ? PB_U8 : PB_F32, image.width, image.height, 1);
    args->out = bins_shape();
}

static bool histogram_derive(pb_image image, const pb_args *args) {
    extract_plane(image, args->in);
    return true;
}

static bool histogram(const pb_args *args) {
    count_levels(args->in, args->out.data);
    return true;
}

const pb_op pb_op_histogram = {
    .name = "histogram",
    .summary = "256 bins of a byte plane (1 channel) or of a colour image's V plane (3)",
    .channels = "1,3",
    .shapes = histogram_shapes,
    .derive = histogram_derive,
    .reference = histogram,
    .choices = PB_ANY_LAYOUT,
    .refine = pb_jitter_levels,
};

static void cdf_shapes(pb_image image, pb_args *args) {
    (void)image;
    args->in = args->out = bins_shape();
}

static bool cdf_derive(pb_image image, const pb_args *args) {
    count_levels(image, args->in.data);
    return true;
}

static bool cdf(const pb_args *args) {
    scan(args->in.data, args->out.data);
    return true;
}

const pb_op pb_op_cdf = {
    .name = "cdf",
    .summary = "the inclusive scan of 256 bins",
    .channels = "3",
    .shapes = cdf_shapes,
    .derive = cdf_derive,
    .reference = cdf,
    .choices = PB_ANY_LAYOUT,
};

static void equalize_shapes(pb_image image, pb_args *args) {
    args->in = args->out = values_shape(image);
    args->aux = bins_shape();
}

static bool equalize_derive(pb_image image, const pb_args *args) {
    extract_plane(image, args->in);
    rank_levels(image, args->aux.data);
    return true;
}

static bool equalize(const pb_args *args) {
    const pb_image in = args->in;
    const uint32_t *ranks = args->aux.data;
    const double scale = pb_rank_scale(in);
#pragma omp parallel for if (pb_image_bytes(in) > PARALLEL_BYTES)
    for (int y = 0; y < in.height; y++) {
        for (int x = 0; x < in.width; x++) {
            pb_row_f32(args->out, y)[x] = (float)(scale * ranks[level_at(in, x, y)]);
        }
    }
    return true;
}

static double equalize_tolerance(const pb_args *args) {
    (void)args;
    return 1e-6;
}

const pb_op pb_op_equalize = {
    .name = "equalize",
    .summary = "each value becomes 255/256 of the share of pixels that are no brighter",
    .channels = "3",
    .shapes = equalize_shapes,
    .derive = equalize_derive,
    .reference = equalize,
    .tolerance = equalize_tolerance,
    .choices = PB_ANY_LAYOUT,
    .refine = pb_jitter_levels,
};

/* What each channel becomes in a pixel of this level, whose largest channel becomes `top`. */
static void tabulate(uint8_t *results, int level, double top) {
    for (int channel = 0; channel <= level; channel++) {
        const double exact = level ? top * channel / level : top;
        results[channel] = (uint8_t)(exact + 0.5); // NOLINT(*-incorrect-roundings): never negative
    }
}

/* OpenCV spreads the levels that occur from 0 to 255, and leaves a flat image as it is. */
static double spread(const uint32_t *ranks, int level) {
    int darkest = 0;
    while (ranks[darkest] == 0) {
        darkest++;
    }
    const double others = ranks[PB_BINS - 1] - ranks[darkest];
    return others > 0 && level >= darkest ? 255.0 * (ranks[level] - ranks[darkest]) / others
                                          : level;
}

static bool histeq(const pb_args *args) {
    const pb_image in = args->in;
    uint32_t ranks[PB_BINS];
    uint8_t results[PB_BINS][PB_BINS];
    rank_levels(in, ranks);
    for (int level = 0; level < PB_BINS; level++) {
        tabulate(results[level], level,
                 args->choices.like ? spread(ranks, level)
                                    : 255 * pb_rank_scale(in) * ranks[level]);
    }
#pragma omp parallel for if (pb_image_bytes(in) > PARALLEL_BYTES)
    for (int y = 0; y < in.height; y++) {
        const uint8_t *from = pb_row_u8(in, y);
        uint8_t *to = pb_row_u8(args->out, y);
        for (int x = 0; x < in.width; x++) {
            const uint8_t *result = results[level_at(in, x, y)];
            for (int c = 0; c < in.channels; c++) {
                *to++ = result[*from++];
            }
        }
    }
    return true;
}

static double histeq_tolerance(const pb_args *args) {
    (void)args;
    return 1;
}

const pb_op pb_op_histeq = {
    .name = "histeq",
    .summary = "histogram equalization of the value, keeping hue and saturation",
    .channels = "3,1",
    .reference = histeq,
    .tolerance = histeq_tolerance,
    .reads_twice = true,
    .choices = PB_ANY_LIKE | PB_ANY_LAYOUT | PB_ANY_BATCH,
};
