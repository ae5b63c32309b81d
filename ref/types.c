#include "ref/types.h"

#include "ref/vectors.h"

#include <math.h>

typedef union {
    float value;
    uint32_t bits;
} word;

/* A 16-bit float is a float with `dropped` fewer bits of fraction. With its exponent's smaller
 * bias, the same bits stand for `scale` times as much. */
static inline float widen(uint16_t bits, int dropped, float scale, uint16_t infinity) {
    const word magnitude = {.bits = (bits & 0x7fffU) << dropped};
    const float special = (bits & 0x7fffU) == infinity ? INFINITY : NAN;
    const float value = (bits & infinity) == infinity ? special : magnitude.value * scale;
    return bits >> 15 ? -value : value;
}

static inline uint16_t narrow(double value, int dropped, float scale, uint16_t infinity) {
    const word magnitude = {(float)fabs(value) / scale};
    const uint32_t half = (1U << (dropped - 1)) - 1 + (magnitude.bits >> dropped & 1);
    const uint32_t rounded = (magnitude.bits + half) >> dropped;
    return (uint16_t)(isnan(value) ? 0x7fffU
                                   : (rounded < infinity ? rounded : infinity) | (value < 0) << 15);
}

static inline double nearest(double value, double low, double high) {
    return !(value > low) ? low : value < high ? floor(value + 0.5) : high;
}

#define CONVERSIONS(name, held, loaded, stored)                                                    \
    PB_WIDE_VECTORS static void load_##name(const void *from, double *to, int count) {             \
        _Pragma("omp simd") for (int i = 0; i < count; i++) {                                      \
            const held sample = ((const held *)from)[i];                                           \
            to[i] = (loaded);                                                                      \
        }                                                                                          \
    }                                                                                              \
    PB_WIDE_VECTORS static void store_##name(const double *from, void *to, int count) {            \
        _Pragma("omp simd") for (int i = 0; i < count; i++) {                                      \
            const double value = from[i];                                                          \
            ((held *)to)[i] = (held)(stored);                                                      \
        }                                                                                          \
    }

CONVERSIONS(u8, uint8_t, sample, nearest(value, 0, UINT8_MAX))
CONVERSIONS(u16, uint16_t, sample, nearest(value, 0, UINT16_MAX))
CONVERSIONS(u32, uint32_t, sample, nearest(value, 0, UINT32_MAX))
CONVERSIONS(i16, int16_t, sample, nearest(value, INT16_MIN, INT16_MAX))
CONVERSIONS(i32, int32_t, sample, nearest(value, INT32_MIN, INT32_MAX))
CONVERSIONS(f32, float, sample, value)
CONVERSIONS(f16, uint16_t, widen(sample, 13, 0x1p112F, 0x7c00), narrow(value, 13, 0x1p112F, 0x7c00))
CONVERSIONS(bf16, uint16_t, widen(sample, 16, 1, 0x7f80), narrow(value, 16, 1, 0x7f80))

#define ENTRY(constant, name, held, full_scale, precision)                                         \
    {#name, full_scale, precision, load_##name, store_##name},
const pb_sample_type pb_types[] = {PB_TYPES(ENTRY)};

double pb_get_sample(pb_type type, const void *row, size_t index) {
    double value = 0;
    pb_types[type].load((const uint8_t *)row + index * pb_sample_bytes(type), &value, 1);
    return value;
}

void pb_set_sample(pb_type type, void *row, size_t index, double value) {
    pb_types[type].store(&value, (uint8_t *)row + index * pb_sample_bytes(type), 1);
}
