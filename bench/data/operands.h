/* One problem's data: its inputs and its reference on the host, and their copies on the device.
 * Functions that return `const char *` return NULL, or the cause. */
#ifndef PB_OPERANDS_H
#define PB_OPERANDS_H

#include "bench/data/device_image.h"
#include "bench/data/input.h"

/* Starts as {.inputs = ..., .device = ...}. */
typedef struct {
    const pb_inputs *inputs;
    const pb_device *device; /* NULL where only `cpu` runs */

    pb_problem problem;
    pb_args args; /* `out` is the reference */
    pb_mask mask;
    struct {
        bool input, reference, device_input, device_poison;
    } has;
    struct {
        pb_buffer image, in, aux, other_in, other_aux, reference, result, staging;
    } host;
    struct {
        pb_device_image in, aux, mask, out; /* all that a variant sees */
        pb_device_image real_in, real_aux, poison, snapshot;
        uint64_t input_sum, mask_sum;
    } card;
} pb_operands;

/* Makes only what the last problem did not leave behind. */
const char *pb_operands_load(pb_operands *operands, const pb_problem *problem, bool on_device);
/* After a kernel has misbehaved: the next load uploads everything again. */
void pb_operands_distrust(pb_operands *operands);
/* It may be loaded again afterwards. */
void pb_operands_free(pb_operands *operands);

/* False where a variant always sees the real input: there is none, or it starts on the host. */
bool pb_operands_has_decoy(const pb_operands *operands);
const char *pb_operands_show_decoy(pb_operands *operands);
/* Puts the real input in place, and poisons the output. */
const char *pb_operands_show_input(pb_operands *operands);
/* The same as copies around a sample, and then one of the output to the snapshot. */
pb_handover pb_operands_handover(const pb_operands *operands);
/* Whether the real input and the mask are still in place. */
const char *pb_operands_is_intact(const pb_operands *operands, bool *intact);
/* Shows the decoy. `args` gets its pixels, and its result in the spare image. */
const char *pb_operands_decoy_reference(pb_operands *operands, pb_args *args);
/* The same for noise that this process has not drawn before, and it poisons the output. */
const char *pb_operands_show_new_noise(pb_operands *operands, pb_args *args);

/* Host memory shaped like the output, the same until the next load. */
const char *pb_operands_spare(pb_operands *operands, pb_image *image);
/* What `variant`, the last to be measured, computed, in the spare image. */
const char *pb_operands_result(pb_operands *operands, const pb_variant *variant, pb_image *result);

#endif
