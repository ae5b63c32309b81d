#include "bench/data/poison.h"

#include <string.h>

/* A NaN that no arithmetic gives, so a float that was left alone differs from one gone wrong. */
static const uint32_t float_poison = 0x7fedcba9;
static const uint32_t word_flip = 0x80808080;

void pb_poison_row(pb_image expected, int row, void *to) {
    const int samples = expected.width * expected.channels;
    if (expected.type == PB_U8) {
        const uint8_t *right = pb_row_u8(expected, row);
#pragma omp simd
        for (int i = 0; i < samples; i++) {
            ((uint8_t *)to)[i] = right[i] ^ PB_POISON_FLIP;
        }
    } else if (expected.type == PB_U32) {
        const uint32_t *right = pb_row_u32(expected, row);
#pragma omp simd
        for (int i = 0; i < samples; i++) {
            ((uint32_t *)to)[i] = right[i] ^ word_flip;
        }
    } else {
        for (int i = 0; i < samples; i++) {
            memcpy((float *)to + i, &float_poison, sizeof float_poison);
        }
    }
}

bool pb_is_poison(pb_type type, const void *right, const void *got, int index) {
    if (type == PB_U8) {
        return (((const uint8_t *)got)[index] ^ ((const uint8_t *)right)[index]) == PB_POISON_FLIP;
    }
    uint32_t bits = 0;
    memcpy(&bits, (const uint32_t *)got + index, sizeof bits);
    return bits == (type == PB_F32 ? float_poison : ((const uint32_t *)right)[index] ^ word_flip);
}

void pb_poison_image(pb_image expected, pb_image to) {
    const int rows = (int)pb_row_count(expected);
#pragma omp parallel for if (pb_image_bytes(expected) > 1 << 20)
    for (int row = 0; row < rows; row++) {
        pb_poison_row(expected, row, pb_row_u8(to, row));
    }
}
