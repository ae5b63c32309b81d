/* The types of a sample. */
#ifndef PB_TYPES_H
#define PB_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define PB_INLINE static inline __host__ __device__
#else
#define PB_INLINE static inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Each type's constant, its name, what holds it in C, the value of white, and for a floating-point
 * type the error that a right result may have, as a share of the largest sample. 32-bit integers
 * are counts and sums, so they hold the levels of a byte. */
#define PB_TYPES(X)                                                                                \
    X(PB_U8, u8, uint8_t, UINT8_MAX, 0)                                                            \
    X(PB_F32, f32, float, 1, 1e-5)                                                                 \
    X(PB_U32, u32, uint32_t, UINT8_MAX, 0)                                                         \
    X(PB_U16, u16, uint16_t, UINT16_MAX, 0)                                                        \
    X(PB_F16, f16, uint16_t, 1, 0x1p-10)                                                           \
    X(PB_BF16, bf16, uint16_t, 1, 0x1p-7)                                                          \
    X(PB_I16, i16, int16_t, INT16_MAX, 0)                                                          \
    X(PB_I32, i32, int32_t, UINT8_MAX, 0)

#define PB_TYPE_CONSTANT(constant, ...) constant,
typedef enum { PB_TYPES(PB_TYPE_CONSTANT) } pb_type;

PB_INLINE size_t pb_sample_bytes(pb_type type) {
#define PB_TYPE_BYTES(constant, name, held, ...) type == (constant) ? sizeof(held):
    return PB_TYPES(PB_TYPE_BYTES) 1;
}

typedef struct {
    const char *name;
    double full_scale;
    double precision; /* 0 for integers */
    void (*load)(const void *from, double *to, int count);
    /* Rounds to nearest. Integers stop at the ends of their range, and NaN becomes the lower. */
    void (*store)(const double *from, void *to, int count);
} pb_sample_type;

/* By pb_type. */
extern const pb_sample_type pb_types[];

static inline bool pb_is_float(pb_type type) {
    return pb_types[type].precision > 0;
}

/* Sample `index` of a row, of any type. */
double pb_get_sample(pb_type type, const void *row, size_t index);
void pb_set_sample(pb_type type, void *row, size_t index, double value);

#ifdef __cplusplus
}
#endif
#endif
