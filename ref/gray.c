#include "ref/gray.h"

#include "ref/noise.h"
#include "ref/window.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *formats(pb_args *args) {
    args->out.channels = 1;
    return NULL;
}

static void weigh_row(const pb_args *args, int y) {
    const pb_image in = args->in;
    for (size_t x = 0; x < (size_t)in.width; x++) {
        uint8_t bytes[3];
        double sum = 0;
        for (int c = 0; c < 3; c++) {
            const bool planar = in.order == PB_CHW;
            const double value =
                pb_get_sample(in.type, pb_row_u8(in, planar ? c * in.height + y : y),
                              planar ? x : x * in.channels + c);
            bytes[c] = in.type == PB_U8 ? (uint8_t)value : 0;
            sum += value * pb_luma_parts(args->choices, c) / PB_WEIGHT_PARTS;
        }
        pb_set_sample(in.type, pb_row_u8(args->out, y), x,
                      in.type == PB_U8 ? pb_chosen_luma(bytes, args->choices) : sum);
    }
}

static bool is_rgb_bytes(pb_image image) {
    return image.type == PB_U8 && pb_pixel_samples(image) == 3;
}

static bool reference(const pb_args *args) {
    const pb_image in = args->in;
    const pb_choices choices = args->choices;
    const bool usual = pb_is_usual_luma(choices);
#pragma omp parallel for if (pb_image_bytes(in) > 100000)
    for (int y = 0; y < in.height; y++) {
        if (!is_rgb_bytes(in)) {
            weigh_row(args, y);
            continue;
        }
        const uint8_t *restrict rgb = pb_row_u8(in, y);
        uint8_t *restrict luma = pb_row_u8(args->out, y);
        for (int x = 0; x < in.width; x++, rgb += 3) {
            luma[x] = usual ? pb_luma(rgb[0], rgb[1], rgb[2]) : pb_chosen_luma(rgb, choices);
        }
    }
    return true;
}

static double tolerance(const pb_args *args) {
    const pb_choices choices = args->choices;
    const double total = (double)(pb_luma_parts(choices, 0) + pb_luma_parts(choices, 1) +
                                  pb_luma_parts(choices, 2)) /
                         PB_WEIGHT_PARTS;
    const bool exact = args->in.type == PB_U8 && !choices.weights && !choices.like;
    return exact ? 0 : pb_sample_tolerance(args) * (pb_is_float(args->in.type) ? total : 1);
}

/* A diagnosis fits weights to a wrong result by least squares. The terms are red, green, blue and a
 * constant for the rounding, and after them comes the grey that they are to explain. */
enum { TERMS = 4, SAMPLES = 20000, MOST_DECIMALS = 4 };
static const double precision = 2.5e-4;

static void gather(pb_image rgb, pb_image grey, double sums[TERMS][TERMS + 1]) {
    for (uint64_t n = 0; n < SAMPLES; n++) {
        const size_t x = pb_noise(2 * n) % (size_t)rgb.width;
        const int y = (int)(pb_noise(2 * n + 1) % pb_row_count(rgb));
        const uint8_t *pixel = pb_row_u8(rgb, y) + 3 * x;
        const double terms[] = {pixel[0], pixel[1], pixel[2], 1, pb_row_u8(grey, y)[x]};
        for (int i = 0; i < TERMS; i++) {
            for (int j = 0; j <= TERMS; j++) {
                sums[i][j] += terms[i] * terms[j];
            }
        }
    }
}

/* Gauss-Jordan. The solution is left in the last column. */
static bool solve(double sums[TERMS][TERMS + 1]) {
    for (int i = 0; i < TERMS; i++) {
        const double pivot = sums[i][i];
        if (pivot < 1) {
            return false;
        }
        for (int j = 0; j <= TERMS; j++) {
            sums[i][j] /= pivot;
        }
        for (int other = 0; other < TERMS; other++) {
            const double factor = other == i ? 0 : sums[other][i];
            for (int j = 0; j <= TERMS; j++) {
                sums[other][j] -= factor * sums[i][j];
            }
        }
    }
    return true;
}

static bool is_round(const double fit[3], int decimals) {
    const double unit = pow(10, -decimals);
    return fabs(remainder(fit[0], unit)) < precision && fabs(remainder(fit[1], unit)) < precision &&
           fabs(remainder(fit[2], unit)) < precision;
}

/* With no more decimals than the fit can tell. The usual weights would explain nothing. */
static void fit_weights(const pb_args *args, pb_image got, char *list, size_t size) {
    double sums[TERMS][TERMS + 1] = {{0}};
    if (is_rgb_bytes(args->in)) {
        gather(args->in, got, sums);
    }
    if (!solve(sums)) {
        return;
    }
    const double fit[] = {sums[0][TERMS], sums[1][TERMS], sums[2][TERMS]};
    int decimals = 1;
    while (decimals < MOST_DECIMALS && !is_round(fit, decimals)) {
        decimals++;
    }
    snprintf(list, size, "%.*f,%.*f,%.*f", decimals, fit[0], decimals, fit[1], decimals, fit[2]);
    if (strcmp(list, "0.299,0.587,0.114") == 0) {
        *list = '\0';
    }
}

static const char *refuses_weights(const char *weights) {
    double most = 0;
    for (int c = 0; c < 3; c++) {
        const double weight = pb_nth_number(weights, c);
        most = weight < 0 ? INFINITY : fmax(most, weight);
    }
    return most > 1                     ? "is not from 0 to 1; divide whole weights by their sum"
           : most * PB_WEIGHT_PARTS < 1 ? "is all zero"
                                        : NULL;
}

static const pb_param params[] = {PB_ROUNDING_PARAM,
                                  {.name = "weights",
                                   .help = "of red, green and blue, each from 0 to 1",
                                   .kind = PB_KIND_TRIPLE,
                                   .checked = "0.2126,0.7152,0.0722;0.9,0,0.45",
                                   .choice = PB_ANY_WEIGHTS,
                                   .refuses = refuses_weights,
                                   .guess = fit_weights},
                                  PB_LIKE_PARAM(false),
                                  {0}};

static const char *const more_cases[] = {"type=u16,f16,f32", NULL};

PB_OPERATION_NAMED(pb_op_gray, .name = "gray",
                   .summary = "grayscale: (299 R + 587 G + 114 B) / 1000, rounded down",
                   .types = PB_ALL_TYPES, .orders = "hwc,chw", .channels = "3,4", .batches = true,
                   .params = params, .formats = formats, .reference = reference,
                   .tolerance = tolerance, .rank = 30, .swept_channels = "3",
                   .common_channels = "3", .more_cases = more_cases, .headline = "0",
                   .all_colours = true)
