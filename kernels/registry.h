/* The variants linked into this binary. */
#ifndef PB_REGISTRY_H
#define PB_REGISTRY_H

#include "kernels/variant.h"

/* In reading order: up the ladder, then tuned, peers and users' kernels. NULL past the last. */
const pb_variant *pb_variant_at(int index);

/* For a host that runs more than once. It also forgets the problem below. */
void pb_unregister(const pb_variant *variant);

/* What is wrong with the first variant that could not be registered, or NULL. */
const char *pb_registry_problem(void);

/* The variant's `follows`, with what its own border adds under these choices. */
unsigned pb_choices_followed(const pb_variant *variant, pb_choices choices);
/* Those of the variant's declared differences that are differences under these choices. */
pb_deviation pb_deviation_under(const pb_variant *variant, pb_choices choices);

#endif
