/* A case: one problem, given to one variant with one block shape. */
#ifndef PB_CASE_H
#define PB_CASE_H

#include "bench/lists.h"
#include "bench/pattern.h"
#include "kernels/variant.h"
#include "ref/op.h"

/* All that decides the right result, so its cases share one reference. */
typedef struct {
    const pb_op *op;
    const pb_pattern *pattern; /* NULL: the picture from --input */
    pb_extent size;
    int channels;
    int radius;
    /* The inputs fill their device allocations exactly, so a memory checker sees a read outside. */
    bool unguarded;
} pb_problem;

typedef struct {
    pb_problem problem;
    const pb_variant *variant;
    pb_extent block; /* 0x0: auto */
    bool warm;
} pb_case;

/* The reference, as a variant of every operation. */
extern const pb_variant pb_cpu_variant;

/* As the `role` column has it. */
const char *pb_role_name(pb_role role);

bool pb_same_input(const pb_problem *a, const pb_problem *b);
bool pb_same_problem(const pb_problem *a, const pb_problem *b);

/* The problem's images, with packed rows and no memory. */
pb_args pb_problem_shapes(const pb_problem *problem);

/* The compulsory work. */
typedef struct {
    size_t read, written;
    size_t bytes; /* as throughput counts them */
    size_t held;  /* inputs and output, each counted once */
    double flops;
} pb_cost;
pb_cost pb_problem_cost(const pb_problem *problem);

typedef struct {
    char text[256];
} pb_label;
/* 16x16 and the like, or auto. */
pb_label pb_label_block(pb_extent block);
/* For people: "4k, 1 channel, radius 2". */
pb_label pb_label_problem(const pb_problem *problem);
/* For people: "blur naive 16x16, 4k, 1 channel, radius 2". */
pb_label pb_label_case(const pb_case *item);
/* How a variant's result may differ from the definition, in its own words or else in ours. */
pb_label pb_label_deviation(const pb_variant *variant);
/* For profilers: OP_VARIANT_BLOCK_rR_WxH_cC. */
pb_label pb_label_range(const pb_case *item);

#endif
