/* Cases in words. */
#ifndef PB_LABELS_H
#define PB_LABELS_H

#include "bench/plan/case.h"

/* The axes from PB_CHOICES on that are not at their default, or the chain, each as ", NAME VALUE".
 */
pb_label pb_label_choices(const pb_problem *problem);
/* For people: "4k, 1 channel, radius 2". */
pb_label pb_label_problem(const pb_problem *problem);
/* For people: "blur naive 16x16, 4k, 1 channel, radius 2". */
pb_label pb_label_case(const pb_case *item);
/* For profilers: OP_VARIANT_BLOCK_rR_WxH_cC. */
pb_label pb_label_range(const pb_case *item);
/* How a variant's result may differ from the definition, in its own words or else in ours. */
pb_label pb_label_deviation(const pb_variant *variant);
/* As the `role` column has it. */
const char *pb_role_name(pb_role role);

#endif
