#include "bench/data/input.h"

#include "bench/data/files/files.h"
#include "bench/plan/case.h"

#include <math.h>
#include <string.h>

bool pb_inputs_read(const char *image_path, const char *mask_path, pb_inputs *inputs,
                    pb_error *error) {
    *inputs = (pb_inputs){.image_path = image_path, .mask_path = mask_path};
    return (!mask_path || pb_mask_read(mask_path, &inputs->mask, error)) &&
           (!image_path || pb_image_read(image_path, &inputs->image, error));
}

void pb_inputs_free(pb_inputs *inputs) {
    pb_image_free(&inputs->image);
}

const char *pb_conversion(int from_channels, int to_channels) {
    if (to_channels == 1) {
        return "colour becomes BT.601 grey";
    }
    if (from_channels == 1) {
        return to_channels == 4 ? "grey is repeated, and alpha is opaque" : "grey is repeated";
    }
    return to_channels == 4 ? "alpha is opaque" : "alpha is dropped";
}

static void convert_pixel(pb_image source, const uint8_t *from, pb_image image, uint8_t *to) {
    const double white = pb_types[source.type].full_scale;
    double pixel[4] = {0, 0, 0, white};
    pb_types[source.type].load(from, pixel, source.channels);
    if (source.channels == 1) {
        pixel[1] = pixel[2] = pixel[0];
    } else if (image.channels == 1) {
        pixel[0] = (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2]) / 1000;
        pixel[0] = pb_is_float(source.type) ? pixel[0] : floor(pixel[0]);
    }
    for (int c = 0; c < image.channels; c++) {
        pb_set_sample(image.type, to, (size_t)c,
                      pixel[c < 4 ? c : 0] * (pb_types[image.type].full_scale / white));
    }
}

static void tile(pb_image source, pb_image image) {
    const size_t from_bytes = pb_row_bytes(source) / (size_t)source.width;
    const size_t to_bytes = pb_row_bytes(image) / (size_t)image.width;
#pragma omp parallel for if (pb_image_bytes(image) > 100000)
    for (int y = 0; y < (int)pb_row_count(image); y++) {
        const uint8_t *from = pb_row_u8(source, y % source.height);
        for (size_t x = 0; x < (size_t)image.width; x++) {
            convert_pixel(source, from + x % (size_t)source.width * from_bytes, image,
                          pb_row_u8(image, y) + x * to_bytes);
        }
    }
}

void pb_draw_image(const pb_inputs *inputs, const pb_problem *problem, pb_image image) {
    if (problem->pattern == PB_PATTERN_noise) {
        pb_draw_noise(image, pb_noise_cell(problem->radius), problem->seed);
    } else if (problem->pattern != PB_FROM_FILE) {
        pb_draw_pattern(problem->pattern, image);
    } else {
        tile(inputs->image, image);
    }
}

void pb_choose_mask(const pb_inputs *inputs, const pb_problem *problem, pb_mask *mask) {
    if (inputs->mask_path) {
        *mask = inputs->mask;
    } else {
        mask->radius = problem->radius;
        problem->op->mask(problem->radius, mask->weights);
    }
}

static const char *without_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *pb_image_name(const pb_inputs *inputs, const pb_problem *problem) {
    return problem->pattern == PB_FROM_FILE ? without_folder(inputs->image_path)
                                            : pb_problem_value(PB_PATTERN, problem);
}

const char *pb_mask_name(const pb_inputs *inputs, const pb_problem *problem) {
    if (!problem->op->mask) {
        return "";
    }
    return inputs->mask_path ? without_folder(inputs->mask_path) : "seeded";
}
