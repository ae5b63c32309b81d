/* A pixbench binary. */
#ifndef PB_PROGRAM_H
#define PB_PROGRAM_H

#include <stddef.h>

/* Does what the command line asks of one command's operations, or with NULL of all, and returns the
 * exit status. */
int pb_main(const char *command, int argc, char **argv);

#endif
