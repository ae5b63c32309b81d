/* The variant interface: one way of computing one operation, as data.
 *
 * A variant is a file that ends in PB_VARIANT(...). Fields are only ever added, at the end of these
 * structures, and zero always means what the field's absence meant.
 *
 * Functions that return `const char *` return NULL for success, or else a message that outlives the
 * call: one line, and perhaps details in more. */
#ifndef PB_VARIANT_H
#define PB_VARIANT_H

#include "ref/choices.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Unless --layout says otherwise, every row of a device image starts at a multiple of this, as with
 * cudaMallocPitch. A kernel may read that padding, but may neither depend on it nor write to it. */
enum { PB_PITCH_ALIGN = 512 };

typedef struct {
    int compute_capability; /* 90 for 9.0 */
    int multiprocessors;
    size_t shared_bytes; /* the most that one block may opt in to */
    size_t l2_bytes;
} pb_card;

/* One case, in device memory. */
typedef struct {
    pb_image in, aux, out; /* only `out` may be written, and it may hold anything before a launch */
    int radius;
    const float *mask;      /* (2 * radius + 1)^2 weights, where the operation has a mask */
    const float *host_mask; /* the same weights in host memory */
    int block_x, block_y;   /* from --block, for a variant that sets takes_block */
    struct CUstream_st *stream;
    pb_card card;
    void *state;                      /* the variant's own, from setup to teardown */
    int way;                          /* for a variant with a way_name: the way that launch takes */
    pb_choices choices;               /* from the flags, with the usual values filled in */
    bool checking;                    /* nothing will be timed, and any way may be asked for */
    pb_setting params[PB_MAX_PARAMS]; /* all of the operation's, for pb_number and pb_value */
} pb_job;

typedef enum {
    PB_USER,   /* brought from outside the project */
    PB_LADDER, /* a variant between the textbook kernel and the tuned one */
    PB_TUNED,
    PB_PEER,  /* a vendor's library */
    PB_CPU,   /* the reference; made by the harness */
    PB_PROBE, /* measures one of the card's ceilings */
    PB_FRAMES /* a way to stream frames; made by the harness */
} pb_role;

/* How a variant's result may differ from the definition. Its rows carry `note`. */
typedef struct {
    const char *note;
    double tolerance; /* replaces the operation's, where it is larger */
    bool border;      /* pixels within the radius of an edge follow another rule */
    bool unclamped;   /* results are clamped to [0, 1] before they are compared */
    double min_psnr;  /* approximate: held to this many decibels instead of a tolerance */
} pb_deviation;

/* What a kernel that was brought as it is has no way to learn. */
enum { PB_UNTOLD_CHANNELS = 1 << 0, PB_UNTOLD_RADIUS = 1 << 1, PB_UNTOLD_PITCH = 1 << 2 };

/* Within device memory, between addresses that are multiples of 16. No bytes: no copy. */
typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} pb_copy;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): users' initialisers fix the order */
typedef struct {
    const char *op;
    const char *name; /* lower-case letters, digits and underscores */
    const char *idea; /* one line, for --list */
    pb_role role;
    int rung;         /* orders the variants of one role */
    bool takes_block; /* swept over --block; otherwise its block is "auto" */

    /* Why it cannot run this case, which becomes a skipped row. The job has no memory yet. */
    const char *(*refuses)(const pb_job *job);
    /* Untimed: scratch space, constants, library handles. The pixels that it sees are a decoy. */
    const char *(*setup)(pb_job *job);
    /* Timed, many times after one setup: enqueues the whole operation on job->stream and returns.
     * The harness checks for launch errors. The only function that a variant must have. */
    const char *(*launch)(const pb_job *job);
    /* Follows every setup, also one that failed half way. */
    const char *(*teardown)(pb_job *job);

    /* Pixels loaded beyond its own, for each pixel that a block writes. */
    double (*halo)(const pb_job *job);
    pb_deviation differs;
    /* Untimed: brings a result that launch left elsewhere, such as on the host, to job->out. */
    const char *(*collect)(const pb_job *job);
    /* For a launch that has several ways to do its job, numbered from 0: after setup, the name of
     * one, or NULL past the last. The harness races them and times the fastest. --check tries all.
     */
    const char *(*way_name)(const pb_job *job, int way);
    /* The set of choices that it has, such as PB_ANY_BORDER. --check tries those. A case with any
     * other is skipped, unless the variant is a user's: that is held to whatever the flags say. */
    unsigned follows;
    pb_border own_border; /* what `differs.border` stands for, where it is one that can be chosen */
    /* A set such as PB_UNTOLD_RADIUS. Unless a flag says otherwise, the run keeps to the
     * operation's usual channels, its usual radius, or packed rows. */
    unsigned untold;
    bool uncaptured; /* its launch must not be captured into a graph to count its kernels */
    /* An interpreter runs it, on arrays that know their shape. As a peer, which may compile for
     * each case, it meets only a few cases unless flags name more. */
    bool interpreted;
    /* Untimed, for a result that launch left elsewhere on the device: names a copy that is made at
     * the stop event of an audited sample. The next `collect` reads that copy. */
    const char *(*keep)(const pb_job *job, pb_copy *copy);
    /* For a variant whose kernel depends on the radius: the largest radius that has the same
     * kernels as this one, on every card. It needs no GPU. --range and --check try both sides. */
    int (*last_radius)(int channels, int radius);
} pb_variant;

void pb_register(const pb_variant *variant);
/* For a variant that is made of others. NULL where there is no such variant. */
const pb_variant *pb_find_variant(const char *op, const char *name);

#define PB_VARIANT_NAMED(id, ...)                                                                  \
    static const pb_variant id = {__VA_ARGS__};                                                    \
    __attribute__((constructor)) static void id##_register(void) {                                 \
        pb_register(&(id));                                                                        \
    }

/* Takes designated initialisers, which C++ wants in the order of the fields. */
#define PB_VARIANT(...) PB_VARIANT_NAMED(pb_this_variant, __VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
