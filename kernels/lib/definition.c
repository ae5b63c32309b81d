/* The library's operations as one table. Defaults, checks, messages and formats follow from it, and
 * so do Python's, through pix_name_of and pix_output_format. */
#include "arguments.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define BIT(value) (1U << (value))

enum { MAX_SIDE = 1 << 24, MAX_BATCH = 65535, MAX_RADIUS = 1000 };

static const pix_sample samples[] = {[PIX_U8] = {1, PIX_UNSIGNED}, [PIX_F32] = {4, PIX_FLOAT},
                                     [PIX_I32] = {4, PIX_SIGNED},  [PIX_U16] = {2, PIX_UNSIGNED},
                                     [PIX_F16] = {2, PIX_FLOAT},   [PIX_BF16] = {2, PIX_BFLOAT}};

/* The fields of pix_desc that take one of a few values. */
/* clang-format off */
enum { CHANNELS, TYPE, LIKE, BORDER, ROUNDING, CLAMP, ORDER, PER_IMAGE, FILTER, OUT_TYPE, OUT_ORDER,
       YUV, PLANNING, SCRATCH, FIELDS };
/* clang-format on */
enum { MOST_VALUES = 8 };

#define FIELD(name) #name, offsetof(pix_desc, name)
#define TYPE_NAMES {NULL, "uint8", "float32", "int32", "uint16", "float16", "bfloat16"}
static const struct {
    const char *name;
    size_t offset;
    const char *values[MOST_VALUES];
    int like_opencv; /* its default then */
    unsigned common; /* the values that every operation takes */
} fields[FIELDS] = {
    [CHANNELS] = {FIELD(channels), .values = {NULL, "1", "2", "3", "4"}},
    [TYPE] = {FIELD(type), .values = TYPE_NAMES},
    [LIKE] = {FIELD(like), .values = {NULL, "opencv"}},
    [BORDER] = {FIELD(border),
                .values = {NULL, "zero", "replicate", "reflect", "reflect101", "clip", "valid"},
                PIX_BORDER_REFLECT101},
    [ROUNDING] = {FIELD(rounding), .values = {NULL, "down", "nearest"}, PIX_ROUND_NEAREST},
    [CLAMP] = {FIELD(clamp), .values = {NULL, "on", "off"}},
    [ORDER] = {FIELD(order), .values = {NULL, "hwc", "chw", "nv12"}, .common = BIT(PIX_HWC)},
    [PER_IMAGE] = {FIELD(per_image), .values = {NULL, "1"}},
    [FILTER] = {FIELD(filter), .values = {NULL, "linear", "cubic", "lanczos", "area", "nearest"}},
    [OUT_TYPE] = {FIELD(out_type), .values = TYPE_NAMES},
    [OUT_ORDER] = {FIELD(out_order), .values = {NULL, "hwc", "chw"}},
    [YUV] = {FIELD(yuv), .values = {NULL, "601", "709", "601full", "709full"}},
    [PLANNING] = {FIELD(planning), .values = {"estimate", "measure"}, .common = BIT(0) | BIT(1)},
    [SCRATCH] = {FIELD(scratch), .values = {"in_plan", "per_run"}, .common = BIT(0) | BIT(1)},
};

typedef struct {
    const char *name;
    struct {
        int usual;
        unsigned others;
    } takes[FIELDS];
    int max_radius;
    enum { NO_WEIGHTS, MASK, COLOURS } weights;
    bool has_sigma, in_place;
    /* How its buffers differ from the description. 0: they do not. `images` counts planes. */
    pix_format in, out;
} operation;

/* clang-format off */
#define ANY_CHANNELS [CHANNELS] = {1, BIT(3) | BIT(4)}
#define OPENCV [LIKE] = {0, BIT(PIX_LIKE_OPENCV)}
#define ROUNDS [ROUNDING] = {PIX_ROUND_DOWN, BIT(PIX_ROUND_NEAREST)}
#define BORDERS(usual) [BORDER] = {usual, BIT(PIX_BORDER_ZERO) | BIT(PIX_BORDER_REPLICATE) | \
                                          BIT(PIX_BORDER_REFLECT) | BIT(PIX_BORDER_REFLECT101) | \
                                          BIT(PIX_BORDER_VALID)}
#define FLOATS (BIT(PIX_F32) | BIT(PIX_F16) | BIT(PIX_BF16))
#define ANY_TYPE [TYPE] = {PIX_U8, BIT(PIX_U16) | FLOATS}
#define PLANES [ORDER] = {0, BIT(PIX_CHW)}
#define HSV_PLANES {.type = PIX_F32, .channels = 1, .images = PIX_HSV_PLANES}

static const operation operations[] = {
    [PIX_BLUR] = {"blur", {ANY_CHANNELS, ANY_TYPE, OPENCV, BORDERS(PIX_BORDER_CLIP), ROUNDS, PLANES},
                  .max_radius = MAX_RADIUS},
    [PIX_GAUSS] = {"gauss", {ANY_CHANNELS, ANY_TYPE, OPENCV, BORDERS(PIX_BORDER_REPLICATE), PLANES,
                             [PER_IMAGE] = {0, BIT(1)}},
                   .max_radius = MAX_RADIUS, .has_sigma = true},
    [PIX_CONV] = {"conv", {ANY_CHANNELS, {PIX_F32, FLOATS}, OPENCV, BORDERS(PIX_BORDER_ZERO),
                           [CLAMP] = {PIX_CLAMP_OFF, BIT(PIX_CLAMP_ON)}, PLANES},
                  .max_radius = PIX_MAX_MASK_RADIUS, .weights = MASK},
    [PIX_GRAY] = {"gray", {{3, BIT(4)}, ANY_TYPE, OPENCV, ROUNDS, PLANES},
                  .weights = COLOURS, .out = {.channels = 1}},
    [PIX_HISTOGRAM] = {"histogram", {{1, 0}, {PIX_U8, BIT(PIX_F32)}},
                       .out = {.type = PIX_I32, .width = PIX_BINS, .height = 1}},
    [PIX_HISTEQ] = {"histeq", {{1, BIT(3)}, {PIX_U8, 0}, OPENCV}, .in_place = true},
    [PIX_RADIAL] = {"radial", {ANY_CHANNELS, {PIX_U8, 0}}, .max_radius = PIX_MAX_RADIAL_RADIUS},
    [PIX_RGB2HSV] = {"rgb2hsv", {{3, 0}, {PIX_U8, 0}}, .out = HSV_PLANES},
    [PIX_HSV2RGB] = {"hsv2rgb", {{3, 0}, {PIX_F32, 0}}, .in = HSV_PLANES, .out = {.type = PIX_U8}},
    [PIX_RESIZE] = {"resize", {ANY_CHANNELS, ANY_TYPE, OPENCV, [ORDER] = {0, ~0U},
                               [FILTER] = {PIX_FILTER_LINEAR, ~0U}, {0, ~BIT(PIX_I32)}, {0, ~0U},
                               {0, ~0U}}},
};
/* clang-format on */

static bool is_operation(pix_op op) {
    return op >= PIX_BLUR && (int)op < COUNT(operations);
}

/* NULL where the operation does not take the value. */
static const char *name_of(pix_op op, int field, int value) {
    const unsigned taken = BIT(operations[op].takes[field].usual) |
                           operations[op].takes[field].others | fields[field].common;
    return (unsigned)value < MOST_VALUES && (taken & BIT(value)) ? fields[field].values[value]
                                                                 : NULL;
}

/* Messages must stay valid, so all are written once. The last of an operation's is of its radius.
 */
static char refusals[COUNT(operations)][FIELDS + 1][128];

static void write_refusals(void) {
    for (int op = PIX_BLUR; op < COUNT(operations); op++) {
        const char *name = operations[op].name;
        const size_t size = sizeof **refusals;
        for (int field = 0; field < FIELDS; field++) {
            char *text = refusals[op][field];
            snprintf(text, size, "%s has no `%s`", name, fields[field].name);
            size_t used = 0;
            for (int value = 0; value < MOST_VALUES; value++) {
                const char *word = name_of((pix_op)op, field, value);
                if (word && used) {
                    used += (size_t)snprintf(text + used, size - used, ", %s", word);
                } else if (word) {
                    used = (size_t)snprintf(text, size, "wrong `%s`: %s takes %s",
                                            fields[field].name, name, word);
                }
            }
        }
        snprintf(refusals[op][FIELDS], size,
                 operations[op].max_radius ? "the radius of %s must be from 0 to %d"
                                           : "%s has no radius",
                 name, operations[op].max_radius);
    }
}

static const char *refusal(pix_op op, int field) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_refusals);
    return refusals[op][field];
}

static bool is_zero(const void *first, size_t bytes) {
    while (bytes > 0 && ((const unsigned char *)first)[bytes - 1] == 0) {
        bytes--;
    }
    return bytes == 0;
}

/* A caller built for a later release may pass more fields, as long as it leaves them at zero. */
bool pix_copy_fields(const void *given, void *copy, size_t size) {
    const size_t own = *(const size_t *)given;
    memset(copy, 0, size);
    memcpy(copy, given, own < size ? own : size);
    *(size_t *)copy = size;
    return own <= size || is_zero((const char *)given + size, own - size);
}

const char *pix_copy(const pix_desc *given, pix_desc *desc) {
    if (!given) {
        return "the description is NULL";
    }
    if (given->size < offsetof(pix_desc, planning) || given->size > PIX_MOST_SIZE) {
        return "set the description's `size` to sizeof(pix_desc)";
    }
    return pix_copy_fields(given, desc, sizeof *desc)
               ? NULL
               : "the description sets a field that this release of the library does not have";
}

static const char *define_fields(pix_desc *desc) {
    const bool any_planes =
        desc->order == PIX_CHW && !operations[desc->op].out.channels && desc->channels > 0;
    if (desc->order == PIX_NV12 && !desc->channels) {
        desc->channels = 3;
    }
    const bool bytes = desc->type == PIX_TYPE_DEFAULT || desc->type == PIX_U8;
    if (!bytes && !desc->rounding && operations[desc->op].takes[ROUNDING].usual) {
        desc->rounding = PIX_ROUND_NEAREST;
    }
    for (int field = 0; field < FIELDS; field++) {
        int value;
        memcpy(&value, (char *)desc + fields[field].offset, sizeof value);
        const int usual = operations[desc->op].takes[field].usual;
        if (value && !name_of(desc->op, field, value) && !(field == CHANNELS && any_planes)) {
            return refusal(desc->op, field);
        }
        if (!value && usual) {
            value = desc->like && fields[field].like_opencv ? fields[field].like_opencv : usual;
            memcpy((char *)desc + fields[field].offset, &value, sizeof value);
        }
    }
    if (!bytes && desc->rounding == PIX_ROUND_DOWN) {
        return "only bytes can be rounded down: uint16 is rounded to nearest, and floats not at "
               "all";
    }
    if (desc->order == PIX_CHW && (int64_t)desc->batch * desc->channels > MAX_BATCH) {
        return "a batch may have at most 65,535 planes in all";
    }
    return desc->choice < 0 ? "`choice` is negative" : NULL;
}

static const char *check_extents(int width, int height) {
    if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE) {
        return "width and height must be from 1 to 16,777,216";
    }
    return (int64_t)width * height > INT32_MAX ? "an image may have at most 2,147,483,647 pixels"
                                               : NULL;
}

static const char *define_size(pix_desc *desc) {
    if (desc->batch < 0 || desc->batch > MAX_BATCH) {
        return "a batch may have at most 65,535 images, and not fewer than none";
    }
    desc->batch = desc->batch ? desc->batch : 1;
    return check_extents(desc->width, desc->height);
}

static const char *define_window(const operation *op, pix_desc *desc) {
    if (desc->per_image && (desc->sigma != 0 || desc->like)) {
        return "a sigma for each image goes with a radius, and with neither `sigma` nor `like`";
    }
    if (desc->sigma != 0) {
        if (!op->has_sigma) {
            return "this operation has no sigma";
        }
        if (!isfinite(desc->sigma) || desc->sigma < 0) {
            return "sigma must be a positive number";
        }
        if (desc->radius == 0) {
            desc->radius = (int)fmin(ceil(3 * desc->sigma), op->max_radius + 1);
        }
    }
    if (desc->radius < 0 || desc->radius > op->max_radius) {
        return refusal(desc->op, FIELDS);
    }
    const bool fits = 2 * desc->radius < desc->width && 2 * desc->radius < desc->height;
    return fits || desc->border != PIX_BORDER_VALID
               ? NULL
               : "the border `valid` needs an image that holds a whole window";
}

static const char *check_weights(const operation *op, const pix_desc *desc) {
    if (!desc->weights) {
        return op->weights == MASK ? "this operation needs its mask in `weights`" : NULL;
    }
    if (op->weights == NO_WEIGHTS) {
        return "this operation has no weights";
    }
    const int side = 2 * desc->radius + 1;
    for (int i = 0; i < (op->weights == MASK ? side * side : 3); i++) {
        if (!isfinite(desc->weights[i])) {
            return "a weight is not a finite number";
        }
        if (op->weights == COLOURS && (desc->weights[i] < 0 || desc->weights[i] > 1)) {
            return "the weights of the colours must be from 0 to 1";
        }
    }
    return NULL;
}

static const char *check_levels(const pix_desc *desc) {
    for (int c = 0; c < 3; c++) {
        if (!isfinite(desc->mean[c]) || !isfinite(desc->std[c]) || desc->std[c] < 0) {
            return "`mean` must be finite, and `std` positive";
        }
        const bool floats = pix_sample_of(desc->out_type).code >= PIX_FLOAT;
        if ((desc->mean[c] != 0 || desc->std[c] != 0) && !floats) {
            return "`mean` and `std` need an `out_type` of floats";
        }
    }
    return NULL;
}

static const char *define_resize(pix_desc *desc) {
    const bool nv12 = desc->order == PIX_NV12;
    desc->out_type = desc->out_type ? desc->out_type : desc->type;
    desc->out_order = desc->out_order          ? desc->out_order
                      : desc->order == PIX_CHW ? PIX_CHW
                                               : PIX_HWC;
    if (check_extents(desc->out_width, desc->out_height)) {
        return "the result's width and height must be from 1 to 16,777,216, with fewer than 2^31 "
               "pixels";
    }
    if (nv12 != (desc->yuv != PIX_YUV_NONE)) {
        return nv12 ? "nv12 needs `yuv`: 601 for SD video, 709 for HD, or 601full for JPEG"
                    : "`yuv` is only for nv12";
    }
    if (nv12 && (desc->type != PIX_U8 || desc->channels != 3)) {
        return "nv12 is bytes, and gives 3 channels";
    }
    if (desc->like && desc->filter != PIX_FILTER_LINEAR && desc->filter != PIX_FILTER_CUBIC) {
        return "only linear and cubic can be like opencv";
    }
    const bool colours = desc->channels == 1 || desc->channels == 3 || desc->channels == 4;
    if (!colours && (desc->out_order != PIX_CHW || !is_zero(desc->mean, 2 * sizeof desc->mean))) {
        return "`mean`, `std` and a result in hwc need 1, 3 or 4 channels";
    }
    const int64_t results = desc->boxes ? desc->boxes : desc->batch;
    if (results < 1 || results * (desc->out_order == PIX_CHW ? desc->channels : 1) > MAX_BATCH) {
        return "the result must have from 1 to 65,535 images, each plane counting as one";
    }
    return check_levels(desc);
}

const char *pix_define(const pix_desc *given, pix_desc *desc) {
    const char *wrong = pix_copy(given, desc);
    if (wrong) {
        return wrong;
    }
    if (!is_operation(desc->op)) {
        return "`op` is not one of the operations in pixbench.h";
    }
    wrong = define_size(desc);
    wrong = wrong ? wrong : define_fields(desc);
    wrong = wrong ? wrong : define_window(&operations[desc->op], desc);
    wrong = wrong ? wrong : check_weights(&operations[desc->op], desc);
    if (wrong || desc->op == PIX_RESIZE) {
        return wrong ? wrong : define_resize(desc);
    }
    return is_zero(&desc->out_width, sizeof *desc - offsetof(pix_desc, out_width))
               ? NULL
               : "only resize has the result's size, `mean`, `std` and `boxes`";
}

int pix_max_radius(pix_op op) {
    return operations[op].max_radius;
}

bool pix_runs_in_place(pix_op op) {
    return operations[op].in_place;
}

pix_sample pix_sample_of(pix_type type) {
    return samples[type];
}

static pix_format format_of(const pix_desc *desc, pix_format own) {
    const int channels = own.channels ? own.channels : desc->channels;
    const bool planar = desc->order == PIX_CHW;
    return (pix_format){own.type ? own.type : desc->type, own.width ? own.width : desc->width,
                        own.height ? own.height : desc->height,
                        planar || desc->order == PIX_NV12 ? 1 : channels,
                        desc->batch * (planar       ? channels
                                       : own.images ? own.images
                                                    : 1)};
}

pix_format pix_input_of(const pix_desc *desc) {
    return format_of(desc, operations[desc->op].in);
}

pix_format pix_uv_of(const pix_desc *desc) {
    return (pix_format){PIX_U8, desc->order == PIX_NV12 ? (desc->width + 1) / 2 : 0,
                        (desc->height + 1) / 2, 2, desc->batch};
}

pix_format pix_each_of(const pix_desc *desc) {
    return desc->boxes ? (pix_format){PIX_I32, desc->boxes, 1, PIX_BOX_FIELDS, 1}
                       : (pix_format){PIX_F32, desc->per_image * desc->batch, 1, 1, 1};
}

pix_format pix_output_of(const pix_desc *desc) {
    if (desc->op == PIX_RESIZE) {
        const pix_desc result = {.channels = desc->channels,
                                 .batch = desc->boxes ? desc->boxes : desc->batch,
                                 .order = desc->out_order};
        return format_of(&result,
                         (pix_format){desc->out_type, desc->out_width, desc->out_height, 0, 0});
    }
    pix_format format = format_of(desc, operations[desc->op].out);
    if (desc->border == PIX_BORDER_VALID) {
        format.width -= 2 * desc->radius;
        format.height -= 2 * desc->radius;
    }
    return format;
}

static _Thread_local const char *last_message = "no call has failed";

pix_status pix_fail(pix_status status, const char *message) {
    last_message = message;
    return status;
}

const char *pix_last_message(void) {
    return last_message;
}

pix_status pix_fill_defaults(pix_desc *desc) {
    pix_desc defined;
    const char *wrong = pix_define(desc, &defined);
    if (wrong) {
        return pix_fail(PIX_BAD_ARGUMENT, wrong);
    }
    defined.size = desc->size;
    memcpy(desc, &defined, desc->size < sizeof defined ? desc->size : sizeof defined);
    return PIX_OK;
}

pix_status pix_output_format(const pix_desc *desc, pix_format *format) {
    pix_desc defined;
    const char *wrong = format ? pix_define(desc, &defined) : "there is nowhere to put the format";
    if (wrong) {
        return pix_fail(PIX_BAD_ARGUMENT, wrong);
    }
    *format = pix_output_of(&defined);
    return PIX_OK;
}

const char *pix_name_of(pix_op op, const char *field, int value) {
    if (!field || (op && !is_operation(op))) {
        return NULL;
    }
    for (int i = 0; i < FIELDS && (unsigned)value < MOST_VALUES; i++) {
        if (strcmp(field, fields[i].name) == 0) {
            return op ? name_of(op, i, value) : fields[i].values[value];
        }
    }
    return strcmp(field, "op") == 0 && is_operation((pix_op)value) ? operations[value].name : NULL;
}
