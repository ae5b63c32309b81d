/* Built once for each pixbench-NAME, with PB_COMMAND set to "NAME", and once for pixbench. */
#include "bench/cli/program.h"

#ifndef PB_COMMAND
#define PB_COMMAND NULL
#endif

int main(int argc, char **argv) {
    return pb_main(PB_COMMAND, argc, argv);
}
