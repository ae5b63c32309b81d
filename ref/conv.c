/* A row is taken as one channel whose taps lie a pixel apart, and summed a stretch at a time in
 * doubles, so that the whole tolerance is left to the kernels. */
#include "ref/conv.h"

#include "ref/vectors.h"
#include "ref/window.h"

#include <float.h>
#include <math.h>

enum { STRETCH = 1024, MAX_CHANNELS = 4, PARALLEL_FLOPS = 1 << 22 };

static double flops(const pb_args *args) {
    return 2.0 * pb_mask_weights(args->radius) * pb_row_samples(args->out) *
           (double)pb_row_count(args->out);
}

static void cost(const pb_args *args, pb_cost *cost) {
    cost->flops = flops(args);
}

static float sample_outside(const pb_args *args, const float *row, int i) {
    const int channels = args->in.channels;
    const int c = (i % channels + channels) % channels;
    const int source = pb_source((i - c) / channels, args->in.width, args->choices.border);
    return source < 0 ? 0 : row[source * channels + c];
}

/* Adds one row of the mask, applied to samples [first, first + count) of input row y. */
PB_WIDE_VECTORS static void add_row(double *restrict sums, double *restrict padded,
                                    const pb_args *args, const float *weights, int y, int first,
                                    int count) {
    const float *row = pb_row_f32(args->in, y);
    const int samples = args->in.width * args->in.channels;
    const int reach = args->radius * args->in.channels;
    const int start = first - reach;
    const int end = first + count + reach < samples ? first + count + reach : samples;
#pragma omp simd
    for (int i = start > 0 ? start : 0; i < end; i++) {
        padded[i - start] = row[i];
    }
    for (int i = start; i < 0; i++) {
        padded[i - start] = sample_outside(args, row, i);
    }
    for (int i = end; i < first + count + reach; i++) {
        padded[i - start] = sample_outside(args, row, i);
    }
    const ptrdiff_t step = args->in.channels;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        sums[i] += weights[0] * padded[i];
    }
    for (int tap = 1; tap < 2 * args->radius; tap += 2) {
        const double left = weights[tap];
        const double right = weights[tap + 1];
        const double *shifted = padded + tap * step;
#pragma omp simd
        for (int i = 0; i < count; i++) {
            sums[i] = sums[i] + left * shifted[i] + right * shifted[i + step];
        }
    }
}

static void convolve_stretch(const pb_args *args, int y, int first, int count) {
    double sums[STRETCH] = {0};
    double padded[STRETCH + 2 * PB_MAX_MASK_RADIUS * MAX_CHANNELS] = {0};
    const int side = 2 * args->radius + 1;
    for (int j = 0; j < side; j++) {
        const int row = pb_source(y + j - args->radius, args->in.height, args->choices.border);
        if (row >= 0) {
            add_row(sums, padded, args, args->mask + (ptrdiff_t)j * side, row, first, count);
        }
    }
    float *out = pb_row_f32(args->out, y) + first;
    const double low = args->choices.clamp == PB_CLAMP_ON ? 0 : -INFINITY;
    const double high = args->choices.clamp == PB_CLAMP_ON ? 1 : INFINITY;
    for (int i = 0; i < count; i++) {
        const double raised = sums[i] < low ? low : sums[i];
        out[i] = (float)(raised > high ? high : raised);
    }
}

static bool convolve(const pb_args *args) {
    const int samples = args->in.width * args->in.channels;
#pragma omp parallel for schedule(guided) if (flops(args) > PARALLEL_FLOPS)
    for (int y = 0; y < args->in.height; y++) {
        for (int first = 0; first < samples; first += STRETCH) {
            convolve_stretch(args, y, first, samples - first < STRETCH ? samples - first : STRETCH);
        }
    }
    return true;
}

static bool reference(const pb_args *args) {
    return pb_by_planes(args, PB_F32, convolve);
}

static double tolerance(const pb_args *args) {
    double magnitude = 0;
    for (int i = 0; i < pb_mask_weights(args->radius); i++) {
        magnitude += fabs((double)args->mask[i]);
    }
    return fmax(pb_sample_tolerance(args) * magnitude, FLT_MIN);
}

/* A hash of the position in the mask, in [-1, -1/4] or [1/4, 1]. */
static double draw(int radius, int index) {
    uint32_t bits = (uint32_t)(radius * PB_MAX_MASK_WEIGHTS + index + 1) * 0x9e3779b1U;
    bits = (bits ^ bits >> 15) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    const double size = 0.25 + 0.75 * (bits >> 16) / 65535;
    return bits & 0x8000U ? size : -size;
}

/* The weights sum to 1, so results on noise centre on 1/2, and so do their squares beside an even
 * share, so the results spread as widely as the noise does whatever the radius. */
void pb_seeded_mask(int radius, float *weights) {
    const int count = pb_mask_weights(radius);
    double mean = 0;
    for (int i = 0; i < count; i++) {
        mean += draw(radius, i) / count;
    }
    double squares = 0;
    for (int i = 0; i < count; i++) {
        squares += (draw(radius, i) - mean) * (draw(radius, i) - mean);
    }
    const double scale = radius > 0 ? 1 / sqrt(squares) : 0;
    for (int i = 0; i < count; i++) {
        weights[i] = (float)(1.0 / count + scale * (draw(radius, i) - mean));
    }
}

static const pb_param params[] = {PB_BORDER_PARAM(PB_BORDERS, "zero"),
                                  {.name = "clamp",
                                   .help = "whether results are limited to [0, 1]",
                                   .values = "on,off",
                                   .usual = "on",
                                   .checked = "off",
                                   .opencv = "off",
                                   .choice = PB_ANY_CLAMP,
                                   .suspects = "on,off"},
                                  PB_LIKE_PARAM(false),
                                  {0}};

PB_OPERATION_NAMED(
    pb_op_conv, .name = "conv",
    .summary = "convolution of floats with a square mask, zero outside, clamped to [0, 1]",
    .types = PB_FLOAT_TYPES, .orders = "hwc,chw", .channels = "3,1,4", .batches = true,
    .radius = {PB_MAX_MASK_RADIUS, .usual = 2, .shown = 2, .swept = "1,2,3,4,7", .extra = "6,15"},
    .mask = pb_seeded_mask, .params = params, .formats = pb_window_formats, .reference = reference,
    .tolerance = tolerance, .cost = cost, .rank = 20, .swept_channels = "3", .headline = "2,7",
    .maps_blocks = true)
