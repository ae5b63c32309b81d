/* Seeded buffers of any type and alignment, for the trials of libpixbench. */
#ifndef PB_TEST_TRIALS_H
#define PB_TEST_TRIALS_H

#include "kernels/lib/pixbench.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define CUDA(call) REQUIRE((call) == cudaSuccess)
#define PICK(...)                                                                                  \
    ((const int[]){__VA_ARGS__})[draw(sizeof((const int[]){__VA_ARGS__}) / sizeof(int))]

enum { FILL = 0xff /* NaN in every float type */ };

static uint64_t seed;
static char context[256];

static inline _Noreturn void fail(const char *text, int line) {
    fprintf(stderr, "line %d: %s\n%s\nlibrary: %s\n", line, text, context, pix_last_message());
    exit(1);
}

static inline int draw(int count) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((seed >> 33) % (unsigned)count);
}

static inline size_t bytes_of(pix_type type) {
    return type == PIX_U8 ? 1 : type == PIX_F32 ? 4 : 2;
}

static inline double decode(pix_type type, uint32_t bits) {
    if (type == PIX_U8 || type == PIX_U16) {
        return bits;
    }
    if (type == PIX_F16) {
        const int exponent = (int)(bits >> 10 & 31);
        const int fraction = (int)(bits & 1023);
        const double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                            : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                           : ldexp(fraction, -24);
        return bits >> 15 ? -size : size;
    }
    float value;
    bits <<= type == PIX_BF16 ? 16 : 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

typedef enum { NOISE, FLAT, TINY, EXTREMES, PATTERNS } pattern;

/* Under EXTREMES a few are NaN, infinite or the largest number. TINY has only the last. */
static inline uint32_t random_bits(pix_type type, pattern kind) {
    const uint32_t any = (uint32_t)draw(1 << 16) << 16 | (uint32_t)draw(1 << 16);
    if (type == PIX_U8 || type == PIX_U16) {
        return (kind == FLAT ? ~0U : any) >> (32 - 8 * bytes_of(type));
    }
    const int fraction = type == PIX_F16 ? 10 : type == PIX_BF16 ? 7 : 23;
    const uint32_t bias = type == PIX_F16 ? 15 : 127;
    const uint32_t infinity = (2 * bias + 1) << fraction;
    if (kind >= TINY && draw(3000) == 0) {
        return infinity + (kind == TINY ? -1 : PICK(-1, 0, 1));
    }
    const uint32_t exponent = bias - (kind == TINY ? bias / 2 : 0) - (uint32_t)draw(2);
    const uint32_t sign = (uint32_t)(draw(8) == 0) << (8 * bytes_of(type) - 1);
    return kind == FLAT ? (bias << fraction) + 3
                        : sign | exponent << fraction | any >> (32 - fraction);
}

/* Images in an allocation that ends with their last byte, and its copy on the host. */
typedef struct {
    pix_format format;
    uint8_t *memory, *host;
    size_t bytes, offset, pitch, stride;
} buffer;

static inline buffer allocate(pix_format format) {
    const size_t step = draw(2) ? bytes_of(format.type) : 16;
    const size_t row = (size_t)format.width * (size_t)format.channels * bytes_of(format.type);
    buffer b = {format,
                .offset = (draw(2) ? bytes_of(format.type) : step) * (size_t)draw(PICK(17, 128))};
    b.pitch = (row + step - 1) / step * step + step * (size_t)draw(2);
    b.stride = b.pitch * (size_t)format.height + step * (size_t)draw(2);
    b.bytes = b.offset + (size_t)(format.images - 1) * b.stride +
              (size_t)(format.height - 1) * b.pitch + row;
    b.host = malloc(b.bytes);
    REQUIRE(b.host != NULL);
    memset(b.host, FILL, b.bytes);
    CUDA(cudaMalloc((void **)&b.memory, b.bytes));
    return b;
}

static inline size_t count_of(const buffer *b) {
    return (size_t)b->format.images *
           (size_t)(b->format.height * b->format.width * b->format.channels);
}

static inline uint8_t *nth(const buffer *b, size_t i) {
    const size_t row = (size_t)b->format.width * (size_t)b->format.channels;
    const size_t height = (size_t)b->format.height;
    return b->host + b->offset + i / row / height * b->stride + i / row % height * b->pitch +
           i % row * bytes_of(b->format.type);
}

static inline double read_nth(const buffer *b, size_t i) {
    uint32_t bits = 0;
    memcpy(&bits, nth(b, i), bytes_of(b->format.type));
    return decode(b->format.type, bits);
}

/* Fills it on the host and on the card. The caller frees the samples. */
static inline double *fill(const buffer *b, pattern kind) {
    double *samples = calloc(count_of(b) + 1, sizeof *samples);
    REQUIRE(samples != NULL);
    for (size_t i = 0; i < count_of(b); i++) {
        const uint32_t bits = random_bits(b->format.type, kind);
        memcpy(nth(b, i), &bits, bytes_of(b->format.type));
        samples[i] = decode(b->format.type, bits);
    }
    CUDA(cudaMemcpy(b->memory, b->host, b->bytes, cudaMemcpyHostToDevice));
    return samples;
}

static inline void release(const buffer *b) {
    CUDA(cudaFree(b->memory));
    free(b->host);
}

#endif
