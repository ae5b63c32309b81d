/* An operation as data: what it computes, on what, how exactly, at what compulsory cost, and which
 * cases of it are run. It is one file that ends in PB_OPERATION. Zero is every field's default. */
#ifndef PB_OP_H
#define PB_OP_H

#include "ref/choices.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PB_MAX_MASK_RADIUS = 31 };

/* What pixbench-frames streams unless --chain names others. */
#define PB_USUAL_CHAIN "gauss,gray"

typedef struct pb_op pb_op;

/* One application of an operation, in host memory. */
typedef struct pb_args {
    pb_image in;
    pb_image aux; /* a second input; its height is 0 where the operation has none */
    pb_image out;
    int radius;
    const float *mask; /* (2 * radius + 1)^2 weights, row by row, where the operation has a mask */
    pb_choices choices;
    pb_setting params[PB_MAX_PARAMS]; /* for pb_number and pb_value */
    const pb_op *op;
    bool noise; /* the image is noise, from which `derive` should give every bit of its inputs */
} pb_args;

/* The compulsory work. */
typedef struct {
    size_t read, written;
    size_t bytes;        /* as throughput counts them */
    size_t footprint;    /* inputs and output, each counted once */
    double flops;        /* two a multiply-add. 0: memory alone is the floor. */
    int dependent_loads; /* of a probe of latency */
} pb_cost;

/* The radius of an operation's window. */
typedef struct {
    int most;          /* 0: it has no window */
    int usual;         /* of --output, and of a kernel that is not told it */
    int shown;         /* by --showcase and --previews: large enough to see */
    const char *swept; /* by the default sweep */
    const char *extra; /* also swept at 8k by tuned kernels and peers */
    const char *unit;  /* NULL: pixels */
    bool listed_only;  /* --check keeps to the swept ones too */
} pb_radii;

/* Lists are written as their flags take them, with the usual value first. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which files say it */
struct pb_op {
    const char *name;    /* lower-case letters, digits and underscores */
    const char *summary; /* its definition, in one line */

    /* The image that a case starts from. */
    const char *types;    /* NULL: u8 */
    const char *orders;   /* NULL: hwc */
    const char *channels; /* NULL: 1 */
    bool batches;         /* it takes --batch */
    pb_radii radius;
    /* Writes the weights that stand in for --mask. NULL: it has no mask. */
    void (*mask)(int radius, float *weights);
    const pb_param *params; /* ends in one without a name */

    /* `in` and `out` come with the format of that image. Changes them, and gives `aux` one. The
     * batch of `out` may become a multiple. Returns NULL, or why there is no result. */
    const char *(*formats)(pb_args *args);
    /* For an input that is not the image itself: fills `in` and `aux` from the image, in bytes. */
    void (*derive)(pb_image image, const pb_args *args);
    /* Fills `out`, for one image of the batch. False: it failed. */
    bool (*reference)(const pb_args *args);
    /* Why it failed. NULL: for lack of memory. */
    const char *(*failure)(void);

    /* The largest difference from `out` that is still right. NULL: integers are exact, and floats
     * have the precision of their type, relative to the largest result. */
    double (*tolerance)(const pb_args *args);
    /* Where it is not 0, channel 0 of a planar result is an angle in [0, period), compared on the
     * circle and in units of a whole turn. */
    double period;
    /* How far from the result's edges the rule for the border matters. NULL: the radius. */
    int (*margin)(const pb_args *args);
    /* Amends the cost of reading the inputs and writing the output once. */
    void (*cost)(const pb_args *args, pb_cost *cost);

    const char *command;         /* pixbench-COMMAND runs it. NULL: its name. */
    int rank;                    /* operations run in this order. 0: last. */
    const char *sizes;           /* that are swept. NULL: 720p,1080p,4k,8k. */
    const char *patterns;        /* NULL: noise */
    const char *swept_channels;  /* NULL: all that it takes */
    const char *common_channels; /* the others need a variant with PB_ANY_TYPE. NULL: all. */
    const char *channel_names;   /* for each of those, where the count would mislead */
    /* Also swept by tuned kernels and peers, each as "AXIS=LIST AXIS=LIST". Ends in NULL. */
    const char *const *more_cases;
    const char *headline; /* the radii in the README's table, 0 for none. NULL: not there. */
    const char *baseline; /* the variant that speed-ups start from. NULL: naive. */
    /* For a stage of its command's last operation: the variant that the baseline of that runs. */
    const char *stage;
    bool maps_blocks; /* the default sweep tries all block shapes at one case */
    bool all_colours; /* --check adds an image of all 2^24 colours */
    bool last_resort; /* --output without --op takes it only where no other operation applies */

    /* It measures the card itself: `derive` gets only the image's size, and it has no cpu variant
     * and no floor. */
    bool probe;
    bool crosses_pcie;   /* the bytes that it reads are those that it writes, and count once */
    bool starts_on_host; /* setup takes the input to the host, so it cannot be shown a decoy */
    /* For a chain of other operations, which has their references in place of its own. Ends in
     * NULL. */
    const pb_op *const *stages;
};

/* The reference, for each image of the batch. Returns NULL, or the cause. */
const char *pb_compute(const pb_args *args);
double pb_tolerance(const pb_args *args);

void pb_register_op(const pb_op *op);
/* For a host that runs more than once. */
void pb_unregister_op(const pb_op *op);
/* In the order in which they run. NULL past the last. */
const pb_op *pb_op_at(int index);

#define PB_OPERATION_NAMED(id, ...)                                                                \
    extern const pb_op id;                                                                         \
    const pb_op id = {__VA_ARGS__};                                                                \
    __attribute__((constructor)) static void id##_register(void) {                                 \
        pb_register_op(&(id));                                                                     \
    }

/* Takes designated initialisers, which C++ wants in the order of the fields. */
#define PB_OPERATION(...) PB_OPERATION_NAMED(pb_your_op, __VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
