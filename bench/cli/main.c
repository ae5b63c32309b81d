/* One program. Under the name pixbench-NAME it keeps to the operations of that command. */
#include "bench/cli/program.h"

#include "bench/cli/run.h"
#include "bench/plan/values.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    const char *socket = getenv("PIXBENCH_REFERENCE");
    if (socket && !pb_connect_op(pb_whole_of(socket))) {
        return PB_EXIT_USAGE; /* The server has said why. */
    }
    pb_allow_workers();
    return pb_main(pb_command_of(argv[0]), argc, argv);
}
