/* Sample k of every pixel is the same zoom of the image, and a zoom is separable. So for a run of
 * one row's pixels, two source rows are blended once and each pixel blends two columns of that.
 * Every position is a whole number of 400ths of a pixel, which makes the arithmetic exact. */
#include "ref/radial.h"

#include "ref/vectors.h"

#include <string.h>

enum { PARTS = 2 * PB_RADIAL_STEPS, RUN = 256, MAX_CHANNELS = 4 };

/* Where sample k of pixel `at` lies on an axis of `extent` pixels, in PARTS. */
static int64_t position(int at, int extent, int k) {
    return (int64_t)at * PARTS + (int64_t)(extent - 1 - 2 * at) * k;
}

/* Blends the columns from `first` to `last` of the two rows around `down`. */
PB_WIDE_VECTORS static void blend_rows(pb_image in, int64_t down, int first, int last,
                                       uint32_t *restrict blend) {
    const int y = (int)(down / PARTS);
    const uint16_t weight = (uint16_t)(down % PARTS);
    const uint16_t rest = PARTS - weight;
    const uint8_t *upper = pb_row_u8(in, y) + first * in.channels;
    const uint8_t *lower = weight ? upper + in.pitch : upper;
    const int samples = (last - first + 1) * in.channels;
#pragma omp simd
    for (int i = 0; i < samples; i++) {
        blend[i] = (uint32_t)(upper[i] * rest + lower[i] * weight);
    }
}

/* `across` is the first pixel's position within `blend`; each next one lies `stride` further. */
static inline void add_columns(const uint32_t *restrict blend, int channels, unsigned across,
                               unsigned stride, int count, uint64_t *restrict sums) {
    for (int i = 0; i < count; i++, across += stride) {
        const uint32_t *left = blend + across / PARTS * channels;
        const uint32_t weight = across % PARTS;
        for (int c = 0; c < channels; c++) {
            *sums++ += left[c] * (PARTS - weight) + left[channels + c] * weight;
        }
    }
}

static void blur_run(const pb_args *args, int x, int y, int count) {
    const pb_image in = args->in;
    uint64_t sums[RUN * MAX_CHANNELS];
    uint32_t blend[(RUN + 2) * MAX_CHANNELS];
    memset(sums, 0, sizeof *sums * (size_t)(count * in.channels));
    memset(blend, 0, sizeof *blend * (size_t)((count + 2) * in.channels));
    const int samples = 2 * args->radius + 1;
    for (int k = 0; k < samples; k++) {
        const int64_t start = position(x, in.width, k);
        const int64_t end = position(x + count - 1, in.width, k);
        blend_rows(in, position(y, in.height, k), (int)(start / PARTS),
                   (int)((end + PARTS - 1) / PARTS), blend);
        const unsigned across = (unsigned)(start % PARTS);
        const unsigned stride = (unsigned)(PARTS - 2 * k);
        /* A constant channel count lets the compiler unroll. */
        if (in.channels == 1) {
            add_columns(blend, 1, across, stride, count, sums);
        } else if (in.channels == 3) {
            add_columns(blend, 3, across, stride, count, sums);
        } else {
            add_columns(blend, 4, across, stride, count, sums);
        }
    }
    const uint64_t total = (uint64_t)samples * PARTS * PARTS;
    uint8_t *out = pb_row_u8(args->out, y) + x * in.channels;
    for (int i = 0; i < count * in.channels; i++) {
        out[i] = (uint8_t)((sums[i] + total / 2) / total);
    }
}

static bool reference(const pb_args *args) {
    const int width = args->in.width;
#pragma omp parallel for if (pb_image_bytes(args->in) > 10000)
    for (int y = 0; y < args->in.height; y++) {
        for (int x = 0; x < width; x += RUN) {
            blur_run(args, x, y, width - x < RUN ? width - x : RUN);
        }
    }
    return true;
}

static double tolerance(const pb_args *args) {
    (void)args;
    return 1;
}

PB_OPERATION_NAMED(
    pb_op_radial, .name = "radial",
    .summary = "zoom blur: the mean of 2r+1 bilinear samples over r% of the way to the centre",
    .channels = "1,3,4", .batches = true,
    .radius = {PB_MAX_RADIAL_RADIUS, .usual = 8, .shown = 8, .swept = "2,8,32",
               .unit = "percent of the way to the centre"},
    .reference = reference, .tolerance = tolerance, .rank = 60, .sizes = "720p,1080p,4k",
    .headline = "8")
