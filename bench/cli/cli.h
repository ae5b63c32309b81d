/* The command line, and the answers that need no run. */
#ifndef PB_CLI_H
#define PB_CLI_H

#include "bench/data/input.h"
#include "bench/device/device.h"
#include "bench/plan/case.h"
#include "bench/plan/request.h"

#include <stdio.h>

/* flags.c */

bool pb_parse_flags(int argc, char **argv, pb_request *request, pb_error *error);

/* Whether a flag that is no axis has this name, without its dashes. */
bool pb_is_flag(const char *name);

/* False where an operation is declared wrongly, as a user's may be. */
bool pb_operations_are_sound(pb_error *error);

/* A line for each flag. */
void pb_print_flags(FILE *to);

/* listings.c */

void pb_print_help(const char *name, const pb_request *request);
void pb_print_variants(const pb_request *request);
void pb_print_grids(const pb_request *request);
/* Returns the exit status. */
int pb_print_cards(void);

/* describe.c */

void pb_describe(const pb_request *request, const pb_plan *plan);

/* previews.c */

/* Writes FOLDER/before.png, and FOLDER/OP.png for the main operation of each command in the plan,
 * from the references. A large input image is shrunk in place. */
bool pb_write_previews(const char *folder, const pb_plan *plan, pb_inputs *inputs, pb_error *error);

/* card.c */

/* Returns the exit status, and has said why where that is not 0. */
int pb_card_open(const pb_request *request, pb_device *device);

/* The profiler that this process runs under, or NULL. */
const char *pb_profiler_name(void);

void pb_warn_of_disturbances(const pb_device *device, bool wants_energy);

#endif
