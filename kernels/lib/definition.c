/* What each operation accepts, and its defaults. */
#include "arguments.h"

#include <math.h>
#include <string.h>

enum { MAX_SIDE = 1 << 24, MAX_BATCH = 65535, MAX_RADIUS = 1000 };
enum { GREY = 1 << 1, RGB = 1 << 3, RGBA = 1 << 4, ANY = GREY | RGB | RGBA };

/* The size of the first release's pix_desc. */
static const size_t LEAST_SIZE = offsetof(pix_desc, weights) + sizeof(const float *);

typedef struct {
    unsigned channels;
    int max_radius;
    pix_border border; /* the default, where it has a border */
    bool rounds, takes_floats, like_opencv;
} operation;

static const operation operations[] = {
    [PIX_BLUR] = {ANY, MAX_RADIUS, PIX_BORDER_CLIP, .rounds = true, .like_opencv = true},
    [PIX_GAUSS] = {ANY, MAX_RADIUS, PIX_BORDER_REPLICATE, .like_opencv = true},
    [PIX_CONV] = {ANY, PIX_MAX_MASK_RADIUS, PIX_BORDER_ZERO, .takes_floats = true,
                  .like_opencv = true},
    [PIX_GRAY] = {.channels = RGB, .rounds = true, .like_opencv = true},
    [PIX_HISTOGRAM] = {.channels = GREY},
    [PIX_HISTEQ] = {.channels = GREY | RGB, .like_opencv = true},
    [PIX_RADIAL] = {.channels = ANY, .max_radius = PIX_MAX_RADIAL_RADIUS},
    [PIX_RGB2HSV] = {.channels = RGB},
    [PIX_HSV2RGB] = {.channels = RGB, .takes_floats = true},
};

int pix_max_radius(pix_op op) {
    return operations[op].max_radius;
}

/* A caller built for a later release may pass more fields, as long as it leaves them at zero. */
static const char *copy(const pix_desc *given, pix_desc *desc) {
    enum { MOST_SIZE = 1024 };
    if (!given) {
        return "the description is NULL";
    }
    if (given->size < LEAST_SIZE || given->size > MOST_SIZE) {
        return "set the description's `size` to sizeof(pix_desc)";
    }
    for (size_t i = offsetof(pix_desc, reserved); i < given->size; i++) {
        if (((const unsigned char *)given)[i]) {
            return "the description sets a field that this release of the library does not have";
        }
    }
    *desc = (pix_desc){0};
    memcpy(desc, given, given->size < sizeof *desc ? given->size : sizeof *desc);
    return NULL;
}

static const char *define_shape(const operation *op, pix_desc *desc) {
    if (desc->width < 1 || desc->height < 1 || desc->width > MAX_SIDE || desc->height > MAX_SIDE) {
        return "width and height must be from 1 to 16,777,216";
    }
    if ((int64_t)desc->width * desc->height > INT32_MAX) {
        return "an image may have at most 2,147,483,647 pixels";
    }
    if (desc->batch < 0 || desc->batch > MAX_BATCH) {
        return "a batch may have at most 65,535 images, and not fewer than none";
    }
    desc->batch = desc->batch ? desc->batch : 1;
    const int fewest = op->channels & GREY ? 1 : 3;
    desc->channels = desc->channels ? desc->channels : fewest;
    if (desc->channels < 1 || desc->channels > 4 || !(op->channels >> desc->channels & 1)) {
        return "wrong number of channels: blur, gauss, conv and radial take 1, 3 or 4, histeq 1 or "
               "3, histogram 1, and the others 3";
    }
    const pix_type usual = op->takes_floats ? PIX_F32 : PIX_U8;
    desc->type = desc->type ? desc->type : usual;
    if (desc->type != usual && (desc->op != PIX_HISTOGRAM || desc->type != PIX_F32)) {
        return "wrong type: conv and hsv2rgb take floats, histogram either, and the others bytes";
    }
    return NULL;
}

static const char *define_window(const operation *op, pix_desc *desc) {
    if (desc->sigma != 0) {
        if (desc->op != PIX_GAUSS) {
            return "only gauss has a sigma";
        }
        if (!isfinite(desc->sigma) || desc->sigma < 0) {
            return "sigma must be a positive number";
        }
        if (desc->radius == 0) {
            desc->radius = (int)fmin(ceil(3 * desc->sigma), MAX_RADIUS + 1);
        }
    }
    if (desc->radius < 0 || desc->radius > op->max_radius) {
        return "the radius is out of range: from 0 to 1,000 for blur and gauss, to 100 for radial "
               "and to 31 for conv; the others have none";
    }
    return NULL;
}

static const char *check_choices(const operation *op, const pix_desc *desc) {
    if ((unsigned)desc->border > PIX_BORDER_CLIP || (unsigned)desc->rounding > PIX_ROUND_NEAREST ||
        (unsigned)desc->clamp > PIX_CLAMP_OFF || (unsigned)desc->like > PIX_LIKE_OPENCV) {
        return "border, rounding, clamp or like has a value that pixbench.h does not name";
    }
    if ((unsigned)desc->planning > PIX_PLAN_MEASURE || desc->choice < 0 ||
        (unsigned)desc->scratch > PIX_SCRATCH_PER_RUN) {
        return "planning or scratch has a value that pixbench.h does not name, or choice is "
               "negative";
    }
    if (desc->border && !op->border) {
        return "only blur, gauss and conv have a border";
    }
    if (desc->border == PIX_BORDER_CLIP && desc->op != PIX_BLUR) {
        return "only blur has the border `clip`";
    }
    if (desc->rounding && !op->rounds) {
        return "only blur and gray have a choice of rounding";
    }
    if (desc->clamp && desc->op != PIX_CONV) {
        return "only conv has a clamp";
    }
    return desc->like && !op->like_opencv
               ? "only blur, gauss, conv, gray and histeq can be like OpenCV's"
               : NULL;
}

static const char *check_weights(const pix_desc *desc) {
    if (!desc->weights) {
        return desc->op == PIX_CONV ? "conv needs its mask in `weights`" : NULL;
    }
    if (desc->op != PIX_CONV && desc->op != PIX_GRAY) {
        return "only conv and gray have weights";
    }
    const int side = 2 * desc->radius + 1;
    for (int i = 0; i < (desc->op == PIX_CONV ? side * side : 3); i++) {
        if (!isfinite(desc->weights[i])) {
            return "a weight is not a finite number";
        }
        if (desc->op == PIX_GRAY && (desc->weights[i] < 0 || desc->weights[i] > 1)) {
            return "the weights of gray must be from 0 to 1";
        }
    }
    return NULL;
}

static void fill_choices(const operation *op, pix_desc *desc) {
    const bool opencv = desc->like == PIX_LIKE_OPENCV;
    if (op->border && !desc->border) {
        desc->border = opencv ? PIX_BORDER_REFLECT101 : op->border;
    }
    if (op->rounds && !desc->rounding) {
        desc->rounding = opencv ? PIX_ROUND_NEAREST : PIX_ROUND_DOWN;
    }
    if (desc->op == PIX_CONV && !desc->clamp) {
        desc->clamp = PIX_CLAMP_OFF;
    }
}

const char *pix_define(const pix_desc *given, pix_desc *desc) {
    const char *wrong = copy(given, desc);
    if (wrong) {
        return wrong;
    }
    if (desc->op < PIX_BLUR || (size_t)desc->op >= sizeof operations / sizeof *operations) {
        return "`op` is not one of the operations in pixbench.h";
    }
    const operation *op = &operations[desc->op];
    wrong = define_shape(op, desc);
    wrong = wrong ? wrong : define_window(op, desc);
    wrong = wrong ? wrong : check_choices(op, desc);
    wrong = wrong ? wrong : check_weights(desc);
    fill_choices(op, desc);
    return wrong;
}
