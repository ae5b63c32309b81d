/* The command line. */
#ifndef PB_FLAGS_H
#define PB_FLAGS_H

#include "bench/plan/request.h"

#include <stdio.h>

bool pb_parse_flags(int argc, char **argv, pb_request *request, pb_error *error);

/* A line for each flag. */
void pb_print_flags(FILE *to);

#endif
