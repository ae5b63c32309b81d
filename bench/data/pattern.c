#include "bench/data/pattern.h"

#include "ref/noise.h"

static uint64_t pixel_index(const pb_image *image, int x, int y) {
    return (uint64_t)y * (uint64_t)image->width + (uint64_t)x;
}

static uint8_t noise(const pb_image *image, int x, int y, int channel) {
    return (uint8_t)(pb_noise(pixel_index(image, x, y)) >> (8 * channel));
}

static uint8_t impulse(const pb_image *image, int x, int y, int channel) {
    (void)channel;
    return x == image->width / 2 && y == image->height / 2 ? 255 : 0;
}

static uint8_t greys(const pb_image *image, int x, int y, int channel) {
    (void)channel;
    return (uint8_t)pixel_index(image, x, y);
}

/* Counts through RGB, so 4096x4096 holds every colour once. */
static uint8_t colours(const pb_image *image, int x, int y, int channel) {
    return (uint8_t)(pixel_index(image, x, y) >> (8 * channel));
}

/* A wave of period 1 between -1 and 1, made of two parabolas. */
static float wave(float phase) {
    const float t = phase - (float)(int)phase - 0.5F;
    return 16 * t * (0.5F - (t < 0 ? -t : t));
}

/* Like a photograph in what matters to a histogram: broad shapes, neighbours a few levels apart. */
static uint8_t smooth(const pb_image *image, int x, int y, int channel) {
    const float u = (float)x / (float)image->width;
    const float v = (float)y / (float)image->height;
    const float light = 55 * wave(1.3F * u + 0.4F * v) + 30 * wave(2.1F * v + 3 * u * v);
    const float tint = 20 * wave(0.8F * u + 1.7F * v + 0.3F * (float)channel);
    return (uint8_t)(120 + light + tint + (float)(noise(image, x, y, channel) & 3));
}

/* Colour bars, ever finer stripes, a chequered band and rings, in a narrow range of levels, so that
 * every operation shows. */
static uint8_t testcard(const pb_image *image, int x, int y, int channel) {
    const double u = (double)x / image->width;
    const double v = (double)y / image->height;
    const double across = (u - 0.5) * image->width / image->height;
    const double from_centre = across * across + (v - 0.5) * (v - 0.5);
    double level = 0;
    if (from_centre < 0.09) {
        level = (int)(from_centre * 90) % 2 ? 0.9 - 0.3 * (channel % 3) : 0.1 + 0.2 * (channel % 3);
    } else if (v < 0.4) {
        level = ((7 - (int)(8 * u)) >> (channel % 3) & 1) * (1 - v);
    } else if (v < 0.6) {
        level = (int)(120 * u * u) % 2;
    } else if (v < 0.8) {
        level = ((int)(32 * u) + (int)(20 * v)) % 2 ? 0.8 : 0.2;
    } else {
        level = u;
    }
    return channel == 3 ? 255 : (uint8_t)(40 + 150 * level);
}

#define LEVEL(name, value)                                                                         \
    static uint8_t name(const pb_image *image, int x, int y, int channel) {                        \
        (void)image, (void)x, (void)y, (void)channel;                                              \
        return value;                                                                              \
    }

LEVEL(black, 0)
LEVEL(dark, 1)
LEVEL(flat, 128)
LEVEL(white, 255)

#define FUNCTION(name) name,
static uint8_t (*const patterns[])(const pb_image *, int x, int y,
                                   int channel) = {PB_PATTERNS(FUNCTION)};

/* Noise runs on through a batch, so that no two of its images are alike. */
void pb_draw_pattern(int pattern, pb_image image) {
#pragma omp parallel for if (pb_image_bytes(image) > 100000)
    for (int row = 0; row < (int)pb_row_count(image); row++) {
        const int y = patterns[pattern] == noise ? row : row % image.height;
        uint8_t *next = pb_row_u8(image, row);
        for (int x = 0; x < image.width; x++) {
            for (int c = 0; c < image.channels; c++) {
                *next++ = patterns[pattern](&image, x, y, c);
            }
        }
    }
}
