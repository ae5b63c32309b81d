/* What a problem has chosen, and whether a variant can follow. */
#ifndef PB_PLAN_CHOICES_H
#define PB_PLAN_CHOICES_H

#include "bench/plan/axes.h"

/* As its column has it: empty where the operation has no such choice. */
pb_label pb_label_choice(int axis, const pb_problem *problem);
/* Whether it is other than the operation's usual. */
bool pb_is_chosen(int axis, const pb_problem *problem);

/* False, with the reason, where a built-in variant lacks something that the problem has chosen. */
bool pb_follows(const pb_variant *variant, const pb_problem *problem, pb_error *why);
/* Whether the variant's border is another than the one in force. */
bool pb_border_differs(const pb_variant *variant, pb_choices settled);

#endif
