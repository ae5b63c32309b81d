/* Running sums down the columns and then along each row, so the radius costs next to nothing. */
#include "ref/blur.h"

#include "ref/window.h"

#include <stdlib.h>

enum { BAND_ROWS = 128 };

/* Adds row y to the column sums, or with sign -1 takes it away. */
static void add_row(int32_t *restrict columns, pb_image in, int y, int sign, pb_border border) {
    const int source = pb_source(y, in.height, border);
    if (source < 0) {
        return;
    }
    const uint8_t *restrict row = pb_row_u8(in, source);
    const int samples = in.width * in.channels;
#pragma omp simd
    for (int i = 0; i < samples; i++) {
        columns[i] += sign * row[i];
    }
}

/* `columns` goes on for the radius in pixels before and after the row, as zeros or by the border.
 */
static void extend(int32_t *columns, pb_image in, int radius, pb_border border) {
    for (int i = -radius; i < radius; i++) {
        const ptrdiff_t x = i < 0 ? i : in.width + i;
        const ptrdiff_t source = pb_source((int)x, in.width, border);
        for (int c = 0; c < in.channels && source >= 0; c++) {
            columns[x * in.channels + c] = columns[source * in.channels + c];
        }
    }
}

static void finish_row(const int32_t *restrict columns, pb_image out, int y, int radius,
                       pb_choices choices) {
    uint8_t *restrict row = pb_row_u8(out, y);
    const int channels = out.channels;
    const int side = 2 * radius + 1;
    const bool clips = choices.border == PB_BORDER_CLIP;
    const int rows = clips ? pb_window_count(y, radius, out.height) : side;
    for (int c = 0; c < channels; c++) {
        int32_t sum = 0;
        for (int x = -radius; x < radius; x++) {
            sum += columns[x * channels + c];
        }
        for (int x = 0; x < out.width; x++) {
            const int count = rows * (clips ? pb_window_count(x, radius, out.width) : side);
            sum += columns[(x + radius) * channels + c];
            row[x * channels + c] =
                (uint8_t)((choices.rounding == PB_ROUND_NEAREST ? sum + count / 2 : sum) / count);
            sum -= columns[(x - radius) * channels + c];
        }
    }
}

static bool blur_band(const pb_args *args, int top) {
    const pb_choices choices = args->choices;
    const int radius = args->radius;
    const size_t margin = (size_t)radius * (size_t)args->in.channels;
    int32_t *memory = calloc(pb_row_bytes(args->in) + 2 * margin, sizeof *memory);
    if (!memory) {
        return false;
    }
    int32_t *columns = memory + margin;
    for (int y = top - radius; y < top + radius; y++) {
        add_row(columns, args->in, y, 1, choices.border);
    }
    for (int y = top; y < top + BAND_ROWS && y < args->in.height; y++) {
        add_row(columns, args->in, y + radius, 1, choices.border);
        extend(columns, args->in, radius, choices.border);
        finish_row(columns, args->out, y, radius, choices);
        add_row(columns, args->in, y - radius, -1, choices.border);
    }
    free(memory);
    return true;
}

static bool blur_bytes(const pb_args *args) {
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (args->in.height > BAND_ROWS)
    for (int top = 0; top < args->in.height; top += BAND_ROWS) {
        ok = blur_band(args, top) && ok;
    }
    return ok;
}

/* Running sums would lose a float that follows a huge one. */
static bool blur_others(const pb_args *args) {
    float ones[2 * PB_MAX_BLUR_RADIUS + 1];
    for (int i = 0; i <= 2 * args->radius; i++) {
        ones[i] = 1;
    }
    return pb_separable(args, ones);
}

static bool reference(const pb_args *args) {
    return pb_by_planes(args, args->in.type, args->in.type == PB_U8 ? blur_bytes : blur_others);
}

static double tolerance(const pb_args *args) {
    return args->in.type != PB_U8 || args->choices.like ? pb_sample_tolerance(args) : 0;
}

static const pb_param params[] = {
    PB_BORDER_PARAM(PB_BORDERS ",clip", "clip"), PB_ROUNDING_PARAM, PB_LIKE_PARAM(false), {0}};

static const char *const more_cases[] = {"type=f32,f16,u16 radius=4,16", NULL};

PB_OPERATION_NAMED(
    pb_op_blur, .name = "blur",
    .summary = "box blur: the mean of the window's pixels inside the image, rounded down",
    .types = PB_ALL_TYPES, .orders = "hwc,chw", .channels = "1,3,4", .batches = true,
    .radius = {PB_MAX_BLUR_RADIUS, .usual = 2, .shown = 4, .swept = "1,2,4,8,16,32",
               .extra = "127"},
    .params = params, .formats = pb_window_formats, .reference = reference, .tolerance = tolerance,
    .rank = 10, .more_cases = more_cases, .headline = "1,4,32", .maps_blocks = true)
