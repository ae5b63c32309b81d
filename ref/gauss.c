/* Separable: down the columns into a line of floats, then along that line. The image is cut into
 * tiles that are narrow enough for a window's rows to stay in the cache. */
#include "ref/gauss.h"

#include <math.h>
#include <string.h>

enum { TILE_PIXELS = 1024, TILE_ROWS = 64, MAX_CHANNELS = 4, PARALLEL_TAPS = 1 << 20 };

static double bell(int offset, double sigma) {
    const double sigmas = offset == 0 ? 0 : offset / sigma;
    return exp(-sigmas * sigmas / 2);
}

void pb_bell_weights(double sigma, int radius, float *weights) {
    double total = 0;
    for (int i = -radius; i <= radius; i++) {
        total += bell(i, sigma);
    }
    for (int i = -radius; i <= radius; i++) {
        weights[i + radius] = (float)(bell(i, sigma) / total);
    }
}

void pb_gauss_weights(int radius, float *weights) {
    pb_bell_weights(radius / 3.0, radius, weights);
}

/* Blurs pixels [left, right) of row y down their columns. Taps of equal weight go in pairs. */
static void blur_down(float *restrict line, const pb_args *args, const float *weights, int y,
                      int left, int right) {
    const pb_image in = args->in;
    const int first = left * in.channels;
    const int count = (right - left) * in.channels;
    memset(line, 0, (size_t)count * sizeof *line);
    for (int j = args->radius; j >= 0; j--) {
        const uint8_t *above = pb_row_u8(in, pb_nearest_inside(y - j, in.height)) + first;
        const uint8_t *below = pb_row_u8(in, pb_nearest_inside(y + j, in.height)) + first;
        const float weight = j == 0 ? weights[args->radius] / 2 : weights[args->radius + j];
#pragma omp simd
        for (int i = 0; i < count; i++) {
            line[i] += weight * (float)(above[i] + below[i]);
        }
    }
}

/* Blurs `count` samples along a line that holds the radius in pixels more at either end. */
static void blur_across(uint8_t *restrict out, const pb_args *args, const float *weights,
                        const float *line, int count) {
    float sums[TILE_PIXELS * MAX_CHANNELS];
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int tap = 0; tap <= 2 * args->radius; tap++) {
        const float weight = weights[tap];
        const float *shifted = line + (ptrdiff_t)tap * args->in.channels;
#pragma omp simd
        for (int i = 0; i < count; i++) {
            sums[i] += weight * shifted[i];
        }
    }
#pragma omp simd
    for (int i = 0; i < count; i++) {
        out[i] = (uint8_t)(sums[i] + 0.5F); /* NOLINT(bugprone-incorrect-roundings): not negative */
    }
}

/* Blurs up to TILE_PIXELS of row y, from `left` on. */
static void blur_stretch(const pb_args *args, const float *weights, int y, int left) {
    const int width = args->in.width;
    const ptrdiff_t channels = args->in.channels;
    const int pixels = width - left < TILE_PIXELS ? width - left : TILE_PIXELS;
    const int start = left - args->radius;
    const int end = left + pixels + args->radius;
    const int first = pb_nearest_inside(start, width);
    const int last = pb_nearest_inside(end - 1, width);

    float line[(TILE_PIXELS + 2 * PB_MAX_GAUSS_RADIUS) * MAX_CHANNELS];
    const size_t pixel_bytes = (size_t)channels * sizeof *line;
    blur_down(line + (first - start) * channels, args, weights, y, first, last + 1);
    for (int x = start; x < first; x++) {
        memcpy(line + (x - start) * channels, line + (first - start) * channels, pixel_bytes);
    }
    for (int x = last + 1; x < end; x++) {
        memcpy(line + (x - start) * channels, line + (last - start) * channels, pixel_bytes);
    }
    blur_across(pb_row_u8(args->out, y) + left * channels, args, weights, line,
                pixels * args->in.channels);
}

static bool reference(const pb_args *args) {
    float weights[PB_MAX_GAUSS_TAPS] = {0};
    pb_gauss_weights(args->radius, weights);
#pragma omp parallel for schedule(dynamic) if (pb_image_bytes(args->in) * (args->radius + 1U) >    \
                                                   PARALLEL_TAPS)
    for (int top = 0; top < args->in.height; top += TILE_ROWS) {
        for (int left = 0; left < args->in.width; left += TILE_PIXELS) {
            for (int y = top; y < top + TILE_ROWS && y < args->in.height; y++) {
                blur_stretch(args, weights, y, left);
            }
        }
    }
    return true;
}

static double tolerance(const pb_args *args) {
    (void)args;
    return 1;
}

const pb_op pb_op_gauss = {
    .name = "gauss",
    .summary = "Gaussian blur with a sigma of a third of the radius, edge pixels repeated",
    .channels = "1,3,4",
    .max_radius = PB_MAX_GAUSS_RADIUS,
    .reference = reference,
    .tolerance = tolerance,
};
