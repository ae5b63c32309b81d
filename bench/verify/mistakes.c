/* The ways in which a variant can compute the right values and still not earn its time. */
#include "bench/verify/audit.h"

#include <stdio.h>

#define EVERY_LAUNCH                                                                               \
    "every launch must compute the whole result from its input, whatever earlier launches saw or " \
    "left behind."

static const struct {
    const char *reason, *hint;
} mistakes[] = {
    [PB_OTHER_STREAM] = {"it works on another stream, outside the events that time it",
                         "launch on job->stream, which is `stream` in a CALL and the current "
                         "stream in Python. Any other, cudaStreamPerThread too, must "
                         "first wait for an event on that stream, and that stream for one on it "
                         "afterwards. Waiting on the host does not order them."},
    [PB_WORK_IN_SETUP] = {"it does work in setup: the result is right only if setup saw the input",
                          "setup is not timed, so it sees a decoy. It may prepare what depends on "
                          "the size, the radius and the mask. Work on the pixels belongs in "
                          "launch."},
    [PB_WORK_IN_COLLECT] =
        {"it does work in collect: the result follows the input that collect saw",
         "collect is not timed, and may only fetch what launch computed."},
    [PB_CACHED_RESULT] = {"it reuses a cached result or state: only its first launch is right",
                          EVERY_LAUNCH},
    [PB_STOPS_WORKING] = {"it keeps a cached result: it was right at first, but later launches no "
                          "longer follow the input",
                          EVERY_LAUNCH},
    [PB_SKIPS_REPEATS] = {"it reuses a cached result while the input stays the same", EVERY_LAUNCH},
    [PB_CHANGED_INPUT] =
        {"it changed its input",
         "the input and the mask are read-only, padding included. Take scratch space of its own."},
    [PB_READS_OUTSIDE] = {"it reads outside the image: its border changes with the bytes around "
                          "the input",
                          "another border rule may use only the image's own pixels. The last "
                          "column is width - 1, and the last row height - 1."},
};

void pb_name_mistake(pb_judgement *judgement, pb_mistake mistake) {
    judgement->right = false;
    judgement->hint = mistakes[mistake].hint;
    snprintf(judgement->reason, sizeof judgement->reason, "%s", mistakes[mistake].reason);
}
