/* Runs cases that may end the process. Where that is a worker, its successor goes over the same
 * ground, and gets the fatal ones as errors. */
#include "bench/measure/measure.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

pb_result pb_try(pb_lab *lab, const pb_case *item, pb_goal goal, pb_effort effort) {
    pb_journal *journal = lab->journal;
    const pb_label label = pb_label_range(item);
    pb_result result = {*item, PB_SKIPPED, "an earlier case crashed", .halo = -1};
    for (int i = 0; journal && i < journal->count; i++) {
        if (strcmp(journal->fatal[i].label.text, label.text) == 0) {
            pb_conclude(&result, PB_ERROR, journal->fatal[i].cause);
            result.crashed = true;
            lab->crashed = i + 1 >= journal->allowed;
            return result;
        }
    }
    if (lab->crashed || (journal && journal->count == PB_MOST_FATAL)) {
        return result;
    }
    if (journal) {
        journal->in_hand = (pb_fatality){label, ""};
    }
    /* Python may compile first, and a user's reference may be slow. */
    const double patience = item->variant->interpreted || !item->problem.op->rank ? 10 : 1;
    pb_watchdog_limit(item->variant->role == PB_USER ? patience * lab->time_limit_s : 0);
    result = pb_measure(lab->operands, item, goal, effort);
    pb_watchdog_limit(0);
    if (journal && result.crashed) {
        snprintf(journal->in_hand.cause, sizeof journal->in_hand.cause, "%s", result.reason);
        fflush(NULL);
        _exit(PB_EXIT_FAILED);
    }
    if (journal) {
        journal->in_hand = (pb_fatality){0};
    }
    lab->crashed = result.crashed;
    return result;
}

static bool ran_out_of_time(const pb_result *result) {
    return strcmp(result->reason, PB_OUT_OF_TIME) == 0;
}

/* Each crash costs a new process, and each hang the time limit. */
const char *pb_why_spared(const pb_case *item, const pb_result *earlier, size_t count) {
    enum { MOST_CRASHES = 40, MOST_HANGS = 2, BLOCK_TRIES = 3 };
    int crashes = 0;
    int hangs = 0;
    int in_block = 0; /* crashes in this block, right after the same problem had none in another */
    for (const pb_result *known = earlier; known < earlier + count; known++) {
        const pb_case *other = &known->item;
        if (other->variant != item->variant || !known->crashed) {
            continue;
        }
        crashes++;
        hangs += ran_out_of_time(known);
        if (pb_same_extent(other->block, item->block)) {
            if (pb_same_input(&other->problem, &item->problem) &&
                other->problem.radius <= item->problem.radius) {
                return "it has crashed on this image";
            }
            in_block += known > earlier && known[-1].item.variant == item->variant &&
                        known[-1].status <= PB_WRONG &&
                        pb_same_problem(&known[-1].item.problem, &other->problem);
        }
    }
    return hangs >= MOST_HANGS       ? "it has run out of time twice"
           : crashes >= MOST_CRASHES ? "it has crashed too often"
           : in_block >= BLOCK_TRIES ? "it crashes in this block"
                                     : NULL;
}
