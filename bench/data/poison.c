/* What an output holds before a launch: values that are far from right in every sample. */
#include "bench/data/device_image.h"

#include <string.h>

/* A NaN that no arithmetic gives, so a float that was left alone differs from one gone wrong. Its
 * upper half is one in both 16-bit types. */
static const uint8_t float_poison[] = {0xa9, 0xcb, 0xed, 0x7f};

static void poison(pb_type type, const uint8_t *right, uint8_t *to, size_t bytes) {
    const size_t size = pb_sample_bytes(type);
    if (pb_is_float(type)) {
        memcpy(to, float_poison + sizeof float_poison - size, size);
        for (size_t done = size; done < bytes; done *= 2) {
            memcpy(to + done, to, done < bytes - done ? done : bytes - done);
        }
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < bytes; i++) {
        to[i] = right[i] ^ PB_POISON_FLIP;
    }
}

void pb_poison_row(pb_image expected, int row, void *to) {
    poison(expected.type, pb_row_u8(expected, row), to, pb_row_bytes(expected));
}

bool pb_is_poison(pb_type type, const void *right, const void *got, int index) {
    const size_t size = pb_sample_bytes(type);
    uint8_t sample[sizeof float_poison];
    poison(type, (const uint8_t *)right + (size_t)index * size, sample, size);
    return memcmp(sample, (const uint8_t *)got + (size_t)index * size, size) == 0;
}

void pb_poison_image(pb_image expected, pb_image to) {
    const int rows = (int)pb_row_count(expected);
#pragma omp parallel for if (pb_image_bytes(expected) > 1 << 20)
    for (int row = 0; row < rows; row++) {
        pb_poison_row(expected, row, pb_row_u8(to, row));
    }
}
