/* A case: one problem, given to one variant with one block shape. */
#ifndef PB_CASE_H
#define PB_CASE_H

#include "bench/plan/values.h"
#include "kernels/variant.h"
#include "ref/op.h"

/* The synthetic images. bench/data/pattern.c has a function of each name. */
#define PB_PATTERNS(X)                                                                             \
    X(noise) X(flat) X(impulse) X(smooth) X(testcard) X(black) X(dark) X(white) X(greys) X(colours)
#define PB_NUMBER_PATTERN(name) PB_PATTERN_##name,
enum { PB_FROM_FILE = -1, PB_PATTERNS(PB_NUMBER_PATTERN) };

/* All that decides the right result, so its cases share one reference. pb_usual_problem makes one.
 */
typedef struct {
    const pb_op *op;
    pb_extent size;
    int pattern; /* or PB_FROM_FILE */
    int channels, radius, batch;
    pb_type type;
    pb_order order;
    pb_layout layout;
    pb_setting params[PB_MAX_PARAMS];
    /* The inputs fill their device allocations exactly, so a memory checker sees a read outside. */
    bool unguarded;
    unsigned seed; /* of noise; 0 in every case of a plan */
} pb_problem;

typedef struct {
    pb_problem problem;
    const pb_variant *variant;
    pb_extent block; /* 0x0: auto */
    int warm;
    const char *way;  /* its part of --ways, which ends at a '|'; NULL: the fastest */
    bool finds_limit; /* when it is timed, it also runs on half of the SMs */
} pb_case;

/* The image, or batch of them, that the problem starts from; with no memory. */
pb_image pb_problem_image(const pb_problem *problem);
/* The problem's images, with packed rows and no memory. Returns NULL, or why it has no result. */
const char *pb_problem_args(const pb_problem *problem, pb_args *args);
/* The same, with an empty output where it has none. */
pb_args pb_args_of(const pb_problem *problem);
pb_cost pb_problem_cost(const pb_problem *problem);

/* The cases of a run, in an order that keeps those of one input, and of one problem, together. */
typedef struct {
    pb_case *cases;
    size_t count, capacity;
    bool out_of_memory;
    pb_variant *tolerant; /* copies of users' variants, under --tolerance */
} pb_plan;

/* For a problem's radius until pb_settle: the one that a parameter implies. */
enum { PB_IMPLIED_RADIUS = -1 };

/* Gives the parameters that have no value their usual ones. */
void pb_settle(pb_problem *problem);
/* Settles the case. A failure shows in `out_of_memory`. */
void pb_plan_add(pb_plan *plan, pb_case item);
void pb_plan_free(pb_plan *plan);

/* axes.c */

/* In the order in which a sweep nests those of one scope, outermost first. From PB_CHOICES on they
 * have a usual value, which labels leave out. */
enum {
    PB_SIZE,
    PB_PATTERN,
    PB_CHANNELS,
    PB_RADIUS,
    PB_BLOCK,
    PB_CACHE,
    PB_TYPE,
    PB_ORDER,
    PB_PARAMS,
};
enum { PB_BATCH = PB_PARAMS + PB_MAX_PARAMS, PB_LAYOUT, PB_AXES };
enum { PB_CHOICES = PB_TYPE };

/* What --block all stands for. */
#define PB_ALL_BLOCKS                                                                              \
    "8x4,8x8,8x16,8x32,16x2,16x4,16x8,16x16,16x32,32x1,32x2,32x4,32x8,32x16,32x32,64x1,64x2,64x4," \
    "64x8,64x16,128x1,128x2,128x4,128x8,256x1,256x2,256x4,512x1,512x2,1024x1"

/* What a change along an axis makes anew: the input, the reference, or only the launch. */
typedef enum { PB_INPUT, PB_REFERENCE, PB_LAUNCH } pb_scope;
pb_scope pb_scope_of(int axis);

/* As the operation has it or, with NULL, as any may. It has no name where the operation lacks it.
 */
pb_param pb_axis(const pb_op *op, int axis);
/* -1 where the operation lacks it. */
int pb_find_axis(const pb_op *op, const char *name);
/* The names of the axes of all operations, from `first` on. */
pb_list pb_axis_names(int first);

/* Whether the operation takes the value. */
bool pb_takes(const pb_op *op, int axis, const char *value, pb_error *why);
/* Of the default sweep. An empty item stands for the usual value. */
pb_list pb_swept_values(const pb_op *op, int axis);

/* Empty where it has none. */
const char *pb_value_in(int axis, const pb_case *item);
const char *pb_problem_value(int axis, const pb_problem *problem);
void pb_set_value(int axis, const char *value, pb_case *item);
/* The same for a problem. Parameters that follow from this one change only until it is settled. */
void pb_choose(pb_problem *problem, int axis, const char *value);
/* Whether it is other than the operation's usual. */
bool pb_is_chosen(int axis, const pb_problem *problem);
/* On noise, in the usual channels, radius and format. It is not settled yet. */
pb_problem pb_usual_problem(const pb_op *op, pb_extent size);

bool pb_same_input(const pb_problem *a, const pb_problem *b);
bool pb_same_problem(const pb_problem *a, const pb_problem *b);

/* Sets the axes of one scope in `item` to the nth combination of their lists. False past the last.
 */
bool pb_combine(const pb_list lists[PB_AXES], pb_scope scope, size_t nth, pb_case *item);

/* variants.c */

/* The reference, as a variant of every operation. */
extern const pb_variant pb_cpu_variant;

typedef struct {
    int count;
    const pb_variant *items[PB_MAX_ITEMS];
} pb_variants;

/* `cpu` first, where it has one, and then the registry's order. */
pb_variants pb_variants_of(const pb_op *op);

/* It turns one image into another, which `cpu` can do too. */
static inline bool pb_has_images(const pb_op *op) {
    return !op->probe && !op->stages;
}

static inline const char *pb_baseline_of(const pb_op *op) {
    return op->baseline ? op->baseline : "naive";
}

/* A peer that may compile for each case. */
static inline bool pb_is_costly(const pb_variant *variant) {
    return variant->interpreted && variant->role == PB_PEER;
}

/* The same, but allowed to be off by so much. */
pb_variant pb_tolerant(const pb_variant *variant, double tolerance);

/* False, with the reason, where the variant does not say that it has all that the problem chose. */
bool pb_follows(const pb_variant *variant, const pb_problem *problem, pb_error *why);

/* The last radius of each of `tuned`'s kernels but the one for the largest. */
pb_list pb_last_radii(const pb_op *op, int channels);

/* labels.c */

typedef struct {
    char text[256];
} pb_label;

/* The choices that are not the usual ones, or the chain, each as ", NAME VALUE". */
pb_label pb_label_choices(const pb_problem *problem);
/* The operation's summary, and what the problem changes in it. */
pb_label pb_label_definition(const pb_problem *problem);
/* For people: "4k, 1 channel, radius 2". */
pb_label pb_label_problem(const pb_problem *problem);
/* For people: "blur naive 16x16, 4k, 1 channel, radius 2". */
pb_label pb_label_case(const pb_case *item);
/* For profilers: OP_VARIANT_BLOCK_rR_WxH_cC, and whatever else sets the case apart. */
pb_label pb_label_range(const pb_case *item);
/* How a variant's result may differ from the definition, in its own words or else in ours. */
pb_label pb_label_deviation(const pb_variant *variant);
/* As the `role` column has it. */
const char *pb_role_name(pb_role role);

#endif
