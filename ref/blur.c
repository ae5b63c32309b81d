/* Running sums down the columns and then along each row, so the radius costs next to nothing. */
#include "ref/blur.h"

#include <stdlib.h>

enum { BAND_ROWS = 128 };

/* Adds row y to the column sums, or with sign -1 takes it away. Rows outside count as nothing. */
static void add_row(int32_t *restrict columns, pb_image in, int y, int sign) {
    if (y < 0 || y >= in.height) {
        return;
    }
    const uint8_t *restrict row = pb_row_u8(in, y);
    const int samples = in.width * in.channels;
#pragma omp simd
    for (int i = 0; i < samples; i++) {
        columns[i] += sign * row[i];
    }
}

static void finish_row(const int32_t *restrict columns, pb_image out, int y, int radius) {
    uint8_t *restrict row = pb_row_u8(out, y);
    const int channels = out.channels;
    const int rows = pb_window_count(y, radius, out.height);
    for (int c = 0; c < channels; c++) {
        int32_t sum = 0;
        for (int x = 0; x < radius && x < out.width; x++) {
            sum += columns[x * channels + c];
        }
        for (int x = 0; x < out.width; x++) {
            if (x + radius < out.width) {
                sum += columns[(x + radius) * channels + c];
            }
            row[x * channels + c] = (uint8_t)(sum / (rows * pb_window_count(x, radius, out.width)));
            if (x >= radius) {
                sum -= columns[(x - radius) * channels + c];
            }
        }
    }
}

static bool blur_band(const pb_args *args, int top) {
    int32_t *columns = calloc(pb_row_bytes(args->in), sizeof *columns);
    if (!columns) {
        return false;
    }
    const int radius = args->radius;
    for (int y = top - radius; y < top + radius; y++) {
        add_row(columns, args->in, y, 1);
    }
    for (int y = top; y < top + BAND_ROWS && y < args->in.height; y++) {
        add_row(columns, args->in, y + radius, 1);
        finish_row(columns, args->out, y, radius);
        add_row(columns, args->in, y - radius, -1);
    }
    free(columns);
    return true;
}

static bool reference(const pb_args *args) {
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (args->in.height > BAND_ROWS)
    for (int top = 0; top < args->in.height; top += BAND_ROWS) {
        ok = blur_band(args, top) && ok;
    }
    return ok;
}

const pb_op pb_op_blur = {
    .name = "blur",
    .summary = "box blur: the mean of the window's pixels inside the image, rounded down",
    .channels = "1,3,4",
    .max_radius = PB_MAX_BLUR_RADIUS,
    .reference = reference,
};
