#include "ref/hsv.h"

#include "ref/noise.h"

pb_image pb_hsv_shape(pb_image image) {
    image.type = PB_F32;
    image.order = PB_CHW;
    return pb_packed(image);
}

static int smallest(const uint8_t *rgb) {
    const int low = rgb[0] < rgb[1] ? rgb[0] : rgb[1];
    return low < rgb[2] ? low : rgb[2];
}

/* The hue times chroma / 60, which is a whole number in [0, 6 * chroma). */
static int scaled_hue(const uint8_t *rgb, int level, int chroma) {
    if (level == rgb[0]) {
        return rgb[1] - rgb[2] + (rgb[1] < rgb[2] ? 6 * chroma : 0);
    }
    return level == rgb[1] ? 2 * chroma + rgb[2] - rgb[0] : 4 * chroma + rgb[0] - rgb[1];
}

/* Each result is one division of exact operands, so it is the float nearest to the true value. */
static void split_row(pb_image image, pb_image planes, int y) {
    const uint8_t *rgb = pb_row_u8(image, y);
    float *restrict hue = pb_row_f32(pb_plane(planes, PB_HUE), y);
    float *restrict saturation = pb_row_f32(pb_plane(planes, PB_SATURATION), y);
    float *restrict value = pb_row_f32(pb_plane(planes, PB_VALUE), y);
    for (int x = 0; x < image.width; x++, rgb += 3) {
        const int level = pb_pixel_level(rgb, 3);
        const int chroma = level - smallest(rgb);
        hue[x] = chroma ? (float)(60 * scaled_hue(rgb, level, chroma)) / (float)chroma : 0;
        saturation[x] = level ? (float)chroma / (float)level : 0;
        value[x] = (float)level / 255;
    }
}

static void split(pb_image image, pb_image planes) {
#pragma omp parallel for if (pb_image_bytes(image) > 100000)
    for (int y = 0; y < image.height; y++) {
        split_row(image, planes, y);
    }
}

static void join_pixel(float hue, float saturation, float value, uint8_t *rgb) {
    enum { HIGH, LOW, RISING, FALLING };
    static const uint8_t sectors[6][3] = {{HIGH, RISING, LOW}, {FALLING, HIGH, LOW},
                                          {LOW, HIGH, RISING}, {LOW, FALLING, HIGH},
                                          {RISING, LOW, HIGH}, {HIGH, LOW, FALLING}};
    const unsigned sector = (unsigned)(hue / 60);
    const float along = hue / 60 - (float)sector;
    const float drops[] = {[HIGH] = 0, [LOW] = 1, [RISING] = 1 - along, [FALLING] = along};
    for (int c = 0; c < 3; c++) {
        rgb[c] = pb_value_level(value * (1 - saturation * drops[sectors[sector % 6][c]]));
    }
}

static bool to_rgb(const pb_args *args) {
#pragma omp parallel for if (pb_image_bytes(args->out) > 100000)
    for (int y = 0; y < args->out.height; y++) {
        const float *hue = pb_row_f32(pb_plane(args->in, PB_HUE), y);
        const float *saturation = pb_row_f32(pb_plane(args->in, PB_SATURATION), y);
        const float *value = pb_row_f32(pb_plane(args->in, PB_VALUE), y);
        uint8_t *rgb = pb_row_u8(args->out, y);
        for (int x = 0; x < args->out.width; x++, rgb += 3) {
            join_pixel(hue[x], saturation[x], value[x], rgb);
        }
    }
    return true;
}

static bool to_hsv(const pb_args *args) {
    split(args->in, args->out);
    return true;
}

static const char *to_hsv_formats(pb_args *args) {
    args->out = pb_hsv_shape(args->in);
    return NULL;
}

static const char *to_rgb_formats(pb_args *args) {
    args->in = pb_hsv_shape(args->out);
    return NULL;
}

/* On noise each plane moves a channel by up to 0.15 levels, so no result comes near a tie. */
static void derive_planes(pb_image image, const pb_args *args) {
    const double reach = 0.15 / 255;
    split(image, args->in);
    for (int p = 0; p < PB_HSV_PLANES && args->noise; p++) {
        pb_jitter(pb_plane(args->in, p), p == PB_HUE ? 60 * reach : reach, p == PB_HUE ? 360 : 1);
    }
}

/* A few float roundings. The closest two hues or saturations of 8-bit colours are further apart. */
static double tolerance(const pb_args *args) {
    (void)args;
    return 1e-6;
}

PB_OPERATION_NAMED(pb_op_rgb2hsv, .name = "rgb2hsv",
                   .summary = "RGB bytes to float planes of hue, saturation and value",
                   .channels = "3", .formats = to_hsv_formats, .reference = to_hsv,
                   .tolerance = tolerance, .period = 360, .command = "histeq", .rank = 40,
                   .stage = "tuned", .all_colours = true)

PB_OPERATION_NAMED(
    pb_op_hsv2rgb, .name = "hsv2rgb",
    .summary = "planes of hue, saturation and value to RGB bytes, rounded to nearest",
    .channels = "3", .formats = to_rgb_formats, .derive = derive_planes, .reference = to_rgb,
    .command = "histeq", .rank = 44, .stage = "tuned", .all_colours = true)
