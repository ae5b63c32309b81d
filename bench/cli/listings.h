/* The modes that only print for people, to standard output. */
#ifndef PB_LISTINGS_H
#define PB_LISTINGS_H

#include "bench/plan/axes.h"

void pb_print_help(const char *name, const char *command);
void pb_print_variants(const char *command);
void pb_print_grids(const pb_request *request);
/* Returns the exit status. */
int pb_print_cards(void);

#endif
