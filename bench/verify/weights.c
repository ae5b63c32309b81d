#include "bench/verify/weights.h"

#include "bench/plan/numbers.h"
#include "ref/noise.h"

#include <math.h>
#include <stdio.h>

/* Red, green, blue, a constant for the rounding, and then the grey that they are to explain. */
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

bool pb_fit_weights(pb_image rgb, pb_image grey, pb_extent *weights) {
    double sums[TERMS][TERMS + 1] = {{0}};
    gather(rgb, grey, sums);
    if (!solve(sums)) {
        return false;
    }
    const double fit[] = {sums[0][TERMS], sums[1][TERMS], sums[2][TERMS]};
    int decimals = 1;
    while (decimals < MOST_DECIMALS && !is_round(fit, decimals)) {
        decimals++;
    }
    char text[128];
    pb_error error;
    snprintf(text, sizeof text, "%.*f,%.*f,%.*f", decimals, fit[0], decimals, fit[1], decimals,
             fit[2]);
    return pb_parse_weights(text, weights, &error);
}
