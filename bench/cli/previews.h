/* The report's before and after images. */
#ifndef PB_PREVIEWS_H
#define PB_PREVIEWS_H

#include "bench/data/input.h"

/* Writes FOLDER/before.png, and FOLDER/OP.png for the main operation of each command in the plan,
 * from the references. A large input image is shrunk in place. */
bool pb_write_previews(const char *folder, const pb_plan *plan, pb_inputs *inputs, pb_error *error);

#endif
