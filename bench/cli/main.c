/* One program. Under the name pixbench-NAME it keeps to the operations of that command. */
#include "bench/cli/program.h"

int main(int argc, char **argv) {
    return pb_main(pb_command_of(argv[0]), argc, argv);
}
