/* Synthetic images. They are the same on every machine. */
#include "bench/data/input.h"

#include "ref/noise.h"

enum { PARALLEL_BYTES = 100000, LEAST_CELL = 8, FIXED_CELLS = 4, TOP_BITS = 0xC0 };

static uint64_t pixel_index(const pb_image *image, int x, int y) {
    return (uint64_t)y * (uint64_t)image->width + (uint64_t)x;
}

static uint8_t noise(const pb_image *image, int x, int y, int channel) {
    return (uint8_t)(pb_noise(pixel_index(image, x, y)) >> (8 * (channel % 8)));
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
    return (uint8_t)(pixel_index(image, x, y) >> (8 * (channel % 8)));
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

int pb_noise_cell(int radius) {
    return radius < LEAST_CELL ? 0 : radius;
}

/* Where cell `index` starts on an axis. The first and the last are about half as long as the
 * others, so every border rule sees something else there. A short axis has two unequal ones, which
 * do not cancel in a window that covers both. */
static int cell_start(int index, int extent, int cell, double shift) {
    const int cells = (extent + cell / 2) / cell;
    const double start =
        cells > 1 ? (index - 0.5 - shift) * extent / cells : (index - 0.75 - shift / 2) * extent;
    return start < 0 ? 0 : start > extent ? extent : (int)start;
}

static int cell_at(int at, int extent, int cell, double shift) {
    int index = at / (2 * cell);
    while (cell_start(index + 1, extent, cell, shift) <= at) {
        index++;
    }
    return index;
}

/* Dark and bright cells follow the Thue-Morse sequence on each axis. It has runs of one cell and of
 * two, which suit a Gaussian and a box, and no period that a window could average out. Beyond the
 * first few, half of the cells are left as they are. */
static void shade_row(pb_image image, int row, int channel, int cell, unsigned seed) {
    const uint64_t key = pb_noise(((uint64_t)seed << 32) + (unsigned)(row / image.height));
    const double shift = channel % 4 / 32.0 + (double)(key >> 56) / 2048;
    const int down = cell_at(row % image.height, image.height, cell, shift);
    uint8_t *samples = pb_row_u8(image, row) + channel;
    for (int across = 0, x = 0; x < image.width; across++) {
        const int end = cell_start(across + 1, image.width, cell, shift);
        const uint64_t place = (uint64_t)down << 32 | (unsigned)across;
        const bool fixed = down < FIXED_CELLS && across < FIXED_CELLS;
        if (fixed || pb_noise(key + place) >> channel % 64 & 1) {
            const int top = __builtin_parityll(place ^ key) ? TOP_BITS : 0;
            for (ptrdiff_t i = x; i < end; i++) {
                uint8_t *sample = samples + i * image.channels;
                *sample = (uint8_t)((*sample & ~TOP_BITS) | top);
            }
        }
        x = end;
    }
}

/* It runs on through a batch, so that no two of its images are alike. */
void pb_draw_noise(pb_image image, int cell, unsigned seed) {
#pragma omp parallel for if (pb_image_bytes(image) > PARALLEL_BYTES)
    for (int row = 0; row < (int)pb_row_count(image); row++) {
        const uint64_t first = ((uint64_t)seed << 40) + pixel_index(&image, 0, row);
        uint8_t *next = pb_row_u8(image, row);
        for (int x = 0; x < image.width; x++) {
            uint64_t bits = 0;
            for (int c = 0; c < image.channels; c++, bits >>= 8) {
                bits = c % 8 ? bits : pb_noise(first + (unsigned)x + ((uint64_t)c << 53));
                *next++ = (uint8_t)bits;
            }
        }
        for (int c = 0; c < image.channels && cell > 0; c++) {
            shade_row(image, row, c, cell, seed);
        }
    }
}

void pb_draw_pattern(int pattern, pb_image image) {
#pragma omp parallel for if (pb_image_bytes(image) > PARALLEL_BYTES)
    for (int row = 0; row < (int)pb_row_count(image); row++) {
        const int y = row % image.height;
        uint8_t *next = pb_row_u8(image, row);
        for (int x = 0; x < image.width; x++) {
            for (int c = 0; c < image.channels; c++) {
                *next++ = patterns[pattern](&image, x, y, c);
            }
        }
    }
}
