/* A pixbench binary. */
#ifndef PB_PROGRAM_H
#define PB_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>

/* Does what the command line asks of one command's operations, or with NULL of all, and returns the
 * exit status. */
int pb_main(const char *command, int argc, char **argv);

/* The command that a program of this name stands for: blur for .../pixbench-blur. Else NULL. */
const char *pb_command_of(const char *program);

/* pb_main for a host such as Python, whose locale may be any. With a `log`, all that it prints goes
 * to that file. */
int pb_hosted_main(int argc, char **argv, const char *log);

/* Registers the operation that is served at the other end of a socket, which it takes over. False:
 * that end has closed. */
bool pb_connect_op(int socket);
void pb_disconnect_op(void);

#endif
