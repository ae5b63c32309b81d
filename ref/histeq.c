#include "ref/histeq.h"

#include "ref/hsv.h"
#include "ref/noise.h"

#include <math.h>
#include <string.h>

enum { PARALLEL_BYTES = 100000 };

static const pb_image bins = {
    .width = PB_BINS, .height = 1, .channels = 1, .type = PB_U32, .order = PB_TABLE, .batch = 1};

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
    uint32_t sums[PB_BINS] = {0};
#pragma omp parallel for reduction(+ : sums) if (pb_image_bytes(image) > PARALLEL_BYTES)
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            sums[level_at(image, x, y)] += image.type != PB_F32 || !isnan(pb_row_f32(image, y)[x]);
        }
    }
    memcpy(counts, sums, sizeof sums);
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
static void extract_plane(pb_image image, const pb_args *args) {
    const pb_image plane = args->in;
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
    if (args->noise) {
        pb_jitter_levels(plane);
    }
}

static const char *histogram_formats(pb_args *args) {
    args->in = args->in.channels == 1 ? args->in : values_shape(args->in);
    args->out = bins;
    return NULL;
}

static bool histogram(const pb_args *args) {
    count_levels(args->in, args->out.data);
    return true;
}

PB_OPERATION_NAMED(
    pb_op_histogram, .name = "histogram",
    .summary = "256 bins of a byte plane (1 channel) or of a colour image's V plane (3)",
    .channels = "1,3", .formats = histogram_formats, .derive = extract_plane,
    .reference = histogram, .command = "histeq", .rank = 41, .patterns = "noise,flat,smooth",
    .channel_names = "bytes,floats", .headline = "0", .stage = "tuned")

static const char *cdf_formats(pb_args *args) {
    args->in = args->out = bins;
    return NULL;
}

static void cdf_derive(pb_image image, const pb_args *args) {
    count_levels(image, args->in.data);
}

static bool cdf(const pb_args *args) {
    scan(args->in.data, args->out.data);
    return true;
}

PB_OPERATION_NAMED(pb_op_cdf, .name = "cdf", .summary = "the inclusive scan of 256 bins",
                   .channels = "3", .formats = cdf_formats, .derive = cdf_derive, .reference = cdf,
                   .command = "histeq", .rank = 42, .channel_names = "256 bins",
                   .baseline = "shared", .stage = "shuffle")

static const char *equalize_formats(pb_args *args) {
    args->in = args->out = values_shape(args->in);
    args->aux = bins;
    return NULL;
}

static void equalize_derive(pb_image image, const pb_args *args) {
    extract_plane(image, args);
    rank_levels(image, args->aux.data);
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

PB_OPERATION_NAMED(
    pb_op_equalize, .name = "equalize",
    .summary = "each value becomes 255/256 of the share of pixels that are no brighter",
    .channels = "3", .formats = equalize_formats, .derive = equalize_derive, .reference = equalize,
    .tolerance = equalize_tolerance, .command = "histeq", .rank = 43, .stage = "shared")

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

/* It counts the levels, and then reads the image again. */
static void histeq_cost(const pb_args *args, pb_cost *cost) {
    (void)args;
    cost->bytes += cost->read;
    cost->read *= 2;
}

static const pb_param histeq_params[] = {PB_LIKE_PARAM(true), {0}};

PB_OPERATION_NAMED(pb_op_histeq, .name = "histeq",
                   .summary = "histogram equalization of the value, keeping hue and saturation",
                   .channels = "3,1", .batches = true, .params = histeq_params, .reference = histeq,
                   .tolerance = histeq_tolerance, .cost = histeq_cost, .rank = 45, .headline = "0",
                   .baseline = "staged", .all_colours = true)
