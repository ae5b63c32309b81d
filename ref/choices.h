/* The parameters that the built-in operations share, and their values as a kernel wants them. */
#ifndef PB_CHOICES_H
#define PB_CHOICES_H

#include "ref/params.h"

typedef enum {
    PB_BORDER_USUAL,
    PB_BORDER_ZERO,
    PB_BORDER_REPLICATE,  /* aa|abc */
    PB_BORDER_REFLECT,    /* ba|abc */
    PB_BORDER_REFLECT101, /* cb|abc */
    PB_BORDER_CLIP,       /* the window is cut down to the pixels inside */
    PB_BORDER_VALID       /* only whole windows, so the result is smaller */
} pb_border;

typedef enum { PB_ROUND_USUAL, PB_ROUND_DOWN, PB_ROUND_NEAREST } pb_rounding;
typedef enum { PB_CLAMP_USUAL, PB_CLAMP_ON, PB_CLAMP_OFF } pb_clamp;
typedef enum { PB_LIKE_PIXBENCH, PB_LIKE_OPENCV } pb_like;

/* Only pitched rows are aligned, and have padding that may be read. */
typedef enum { PB_PITCHED, PB_PACKED, PB_CROP } pb_layout;

/* Zero where the operation has no such choice. */
typedef struct {
    pb_border border;
    pb_rounding rounding;
    pb_clamp clamp;
    pb_like like;
    pb_layout layout;
    int batch;         /* images in one call */
    double sigma;      /* of gauss */
    uint64_t weights;  /* of gray, for pb_weight */
    double last_sigma; /* of a batch's last image, where they run evenly from `sigma` to this */
} pb_choices;

/* Those of one image of the batch. */
PB_INLINE pb_choices pb_nth_choices(pb_choices all, int nth) {
    if (all.last_sigma > 0 && all.batch > 1) {
        all.sigma += (all.last_sigma - all.sigma) * nth / (all.batch - 1);
    }
    all.last_sigma = 0;
    return all;
}

#ifndef __cplusplus
/* All but the layout and the batch, which are no parameters. */
pb_choices pb_choices_of(const pb_setting *settings);
#endif

/* For sets of choices. */
enum {
    PB_ANY_BORDER = 1 << 0,
    PB_ANY_ROUNDING = 1 << 1,
    PB_ANY_CLAMP = 1 << 2,
    PB_ANY_LIKE = 1 << 3,
    PB_ANY_LAYOUT = 1 << 4,
    PB_ANY_BATCH = 1 << 5,
    PB_ANY_SIGMA = 1 << 6,
    PB_ANY_WEIGHTS = 1 << 7,
    PB_ALL_CHOICES = (1 << 8) - 1,
    PB_ANY_TYPE = 1 << 8,
    PB_ANY_ORDER = 1 << 9,
    PB_VALID_BORDER = 1 << 10, /* beside PB_ANY_BORDER */
    PB_SIGMA_RANGE = 1 << 11,  /* beside PB_ANY_SIGMA */
    PB_EVERY_CASE = (1 << 12) - 1
};

#define PB_BORDERS "zero,replicate,reflect,reflect101"
#define PB_BORDER_PARAM(all, its_usual)                                                            \
    {.name = "border",                                                                             \
     .help = "what a window finds outside the image",                                              \
     .values = all ",valid",                                                                       \
     .usual = (its_usual),                                                                         \
     .opencv = "reflect101",                                                                       \
     .choice = PB_ANY_BORDER,                                                                      \
     .at_edges = true,                                                                             \
     .suspects = (all)}
#define PB_ROUNDING_PARAM                                                                          \
    {.name = "rounding",                                                                           \
     .help = "of a byte to a whole level",                                                         \
     .values = "down,nearest",                                                                     \
     .usual = "down",                                                                              \
     .checked = "nearest",                                                                         \
     .opencv = "nearest",                                                                          \
     .choice = PB_ANY_ROUNDING,                                                                    \
     .suspects = "down,nearest"}
/* A diagnosis need not suspect it where other parameters can say all that it stands for. */
#define PB_LIKE_PARAM(suspected)                                                                   \
    {.name = "like",                                                                               \
     .help = "take the defaults of another library",                                               \
     .values = "opencv",                                                                           \
     .checked = "opencv",                                                                          \
     .choice = PB_ANY_LIKE,                                                                        \
     .suspects = (suspected) ? "opencv" : NULL}

/* The three weights are millionths, red in the lowest bits. */
enum { PB_WEIGHT_PARTS = 1000000, PB_WEIGHT_BITS = 20 };

PB_INLINE unsigned pb_weight(uint64_t weights, int channel) {
    return (unsigned)(weights >> (PB_WEIGHT_BITS * channel)) & ((1U << PB_WEIGHT_BITS) - 1);
}

/* The position in [0, extent) whose pixel stands at `at`, or -1 where there is none. */
PB_INLINE int pb_source(int at, int extent, pb_border border) {
    if (at >= 0 && at < extent) {
        return at;
    }
    if (border == PB_BORDER_ZERO || border == PB_BORDER_CLIP) {
        return -1;
    }
    if (border == PB_BORDER_REPLICATE || extent == 1) {
        return at < 0 ? 0 : extent - 1;
    }
    const int period = border == PB_BORDER_REFLECT ? 2 * extent : 2 * extent - 2;
    const int phase = (at % period + period) % period;
    return phase < extent ? phase : period - phase - (border == PB_BORDER_REFLECT ? 1 : 0);
}

#endif
