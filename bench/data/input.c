#include "bench/data/input.h"

#include "bench/data/files/files.h"
#include "bench/plan/case.h"

#include <string.h>

bool pb_inputs_read(const char *image_path, const char *mask_path, pb_inputs *inputs,
                    pb_error *error) {
    *inputs = (pb_inputs){.image_path = image_path, .mask_path = mask_path};
    return (!mask_path || pb_mask_read(mask_path, &inputs->mask, error)) &&
           (!image_path || pb_image_read(image_path, &inputs->image, &inputs->deep, error));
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

static void convert_pixel(const uint8_t *from, int from_channels, uint8_t *to, int to_channels) {
    if (to_channels == 1 && from_channels > 1) {
        to[0] = (uint8_t)((299 * from[0] + 587 * from[1] + 114 * from[2]) / 1000);
        return;
    }
    for (int c = 0; c < to_channels; c++) {
        to[c] = c < from_channels ? from[c] : c == 3 ? UINT8_MAX : from[0];
    }
}

static void tile(pb_image source, pb_image image) {
#pragma omp parallel for if (pb_image_bytes(image) > 100000)
    for (int y = 0; y < (int)pb_row_count(image); y++) {
        const uint8_t *from = pb_row_u8(source, y % source.height);
        uint8_t *to = pb_row_u8(image, y);
        for (int x = 0; x < image.width; x++) {
            convert_pixel(from + (size_t)(x % source.width) * source.channels, source.channels,
                          to + (size_t)x * image.channels, image.channels);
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
