/* Carries out a plan: the card, the cases and their floors, and then the tables and diagnoses. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "bench/cli/run.h"

#include "bench/cli/cli.h"
#include "bench/measure/frames.h"
#include "bench/measure/measure.h"
#include "bench/measure/timing.h"
#include "bench/report/rows.h"
#include "bench/report/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* It is shared with workers. The operands, frames and floors are of one of those alone. */
typedef struct {
    const pb_inputs *inputs;
    const pb_request *request;
    const pb_plan *plan;
    const char *binary;
    pb_goal goal;
    pb_outputs files;
    pb_device device;
    pb_operands operands;
    pb_frames frames;
    pb_floors floors;
    pb_lab lab;
    pb_journal journal;
    size_t done, diagnosed;      /* of the results */
    const pb_variant *limitless; /* the last that was said to fail on half of the SMs */
    bool failed, contended, reported, forks;
    pb_result results[]; /* one for each case of the plan */
} run;

static bool workers_allowed;

void pb_allow_workers(void) {
    workers_allowed = true;
}

enum { PATIENCE_MS = 5000, FATAL_EXPERIMENTS = 16 };
/* Over less time, a fast kernel can read well above the card's power limit. */
enum { ENERGY_MS = 2000 };

static pb_goal goal_of(const pb_request *request) {
    if (request->mode == PB_MODE_PROFILE) {
        return PB_GOAL_PROFILE;
    }
    const bool only_output = request->output && !request->csv && !request->json;
    return request->mode == PB_MODE_CHECK || only_output ? PB_GOAL_VERIFY : PB_GOAL_TIME;
}

/* An empty plan comes from a build without CUDA, and opening the card says so. */
static bool needs_card(const pb_plan *plan) {
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->cases[i].variant->role != PB_CPU) {
            return true;
        }
    }
    return plan->count == 0;
}

static bool has_failed_before(const run *r, const pb_case *item) {
    for (size_t i = r->done; i-- > 0;) {
        const pb_result *earlier = &r->results[i];
        if (earlier->item.variant == item->variant &&
            earlier->item.problem.op == item->problem.op && pb_failed(earlier)) {
            return true;
        }
    }
    return false;
}

static void note_failure(run *r, const pb_result *result) {
    if (r->lab.crashed || !has_failed_before(r, &result->item)) {
        pb_say("%s: %s%s%s: %s", pb_status_name(result->status), pb_label_case(&result->item).text,
               *result->way ? ", by " : "", result->way, result->reason);
    }
    r->failed = true;
}

/* For all cases of the next problem at once, as a floor takes the operands over. */
static bool find_floors(run *r, size_t end) {
    for (size_t i = r->done; i < end; i++) {
        const pb_case *item = &r->plan->cases[i];
        const bool has_floor =
            r->goal == PB_GOAL_TIME && !item->problem.op->probe && item->variant->role != PB_CPU;
        pb_result failure;
        if (has_floor &&
            !pb_floor_of(&r->floors, &r->operands, item, &r->results[i].floor, &failure)) {
            r->lab.crashed = failure.crashed;
            note_failure(r, &failure);
            pb_say("that kernel measures the floor, so the sweep cannot go on");
            return false;
        }
    }
    return true;
}

static void note_contention(run *r, const pb_result *result) {
    if (pb_contended(result) && !r->contended) {
        pb_say("warning: another process is using %s, so times may be too long; their rows are "
               "marked",
               r->device.name);
        r->contended = true;
    }
    if (result->floor.contended && result->status == PB_OK && !result->timing.contended) {
        pb_forget_contended_floors(&r->floors);
    }
}

/* False: the run cannot go on. */
static bool run_next_case(run *r) {
    const pb_request *request = r->request;
    const pb_case *item = &r->plan->cases[r->done];
    const pb_effort effort = {.quick = request->quick,
                              .sensors = true,
                              .new_noise = true,
                              .energy_ms = request->energy ? ENERGY_MS : 0};
    pb_progress_show(r->done, r->plan->count, item);
    const char *spared = r->device.has_timeout && pb_may_time_out(item, r->results, r->done)
                             ? PB_TIMEOUT_REASON
                         : r->journal.count ? pb_why_spared(item, r->results, r->done)
                                            : NULL;
    pb_result result = {.item = *item, .halo = -1};
    if (item->variant->role == PB_FRAMES) {
        result = pb_measure_frames(&r->frames, item, r->goal, effort);
        r->lab.crashed = result.crashed;
    } else if (spared) {
        pb_conclude(&result, PB_SKIPPED, spared);
    } else {
        result = pb_try(&r->lab, item, r->goal, effort);
    }
    const pb_floor kernels = r->results[r->done].floor;
    result.floor = result.floor.us > kernels.us ? result.floor : kernels;
    result.limit = pb_limit_of(&result, &r->device.card);
    if (pb_failed(&result)) {
        note_failure(r, &result);
    }
    if (result.status == PB_OK && *result.detail && r->limitless != item->variant) {
        pb_say("warning: no limit for %s: %.*s", pb_label_case(item).text,
               (int)strcspn(result.detail, "\n"), result.detail);
        r->limitless = item->variant;
    }
    note_contention(r, &result);
    r->results[r->done++] = result;
    if (pb_rows_take_stdout(request)) {
        pb_progress_clear();
    }
    pb_error error;
    if (request->csv && !pb_csv_add(&r->files.csv, &r->files.provenance, &result, &error)) {
        pb_say("%s", error.text);
        r->failed = true;
        return false;
    }
    return !r->lab.crashed;
}

static size_t end_of_problem(const pb_plan *plan, size_t first) {
    size_t end = first;
    while (end < plan->count &&
           pb_same_problem(&plan->cases[first].problem, &plan->cases[end].problem)) {
        end++;
    }
    return end;
}

static void run_cases(run *r) {
    bool going = true;
    for (size_t end = r->done; going && !pb_is_interrupted() && r->done < r->plan->count;) {
        if (r->done == end) {
            end = end_of_problem(r->plan, r->done);
            going = find_floors(r, end);
        }
        going = going && run_next_case(r);
    }
    pb_progress_clear();
    if (r->done < r->plan->count) {
        pb_say("%s after %zu of %zu cases", pb_is_interrupted() ? "interrupted" : "stopped",
               r->done, r->plan->count);
        r->failed = true;
    }
}

static void report(run *r) {
    FILE *to = pb_rows_take_stdout(r->request) ? stderr : stdout;
    pb_error error;
    if (r->request->output &&
        pb_write_result(r->request->output, &r->operands, r->results, &error)) {
        fprintf(to, "Wrote %s: %s\n", r->request->output, pb_label_case(&r->plan->cases[0]).text);
    } else if (r->request->output) {
        pb_say("%s", error.text);
        r->failed = true;
    }
    if (r->goal == PB_GOAL_TIME) {
        const int sms = r->device.card.multiprocessors;
        fputs(r->operands.device ? r->device.name : r->files.provenance.processor, to);
        fputs(sms < r->device.card_sms ? pb_item(" (%d of %d SMs)\n", sms, r->device.card_sms)
                                       : "\n",
              to);
        pb_print_times(to, r->inputs, r->results, r->done);
    } else if (!r->request->output) {
        pb_print_verdicts(to, r->results, r->done);
    }
    fflush(to);
    r->reported = true;
    r->journal.count = 0;
    r->journal.allowed = FATAL_EXPERIMENTS;
}

/* After the sweep, so that a kernel that crashes on the way costs no rows. */
static void diagnose_failures(run *r) {
    pb_diagnosis diagnosis = {stderr, r->binary, r->request, r->lab};
    pb_outcome outcome;
    for (size_t at = r->diagnosed;
         !pb_is_interrupted() && pb_next_outcome(r->results, r->done, &at, &outcome);
         r->diagnosed = at) {
        if (outcome.failure && outcome.variant->role != PB_FRAMES) {
            pb_diagnose(&diagnosis, outcome.failure);
        }
    }
    r->lab = diagnosis.lab;
}

static int run_on_card(run *r) {
    const char *cause = NULL;
    if (needs_card(r->plan)) {
        const int status = pb_card_open(r->request, &r->device);
        if (status != PB_EXIT_OK) {
            return status;
        }
        r->operands.device = r->frames.device = r->files.provenance.device = &r->device;
        if (r->goal == PB_GOAL_TIME && !r->reported) {
            pb_warn_of_disturbances(&r->device, r->request->energy);
            cause = pb_prepare_timing(&r->device);
        }
    }
    if (cause) {
        pb_say("cannot measure the timer of %s: %s", r->device.name, cause);
        r->failed = true;
    } else if (r->plan->count == 0) {
        pb_say("this build has no variant to run; see --list");
        r->failed = true;
    } else if (!r->reported) {
        run_cases(r);
    }
    if (r->done > 0 && !r->reported) {
        report(r);
    }
    diagnose_failures(r);
    pb_operands_free(&r->operands);
    const char *late = pb_frames_free(&r->frames);
    cause = r->operands.device ? pb_device_close() : NULL;
    cause = late ? late : cause;
    if (cause && !r->lab.crashed) {
        pb_say("cannot close the GPU: %s", cause);
    }
    return r->failed || cause ? PB_EXIT_FAILED : PB_EXIT_OK;
}

static int run_watched(void *context) {
    run *r = context;
    r->operands = (pb_operands){.inputs = r->inputs};
    r->frames = (pb_frames){.inputs = r->inputs};
    r->floors = (pb_floors){.quick = r->request->quick};
    r->lab = (pb_lab){&r->operands, r->forks ? &r->journal : NULL,
                      r->goal == PB_GOAL_PROFILE ? 0 : r->request->time_limit, false};
    pb_watchdog_start(PATIENCE_MS, r->forks ? r->journal.in_hand.cause : NULL);
    const int status = run_on_card(r);
    pb_watchdog_stop();
    return status;
}

/* Where a case ends a worker, the next one takes over. */
static int run_in_workers(run *r) {
    pb_fatality *last = &r->journal.in_hand;
    int status = pb_in_worker(run_watched, r);
    while (*last->label.text && !pb_is_interrupted()) {
        if (!*last->cause) {
            snprintf(last->cause, sizeof last->cause, "the process was killed");
        }
        r->journal.fatal[r->journal.count++] = *last;
        *last = (pb_fatality){0};
        status = pb_in_worker(run_watched, r);
    }
    if (*last->cause) {
        pb_say("%s ended the run after %zu of %zu cases", last->cause, r->done, r->plan->count);
    }
    return status;
}

static bool needs_workers(const pb_request *request, const pb_plan *plan) {
    bool yours = false;
    for (size_t i = 0; i < plan->count; i++) {
        yours |= plan->cases[i].variant->role == PB_USER;
    }
    return yours && workers_allowed && request->time_limit && !request->output &&
           request->mode != PB_MODE_PROFILE;
}

static int run_into_files(void *context) {
    run *r = context;
    if (r->goal == PB_GOAL_TIME && pb_profiler_name()) {
        pb_say("times taken under %s would include its overhead: add --profile",
               pb_profiler_name());
        return PB_EXIT_USAGE;
    }
    int status = pb_outputs_open(&r->files, r->plan);
    if (status == PB_EXIT_OK) {
        status = r->forks ? run_in_workers(r) : run_watched(r);
        status = pb_outputs_close(&r->files, r->results, r->done, status);
    }
    return status;
}

int pb_run(const pb_request *request, const pb_inputs *inputs, const pb_plan *plan, int argc,
           char **argv) {
    char *command = pb_join_words(argc, argv);
    const size_t bytes = sizeof(run) + (plan->count + 1) * sizeof(pb_result);
    run *r = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = PB_EXIT_FAILED;
    if (command && r != MAP_FAILED) {
        *r = (run){.inputs = inputs,
                   .request = request,
                   .plan = plan,
                   .binary = argv[0],
                   .goal = goal_of(request),
                   .files = {request, .provenance = pb_provenance_now(inputs, command)},
                   .journal.allowed = PB_MOST_FATAL,
                   .forks = needs_workers(request, plan)};
        r->files.provenance.sweep = request->library ? "library" : request->range ? "range" : NULL;
        status = pb_until_signalled(run_into_files, r);
        munmap(r, bytes);
    } else {
        pb_say("%s", PB_OUT_OF_MEMORY);
    }
    free(command);
    return status;
}
