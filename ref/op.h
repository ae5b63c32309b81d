/* An operation as data: what it computes, on what, how exactly, and at what compulsory cost. */
#ifndef PB_OP_H
#define PB_OP_H

#include "ref/choices.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PB_MAX_MASK_RADIUS = 31 };

/* One application of an operation, in host memory. */
typedef struct {
    pb_image in;
    pb_image aux; /* a second input; its height is 0 where the operation has none */
    pb_image out;
    int radius;
    const float *mask; /* (2 * radius + 1)^2 weights, row by row, where the operation has a mask */
    pb_choices choices;
} pb_args;

/* Every case starts from an 8-bit image of the size and channels that the row names. */
typedef struct {
    const char *name;
    const char *summary;

    const char *channels; /* the counts that it accepts, with commas; the first is the usual one */
    int max_radius;       /* 0 where it has no radius */
    bool has_mask;

    /* Sets the shapes of in, aux and out. NULL: in and out are shaped like the image. */
    void (*shapes)(pb_image image, pb_args *args);
    /* Fills in and aux. NULL: in is the image. False: out of memory. */
    bool (*derive)(pb_image image, const pb_args *args);
    /* Fills out, for one image. False: out of memory. */
    bool (*reference)(const pb_args *args);

    /* The largest difference from the reference that is still right. NULL: exact. */
    double (*tolerance)(const pb_args *args);
    /* Where it is not 0, output plane 0 is an angle in [0, period), compared on the circle and in
     * units of a whole turn. */
    double period;

    bool reads_twice; /* the compulsory bytes count the input twice */
    bool crosses_bus; /* a host transfer: the bytes read are the bytes written, counted once */
    /* Compulsory floating-point operations, two a multiply-add. NULL: memory alone is the floor. */
    double (*flops)(const pb_args *args);

    bool ignores_pixels; /* `derive` takes only the image's size, so none is drawn */
    bool starts_on_host; /* setup takes the input to the host, so it cannot be shown a decoy */

    unsigned choices; /* the set that it has */
    pb_border border; /* its usual one */
    /* Its range beyond max_radius and `channels`, which users' kernels meet only when asked to. */
    int wider_radius;
    const char *more_channels;
    /* Gives floats that `derive` made from noise all of their bits. */
    void (*refine)(pb_image in);
} pb_op;

/* The choices with each zero filled in that stands for a value of the operation's. */
pb_choices pb_settled(const pb_op *op, pb_choices choices);

/* The reference, for each image of the batch. */
bool pb_compute(const pb_op *op, const pb_args *args);

#ifdef __cplusplus
}
#endif
#endif
