/* A case: one problem, given to one variant with one block shape. */
#ifndef PB_CASE_H
#define PB_CASE_H

#include "bench/plan/chain.h"
#include "kernels/variant.h"
#include "ref/op.h"

/* The synthetic images. bench/data/pattern.c has a function of each name. */
#define PB_PATTERNS(X)                                                                             \
    X(noise) X(flat) X(impulse) X(smooth) X(testcard) X(black) X(dark) X(white) X(greys) X(colours)
#define PB_NUMBER_PATTERN(name) PB_PATTERN_##name,
enum { PB_FROM_FILE = -1, PB_PATTERNS(PB_NUMBER_PATTERN) };

/* All that decides the right result, so its cases share one reference. */
typedef struct {
    const pb_op *op;
    int pattern; /* or PB_FROM_FILE */
    pb_extent size;
    int channels;
    int radius;
    /* The inputs fill their device allocations exactly, so a memory checker sees a read outside. */
    bool unguarded;
    pb_choices choices;
    pb_chain chain; /* of `frames` alone, and the same throughout a run */
    unsigned seed;  /* of noise; 0 in every case of a plan */
} pb_problem;

typedef struct {
    pb_problem problem;
    const pb_variant *variant;
    pb_extent block; /* 0x0: auto */
    int warm;
    const char *way; /* its part of --ways, which ends at a '|'; NULL: the fastest */
} pb_case;

/* The reference, as a variant of every operation. */
extern const pb_variant pb_cpu_variant;

typedef struct {
    int count;
    const pb_variant *items[PB_MAX_ITEMS];
} pb_variants;

/* `cpu` first, then the registry's order. */
pb_variants pb_variants_of(const pb_op *op, bool with_cpu);

/* The same, but allowed to be off by so much. */
pb_variant pb_tolerant(const pb_variant *variant, double tolerance);

/* A peer that may compile for each case. */
static inline bool pb_is_costly(const pb_variant *variant) {
    return variant->interpreted && variant->role == PB_PEER;
}

/* For a problem's radius until pb_settle: three times its sigma, rounded up. */
enum { PB_RADIUS_OF_SIGMA = -1 };

/* Fills in what the problem leaves to its operation, to `like` or to its sigma. */
void pb_settle(pb_problem *problem);
/* The 8-bit image, or batch of them, that the problem starts from; with no memory. */
pb_image pb_problem_image(const pb_problem *problem);
/* The problem's images, with packed rows and no memory. */
pb_args pb_problem_shapes(const pb_problem *problem);

/* The compulsory work. */
typedef struct {
    size_t read, written;
    size_t bytes;     /* as throughput counts them */
    size_t footprint; /* inputs and output, each counted once */
    double flops;
} pb_cost;
pb_cost pb_problem_cost(const pb_problem *problem);

/* The cases of a run, in an order that keeps those of one input, and of one problem, together. */
typedef struct {
    pb_case *cases;
    size_t count, capacity;
    bool out_of_memory;
    pb_variant *tolerant; /* copies of users' variants, under --tolerance */
} pb_plan;

/* Settles the case. A failure shows in `out_of_memory`. */
void pb_plan_add(pb_plan *plan, pb_case item);
void pb_plan_free(pb_plan *plan);

#endif
