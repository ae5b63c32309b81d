/* Variants for the fake device, right and broken. Each is found by its name. */
#ifndef PB_FAKE_VARIANTS_H
#define PB_FAKE_VARIANTS_H

#include "kernels/variant.h"
#include "ref/op.h"

/* Registers them all. Once for each program. */
void fake_register_variants(void);

/* The operation's reference, as a launch. */
const char *fake_run(const pb_op *op, const pb_job *job);

/* Registers the blurs that make a beginner's mistakes, block by block as a kernel would. */
void fake_register_mistakes(void);

/* Registers kernels that follow another definition or layout than they are asked to. */
void fake_register_misreadings(void);

/* Registers the probes that a floor needs: `fast` and `slow` for each mover, `fast` for the rest.
 */
void fake_register_probes(void);

#endif
