/* Separable: down the columns into a line of floats, then along that line. The image is cut into
 * tiles that are narrow enough for a window's rows to stay in the cache. */
#include "ref/gauss.h"

#include "ref/vectors.h"
#include "ref/window.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { TILE_PIXELS = 1024, TILE_ROWS = 64, MAX_CHANNELS = 4, PARALLEL_TAPS = 1 << 20 };
enum { LINE_SAMPLES = (TILE_PIXELS + 2 * PB_MAX_GAUSS_RADIUS) * MAX_CHANNELS };

static double bell(int offset, double sigma) {
    const double sigmas = offset == 0 ? 0 : offset / sigma;
    return exp(-sigmas * sigmas / 2);
}

/* OpenCV filters bytes with whole 256ths: from tables for small windows, and otherwise the steps of
 * the bell's running total, rounded. */
static void round_like_opencv(int radius, bool tabled, double sigma, double total, float *weights) {
    static const int tails[][4] = {{0}, {64}, {16, 64}, {8, 28, 56}, {4, 13, 30, 51}};
    double exact = 0;
    double given = 0;
    int i = 0;
    for (; i < radius; i++) {
        exact += 256 * bell(i - radius, sigma) / total;
        const double step = tabled ? tails[radius][i] : nearbyint(exact - given);
        weights[i] = weights[2 * radius - i] = (float)(step / 256);
        given += step;
    }
    weights[i] = (float)(1 - 2 * given / 256);
}

void pb_gauss_weights_for(pb_type type, int radius, pb_choices choices, float *weights) {
    const double usual = choices.like ? 0.3 * (radius - 1) + 0.8 : radius / 3.0;
    const double sigma = choices.sigma > 0 ? choices.sigma : usual;
    double total = 0;
    for (int i = -radius; i <= radius; i++) {
        total += bell(i, sigma);
    }
    for (int i = -radius; i <= radius; i++) {
        weights[i + radius] = (float)(bell(i, sigma) / total);
    }
    const bool tabled = choices.sigma == 0 && radius <= 4;
    if (choices.like && (tabled || type == PB_U8)) {
        round_like_opencv(radius, tabled, sigma, total, weights);
    }
}

static const uint8_t *row_from(const pb_args *args, int y, int first) {
    static const uint8_t zeros[LINE_SAMPLES];
    const int source = pb_source(y, args->in.height, args->choices.border);
    return source < 0 ? zeros : pb_row_u8(args->in, source) + first;
}

/* Blurs pixels [left, right) of row y down their columns. Taps of equal weight go in pairs. */
PB_WIDE_VECTORS static void blur_down(float *restrict line, const pb_args *args,
                                      const float *weights, int y, int left, int right) {
    const pb_image in = args->in;
    const int first = left * in.channels;
    const int count = (right - left) * in.channels;
    memset(line, 0, (size_t)count * sizeof *line);
    for (int j = args->radius; j >= 0; j--) {
        const uint8_t *above = row_from(args, y - j, first);
        const uint8_t *below = row_from(args, y + j, first);
        const float weight = j == 0 ? weights[args->radius] / 2 : weights[args->radius + j];
#pragma omp simd
        for (int i = 0; i < count; i++) {
            line[i] += weight * (float)(above[i] + below[i]);
        }
    }
}

/* Blurs `count` samples along a line that holds the radius in pixels more at either end. */
PB_WIDE_VECTORS static void blur_across(uint8_t *restrict out, const pb_args *args,
                                        const float *weights, const float *line, int count) {
    float sums[TILE_PIXELS * MAX_CHANNELS];
    const ptrdiff_t step = args->in.channels;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        sums[i] = weights[0] * line[i];
    }
    for (int tap = 1; tap < 2 * args->radius; tap += 2) {
        const float first = weights[tap];
        const float second = weights[tap + 1];
        const float *shifted = line + tap * step;
#pragma omp simd
        for (int i = 0; i < count; i++) {
            sums[i] = sums[i] + first * shifted[i] + second * shifted[i + step];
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

    float line[LINE_SAMPLES];
    blur_down(line + (first - start) * channels, args, weights, y, first, last + 1);
    for (int i = start - first; i < end - 1 - last; i++) {
        const int x = i < 0 ? first + i : last + 1 + i;
        const int source = pb_source(x, width, args->choices.border);
        for (int c = 0; c < channels; c++) {
            line[(x - start) * channels + c] =
                source < 0 ? 0 : line[(source - start) * channels + c];
        }
    }
    blur_across(pb_row_u8(args->out, y) + left * channels, args, weights, line,
                pixels * args->in.channels);
}

static bool blur_plane(const pb_args *args) {
    float weights[PB_MAX_GAUSS_TAPS] = {0};
    pb_gauss_weights_for(args->in.type, args->radius, args->choices, weights);
    if (args->in.type != PB_U8) {
        return pb_separable(args, weights);
    }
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

static bool reference(const pb_args *args) {
    return pb_by_planes(args, args->in.type, blur_plane);
}

static const char *formats(pb_args *args) {
    return args->choices.like && args->choices.last_sigma > 0 ? "OpenCV has no range of sigmas"
                                                              : pb_window_formats(args);
}

static const char *refuses_sigma(const char *sigma) {
    return pb_nth_number(sigma, 0) > 0 && pb_nth_number(sigma, strstr(sigma, "..") != NULL) > 0
               ? NULL
               : "is not a positive number";
}

static int three_sigmas(const char *sigma) {
    return (int)fmin(ceil(3 * fmax(pb_nth_number(sigma, 0), pb_nth_number(sigma, 1))), INT32_MAX);
}

static void guess_sigma(const pb_args *args, pb_image got, char *list, size_t size) {
    (void)got;
    const double radius = fmax(args->radius, 1);
    snprintf(list, size, "%g,%g,0.5,1,1.5,2,3", radius / 2, radius);
}

static const pb_param params[] = {PB_BORDER_PARAM(PB_BORDERS, "replicate"),
                                  {.name = "sigma",
                                   .help = "of the bell, or A..B through a batch; implies a radius",
                                   .kind = PB_KIND_RANGE,
                                   .checked = "0.6,25,0.15..9",
                                   .choice = PB_ANY_SIGMA,
                                   .refuses = refuses_sigma,
                                   .radius = three_sigmas,
                                   .guess = guess_sigma},
                                  PB_LIKE_PARAM(true),
                                  {0}};

static const char *const more_cases[] = {
    "type=f32,f16,u16 radius=4,16",
    "type=u8,f32 order=chw layout=packed batch=256 channels=3 size=224x224 radius=11 sigma=0.1..2",
    NULL};

PB_OPERATION_NAMED(
    pb_op_gauss, .name = "gauss",
    .summary = "Gaussian blur with a sigma of a third of the radius, edge pixels repeated",
    .types = PB_ALL_TYPES, .orders = "hwc,chw", .channels = "1,3,4", .batches = true,
    .radius = {PB_MAX_GAUSS_RADIUS, .usual = 2, .shown = 4, .swept = "1,2,4,8,16,32",
               .extra = "127"},
    .params = params, .formats = formats, .reference = reference, .tolerance = pb_sample_tolerance,
    .rank = 50, .more_cases = more_cases, .headline = "4")
