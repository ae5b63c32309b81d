#include "ref/units.h"

#include <math.h>
#include <string.h>

/* Working sets, in KB. A quick run takes every other one. */
#define KB(a, b, c, d) "1024x" #a ",1024x" #b ",1024x" #c ",1024x" #d ","
#define L2_SIZES                                                                                   \
    KB(256, 1024, 2048, 4096)                                                                      \
    KB(8192, 16384, 24576, 32768) KB(49152, 65536, 98304, 131072) "1024x262144"
#define LATENCY_SIZES                                                                              \
    KB(16, 64, 128, 256) KB(1024, 4096, 8192, 16384) KB(32768, 49152, 65536, 131072) "1024x262144"

static bool add_pieces(const pb_args *args) {
    enum { WORDS = PB_L2_PIECE_BYTES / sizeof(uint32_t) };
    const int pieces = 2 * args->in.height;
    uint32_t *out = memset(args->out.data, 0, PB_PROBE_ROW_BYTES);
    for (int piece = 0; piece < pieces; piece++) {
        const uint32_t *in = (const uint32_t *)args->in.data + (size_t)piece * WORDS;
        uint32_t sum = 0;
        for (int i = 0; i < WORDS; i++) {
            sum += in[i];
        }
        for (int reading = piece; reading < pb_l2_readings(args->in); reading += pieces) {
            out[reading % PB_PROBE_WORDS] += sum;
        }
    }
    return true;
}

static const char *l2_formats(pb_args *args) {
    args->in = pb_probe_planes(args->in, 1);
    args->out = pb_shape(PB_U32, PB_PROBE_WORDS, 1, 1);
    return NULL;
}

static void l2_cost(const pb_args *args, pb_cost *cost) {
    cost->bytes = cost->read = (size_t)pb_l2_readings(args->in) * PB_L2_PIECE_BYTES;
}

PB_OPERATION_NAMED(pb_op_l2, PB_ANY_PROBE, .name = "l2",
                   .summary = "read a working set over and over, past L1", .formats = l2_formats,
                   .reference = add_pieces, .cost = l2_cost, .rank = 120, .sizes = L2_SIZES)

static bool follow_chains(const pb_args *args) {
    const size_t lines = (size_t)args->in.height * (PB_PROBE_ROW_BYTES / PB_LATENCY_LINE);
    for (size_t chain = 0; chain < PB_LATENCY_CHAINS; chain++) {
        const size_t place = chain * lines / PB_LATENCY_CHAINS + PB_LATENCY_STEPS;
        pb_row_u32(args->out, 0)[chain] = (uint32_t)(place * PB_LATENCY_STRIDE % lines);
    }
    return true;
}

/* The input has no planes, and only tells the size of the working set. */
static const char *latency_formats(pb_args *args) {
    args->in = pb_probe_planes(args->in, 0);
    args->out = pb_shape(PB_U32, PB_LATENCY_CHAINS, 1, 1);
    return NULL;
}

static void latency_cost(const pb_args *args, pb_cost *cost) {
    cost->footprint = (size_t)args->in.height * PB_PROBE_ROW_BYTES;
    cost->dependent_loads = PB_LATENCY_STEPS;
}

PB_OPERATION_NAMED(pb_op_latency, PB_ANY_PROBE, .name = "latency",
                   .summary = "follow a chain of pointers through a working set",
                   .formats = latency_formats, .reference = follow_chains, .cost = latency_cost,
                   .rank = 121, .sizes = LATENCY_SIZES)

/* Every block of the output is alike. */
static bool fill_blocks(const pb_args *args, uint32_t (*output)(int i)) {
    uint32_t *out = args->out.data;
    for (size_t i = 0; i < pb_image_bytes(args->out) / sizeof *out; i++) {
        out[i] = i < PB_PROBE_BLOCK ? output((int)i) : out[i - PB_PROBE_BLOCK];
    }
    return true;
}

static uint32_t sum_of_vectors(int i) {
    uint32_t sum = 0;
    for (int step = 0; step < PB_SHARED_STEPS; step++) {
        sum += (1 + 3 + 5 + 7) * (uint32_t)pb_noise((uint64_t)i + (uint64_t)step % 8 * 32);
    }
    return sum;
}

static uint32_t sum_of_atomics(int i) {
    uint32_t sum = 0;
    for (int thread = i % 32; thread < PB_PROBE_BLOCK; thread += 32) {
        sum += (uint32_t)(thread + 1) * (PB_ATOMIC_STEPS * 32 / PB_PROBE_BLOCK);
    }
    return sum;
}

static uint32_t sum_of_means(int i) {
    uint32_t sum = 0;
    for (int step = 0; step < PB_TEXTURE_WINDOW * PB_TEXTURE_WINDOW; step++) {
        const int x = i % PB_TEXTURE_WINDOW + step % PB_TEXTURE_WINDOW;
        const int y = i / PB_TEXTURE_WINDOW + step / PB_TEXTURE_WINDOW;
        for (int corner = 0; corner < 4; corner++) {
            sum += pb_probe_texel(x + corner % 2, y + corner / 2) / 4U;
        }
    }
    return sum;
}

static uint32_t sum_of_chains(int i) {
    uint32_t sum = 0;
    for (int chain = 0; chain < PB_ISSUE_CHAINS; chain++) {
        float value = (float)(i + chain);
        uint32_t word = (uint32_t)(i + chain);
        for (int step = 0; step < PB_ISSUE_STEPS; step++) {
            value = fmaf(value, PB_FMA_FACTOR, PB_FMA_TERM);
            word = word << 1 | word >> 31;
        }
        sum += (uint32_t)value + word;
    }
    return sum;
}

static const char *word_formats(pb_args *args) {
    args->out = pb_probe_planes(args->in, 1);
    args->in = pb_probe_planes(args->in, 0);
    return NULL;
}

/* Each word of the output takes `work` of what `counted` counts. */
#define UNIT(id, output, counted, work, ...)                                                       \
    static bool id##_reference(const pb_args *args) {                                              \
        return fill_blocks(args, output);                                                          \
    }                                                                                              \
    static void id##_cost(const pb_args *args, pb_cost *cost) {                                    \
        const size_t count = (size_t)args->out.width * (size_t)args->out.height * (size_t)(work);  \
        cost->counted = (__typeof__(cost->counted))count;                                          \
    }                                                                                              \
    PB_OPERATION_NAMED(pb_op_##id, PB_ANY_PROBE, .name = #id, .formats = word_formats,             \
                       .reference = id##_reference, .cost = id##_cost, .sizes = "4096x4096",       \
                       __VA_ARGS__)

UNIT(issue, sum_of_chains, flops, 2 * PB_ISSUE_CHAINS * PB_ISSUE_STEPS / 32, .rank = 113,
     .summary = "issue warp instructions")
UNIT(shared, sum_of_vectors, bytes, 16 * PB_SHARED_STEPS, .rank = 114,
     .summary = "read shared memory")
UNIT(atomic, sum_of_atomics, flops, PB_ATOMIC_STEPS, .rank = 115,
     .summary = "32-bit atomic additions that do not collide")
UNIT(texture, sum_of_means, flops, PB_TEXTURE_WINDOW *PB_TEXTURE_WINDOW, .rank = 116,
     .summary = "bilinear fetches from a texture")
