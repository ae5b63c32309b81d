/* A wrong result as an image. */
#include "bench/verify/diagnosis.h"

#include <math.h>
#include <string.h>

enum { LONGEST_SIDE = 512, SHORTEST_SIDE = 32, GAP = 8 };
typedef enum { GOT, EXPECTED, DIFFERENCE, PANELS } panel;

typedef struct {
    uint8_t rgb[3];
} colour;

static const colour grey = {{64, 64, 64}}, red = {{230, 60, 30}}, blue = {{60, 140, 255}},
                    yellow = {{255, 230, 60}};

typedef struct {
    const pb_rules *rules;
    pb_image expected, got;
    double white; /* the value that is drawn so */
} subject;

static pb_sample sample_at(const subject *s, int x, int row, int channel) {
    return pb_judge(s->rules, s->expected, row, pb_row_u8(s->got, row),
                    x * pb_pixel_samples(s->expected) + channel);
}

static colour shade(const subject *s, panel which, int x, int row) {
    const bool angle = pb_is_angle(s->rules, s->expected, row);
    colour shown;
    for (int c = 0; c < 3; c++) {
        const pb_sample sample = sample_at(s, x, row, c % pb_pixel_samples(s->expected));
        const double value = which == GOT ? sample.got : sample.expected;
        const bool blank = which == GOT && sample.verdict == PB_SAMPLE_UNWRITTEN;
        if (blank && s->expected.type != PB_U8) {
            return yellow;
        }
        const double share = value / (angle ? s->rules->period : s->white);
        shown.rgb[c] = blank ? 0 : (uint8_t)lround(UINT8_MAX * fmin(fmax(share, 0), 1));
    }
    return shown;
}

/* One wrong value colours all that is drawn as one pixel. */
static colour verdict(const subject *s, int left, int top, int step) {
    const int each = pb_pixel_samples(s->got);
    for (int row = top; row < top + step && row < (int)pb_row_count(s->got); row++) {
        for (int i = 0; i < step * each && left + i / each < s->got.width; i++) {
            const pb_sample sample = sample_at(s, left, row, i);
            if (sample.verdict != PB_SAMPLE_RIGHT) {
                return sample.verdict == PB_SAMPLE_UNWRITTEN ? yellow
                       : sample.got < sample.expected        ? blue
                                                             : red;
            }
        }
    }
    return grey;
}

static double white_of(pb_image expected) {
    double most = pb_types[expected.type].full_scale;
    for (int i = 0; expected.order == PB_TABLE && i < expected.width; i++) {
        most = fmax(most, pb_get_sample(expected.type, expected.data, (size_t)i));
    }
    return most;
}

bool pb_draw_panels(const pb_rules *rules, pb_image expected, pb_image got, pb_image *image) {
    const subject s = {rules, expected, got, white_of(expected)};
    const int rows = (int)pb_row_count(expected);
    const int longest = expected.width > rows ? expected.width : rows;
    const int step = (longest - 1) / LONGEST_SIDE + 1;
    const int zoom = longest < LONGEST_SIDE ? LONGEST_SIDE / longest : 1;
    const int across = (expected.width - 1) / step + 1;
    const int down = (rows - 1) / step + 1;
    const int width = (int)fmax(across * zoom, SHORTEST_SIDE);
    *image =
        pb_shape(PB_U8, PANELS * (width + GAP) - GAP, (int)fmax(down * zoom, SHORTEST_SIDE), 3);
    if (!pb_image_alloc(image)) {
        return false;
    }
    memset(image->data, UINT8_MAX, pb_image_bytes(*image));
#pragma omp parallel for
    for (int y = 0; y < image->height; y++) {
        const int row = y * down / image->height * step;
        for (int i = 0; i < PANELS * width; i++) {
            const panel which = (panel)(i / width);
            const int x = i % width * across / width * step;
            const colour shown =
                which == DIFFERENCE ? verdict(&s, x, row, step) : shade(&s, which, x, row);
            memcpy(pb_row_u8(*image, y) + sizeof shown * (i + (size_t)which * GAP), &shown,
                   sizeof shown);
        }
    }
    return true;
}
