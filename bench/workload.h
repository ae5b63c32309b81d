/* One problem's data: its inputs and its reference on the host, and their frames on the device.
 * Functions that return `const char *` return NULL, or the cause. */
#ifndef PB_WORKLOAD_H
#define PB_WORKLOAD_H

#include "bench/frame.h"
#include "bench/input.h"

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
        pb_buffer picture, in, aux, reference, result, staging;
    } host;
    struct {
        pb_frame in, aux, mask, out; /* all that a variant sees */
        pb_frame real_in, real_aux, poison, snapshot;
        uint64_t input_sum, mask_sum;
    } card;
} pb_workload;

/* Makes only what the last problem did not leave behind. */
const char *pb_workload_load(pb_workload *work, const pb_problem *problem, bool on_device);
/* After a kernel has misbehaved: the next load uploads everything again. */
void pb_workload_distrust(pb_workload *work);
/* It may be loaded again afterwards. */
void pb_workload_free(pb_workload *work);

/* False where a variant always sees the real input: there is none, or it starts on the host. */
bool pb_workload_has_decoy(const pb_workload *work);
const char *pb_workload_show_decoy(pb_workload *work);
/* Puts the real input in place, and poisons the output. */
const char *pb_workload_show_input(pb_workload *work);
/* The same as copies around a sample, and then one of the output to the snapshot. */
pb_handover pb_workload_handover(const pb_workload *work);
/* Whether the real input and the mask are still in place. */
const char *pb_workload_is_intact(const pb_workload *work, bool *intact);
/* Shows the decoy, and computes its result in the spare image. */
const char *pb_workload_decoy_reference(pb_workload *work, pb_image *expected);

/* Host memory shaped like the output, the same until the next load. */
const char *pb_workload_spare(pb_workload *work, pb_image *image);
/* What `variant`, the last to be measured, computed, in the spare image. */
const char *pb_workload_result(pb_workload *work, const pb_variant *variant, pb_image *result);

#endif
