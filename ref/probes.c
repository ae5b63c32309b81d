#include "ref/probes.h"

#include "ref/noise.h"

#include <math.h>

static pb_image planes_like(pb_image image, int planes) {
    const size_t rows = (pb_image_bytes(image) + PB_PROBE_ROW_BYTES - 1) / PB_PROBE_ROW_BYTES;
    pb_image shape = pb_shape(PB_U32, PB_PROBE_WORDS, (int)rows, 1);
    shape.planes = planes;
    return shape;
}

static void mover_shapes(pb_image image, pb_args *args, int reads, int writes) {
    args->in = planes_like(image, reads);
    args->out = writes ? planes_like(image, writes) : pb_shape(PB_U32, args->in.height, 1, 1);
}

static bool fill_with_noise(pb_image image, const pb_args *args) {
    (void)image;
    uint32_t *words = args->in.data;
    const size_t count = pb_image_bytes(args->in) / sizeof *words;
#pragma omp parallel for if (count > 100000)
    for (size_t i = 0; i < count; i++) {
        words[i] = (uint32_t)pb_noise(i);
    }
    return true;
}

static bool add_planes(const pb_args *args) {
#pragma omp parallel for if (args->out.height > 100)
    for (int y = 0; y < args->out.height; y++) {
        for (int to = 0; to < args->out.planes; to++) {
            uint32_t *out = pb_row_u32(pb_plane(args->out, to), y);
            for (int x = 0; x < PB_PROBE_WORDS; x++) {
                out[x] = (uint32_t)to;
            }
            for (int from = 0; from < args->in.planes; from++) {
                const uint32_t *in = pb_row_u32(pb_plane(args->in, from), y);
                for (int x = 0; x < PB_PROBE_WORDS; x++) {
                    out[x] += in[x];
                }
            }
        }
    }
    return true;
}

static bool add_rows(const pb_args *args) {
#pragma omp parallel for if (args->in.height > 100)
    for (int y = 0; y < args->in.height; y++) {
        uint32_t sum = 0;
        for (int x = 0; x < PB_PROBE_WORDS; x++) {
            sum += pb_row_u32(args->in, y)[x];
        }
        pb_row_u32(args->out, 0)[y] = sum;
    }
    return true;
}

#define MOVER(id, reads, writes, ...)                                                              \
    static void id##_shapes(pb_image image, pb_args *args) {                                       \
        mover_shapes(image, args, reads, writes);                                                  \
    }                                                                                              \
    const pb_op pb_op_##id = {.name = #id,                                                         \
                              .summary = __VA_ARGS__,                                              \
                              .channels = "1",                                                     \
                              .shapes = id##_shapes,                                               \
                              .derive = fill_with_noise,                                           \
                              .ignores_pixels = true,                                              \
                              .reference = (writes) ? add_planes : add_rows};

MOVER(copy, 1, 1, "read and write the card's memory")
MOVER(read, 1, 0, "read the card's memory")
MOVER(write, 0, 1, "write the card's memory")
MOVER(upload, 1, 1, "copy from the host to the card", .crosses_bus = true, .starts_on_host = true)
MOVER(download, 1, 1, "copy from the card to the host", .crosses_bus = true)
MOVER(move_2_1, 2, 1, "read two bytes for each one written")
MOVER(move_3_1, 3, 1, "read three bytes for each one written")
MOVER(move_4_1, 4, 1, "read four bytes for each one written")
MOVER(move_1_4, 1, 4, "write four bytes for each one read")

const pb_mover pb_movers[] = {
    {&pb_op_read, 1, 0}, {&pb_op_move_4_1, 4, 1}, {&pb_op_move_3_1, 3, 1}, {&pb_op_move_2_1, 2, 1},
    {&pb_op_copy, 1, 1}, {&pb_op_move_1_4, 1, 4}, {&pb_op_write, 0, 1},    {NULL, 0, 0}};

static void fma_shapes(pb_image image, pb_args *args) {
    args->in = planes_like(image, 0);
    args->out = planes_like(image, 1);
    args->out.type = PB_F32;
}

static bool run_chains(const pb_args *args) {
    float sums[PB_FMA_SEEDS] = {0};
    for (int seed = 0; seed < PB_FMA_SEEDS; seed++) {
        for (int chain = 0; chain < PB_FMA_CHAINS; chain++) {
            float value = (float)(seed + chain);
            for (int step = 0; step < PB_FMA_STEPS; step++) {
                value = fmaf(value, PB_FMA_FACTOR, PB_FMA_TERM);
            }
            sums[seed] += value;
        }
    }
    float *out = args->out.data;
    for (size_t i = 0; i < pb_image_bytes(args->out) / sizeof *out; i++) {
        out[i] = sums[i % PB_FMA_SEEDS];
    }
    return true;
}

static double fma_flops(const pb_args *args) {
    return 2.0 * PB_FMA_CHAINS * PB_FMA_STEPS * args->out.width * args->out.height;
}

const pb_op pb_op_fma = {
    .name = "fma",
    .summary = "FP32 multiply-adds in registers",
    .channels = "1",
    .shapes = fma_shapes,
    .derive = fill_with_noise,
    .ignores_pixels = true,
    .reference = run_chains,
    .flops = fma_flops,
};

static bool add_products(const pb_args *args) {
    for (int y = 0; y < args->out.height; y++) {
        for (int x = 0; x < PB_PROBE_WORDS; x++) {
            pb_row_f32(args->out, y)[x] = (float)(PB_TENSOR_MADDS * (1 + y % PB_TENSOR_SEEDS));
        }
    }
    return true;
}

static double tensor_flops(const pb_args *args) {
    return 2.0 * PB_TENSOR_MADDS * args->out.width * args->out.height;
}

const pb_op pb_op_tensor = {
    .name = "tensor",
    .summary = "multiply-adds of halves on the tensor cores, summed in FP32",
    .channels = "1",
    .shapes = fma_shapes,
    .derive = fill_with_noise,
    .ignores_pixels = true,
    .reference = add_products,
    .flops = tensor_flops,
};

static void launch_shapes(pb_image image, pb_args *args) {
    args->in = planes_like(image, 0);
    args->out = pb_shape(PB_U32, 1, 1, 1);
}

static bool write_one(const pb_args *args) {
    *pb_row_u32(args->out, 0) = 1;
    return true;
}

const pb_op pb_op_launch = {
    .name = "launch",
    .summary = "a kernel that does nothing but show that it ran",
    .channels = "1",
    .shapes = launch_shapes,
    .derive = fill_with_noise,
    .ignores_pixels = true,
    .reference = write_one,
};
