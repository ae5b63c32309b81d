#include "ref/probes.h"

#include "ref/noise.h"

#include <math.h>

/* From 1 MB to an 8k frame of RGB floats, by way of 8k frames of grey and of RGB bytes. */
#define DEVICE_SIZES "1024x1024,2048x2048,4096x4096,7680x4320,23040x4320,92160x4320"
#define HOST_SIZES "1024x1024,7680x4320,23040x4320"

pb_image pb_probe_planes(pb_image image, int planes) {
    const size_t rows = (pb_image_bytes(image) + PB_PROBE_ROW_BYTES - 1) / PB_PROBE_ROW_BYTES;
    pb_image shape = pb_shape(PB_U32, PB_PROBE_WORDS, (int)rows, 1);
    shape.batch = planes;
    return shape;
}

static const char *mover_formats(pb_args *args, int reads, int writes) {
    const pb_image image = args->in;
    args->in = pb_probe_planes(image, reads);
    args->out = writes ? pb_probe_planes(image, writes) : pb_shape(PB_U32, args->in.height, 1, 1);
    return NULL;
}

void pb_probe_noise(pb_image image, const pb_args *args) {
    (void)image;
    uint32_t *words = args->in.data;
    const size_t count = pb_image_bytes(args->in) / sizeof *words;
#pragma omp parallel for if (count > 100000)
    for (size_t i = 0; i < count; i++) {
        words[i] = (uint32_t)pb_noise(i);
    }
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

#define MOVER(id, reads, writes)                                                                   \
    static const char *id##_formats(pb_args *args) {                                               \
        return mover_formats(args, reads, writes);                                                 \
    }

MOVER(copy, 1, 1)
MOVER(read, 1, 0)
MOVER(write, 0, 1)

PB_OPERATION_NAMED(pb_op_upload, PB_ANY_PROBE, .name = "upload",
                   .summary = "copy from the host to the card", .formats = copy_formats,
                   .reference = add_planes, .rank = 130, .sizes = HOST_SIZES, .crosses_pcie = true,
                   .starts_on_host = true)
PB_OPERATION_NAMED(pb_op_download, PB_ANY_PROBE, .name = "download",
                   .summary = "copy from the card to the host", .formats = copy_formats,
                   .reference = add_planes, .rank = 131, .sizes = HOST_SIZES, .crosses_pcie = true)
PB_OPERATION_NAMED(pb_op_read, PB_ANY_PROBE, .name = "read", .summary = "read the card's memory",
                   .formats = read_formats, .reference = add_rows, .rank = 140,
                   .sizes = DEVICE_SIZES)
PB_OPERATION_NAMED(pb_op_write, PB_ANY_PROBE, .name = "write", .summary = "write the card's memory",
                   .formats = write_formats, .reference = add_planes, .rank = 141,
                   .sizes = DEVICE_SIZES)
PB_OPERATION_NAMED(pb_op_copy, PB_ANY_PROBE, .name = "copy",
                   .summary = "read and write the card's memory", .formats = copy_formats,
                   .reference = add_planes, .rank = 142, .sizes = DEVICE_SIZES)

/* These only measure floors, so they are not registered. */
#define FLOOR_MOVER(id, reads, writes)                                                             \
    MOVER(id, reads, writes)                                                                       \
    static const pb_op id = {PB_ANY_PROBE, .name = #id, .formats = id##_formats,                   \
                             .reference = add_planes};

FLOOR_MOVER(move_2_1, 2, 1)
FLOOR_MOVER(move_3_1, 3, 1)
FLOOR_MOVER(move_4_1, 4, 1)
FLOOR_MOVER(move_1_4, 1, 4)

const pb_mover pb_movers[] = {{&pb_op_read, 1, 0},  {&move_4_1, 4, 1},   {&move_3_1, 3, 1},
                              {&move_2_1, 2, 1},    {&pb_op_copy, 1, 1}, {&move_1_4, 1, 4},
                              {&pb_op_write, 0, 1}, {NULL, 0, 0}};

static const char *fma_formats(pb_args *args) {
    mover_formats(args, 0, 1);
    args->out.type = PB_F32;
    return NULL;
}

static double exact(const pb_args *args) {
    (void)args;
    return 0;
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

static void fma_cost(const pb_args *args, pb_cost *cost) {
    cost->flops = 2.0 * PB_FMA_CHAINS * PB_FMA_STEPS * args->out.width * args->out.height;
}

PB_OPERATION_NAMED(pb_op_fma, PB_ANY_PROBE, .name = "fma",
                   .summary = "FP32 multiply-adds in registers", .formats = fma_formats,
                   .reference = run_chains, .tolerance = exact, .cost = fma_cost, .rank = 110,
                   .sizes = "4096x4096")

static bool add_products(const pb_args *args) {
    for (int y = 0; y < args->out.height; y++) {
        for (int x = 0; x < PB_PROBE_WORDS; x++) {
            pb_row_f32(args->out, y)[x] = (float)(PB_TENSOR_MADDS * (1 + y % PB_TENSOR_SEEDS));
        }
    }
    return true;
}

static void tensor_cost(const pb_args *args, pb_cost *cost) {
    cost->flops = 2.0 * PB_TENSOR_MADDS * args->out.width * args->out.height;
}

PB_OPERATION_NAMED(pb_op_tensor, PB_ANY_PROBE, .name = "tensor",
                   .summary = "FP16 multiply-adds on the tensor cores, summed in FP32",
                   .formats = fma_formats, .reference = add_products, .tolerance = exact,
                   .cost = tensor_cost, .rank = 111, .sizes = "4096x2048")

PB_OPERATION_NAMED(pb_op_int8, PB_ANY_PROBE, .name = "int8",
                   .summary = "INT8 multiply-adds on the tensor cores, summed in 32 bits",
                   .formats = fma_formats, .reference = add_products, .tolerance = exact,
                   .cost = tensor_cost, .rank = 112, .sizes = "4096x2048")

/* FP32's accuracy takes three FP16 products. */
const pb_multiplier pb_multipliers[] = {{&pb_op_fma, 1}, {&pb_op_tensor, 3}, {NULL, 0}};

static const char *launch_formats(pb_args *args) {
    args->in = pb_probe_planes(args->in, 0);
    args->out = pb_shape(PB_U32, 1, 1, 1);
    return NULL;
}

static bool write_one(const pb_args *args) {
    *pb_row_u32(args->out, 0) = 1;
    return true;
}

PB_OPERATION_NAMED(pb_op_launch, PB_ANY_PROBE, .name = "launch",
                   .summary = "a kernel that does nothing but show that it ran",
                   .formats = launch_formats, .reference = write_one, .rank = 100, .sizes = "1x1")
