#include "bench/cli/run.h"

#include "bench/cli/card.h"
#include "bench/data/files/image_file.h"
#include "bench/device/clock.h"
#include "bench/measure/floor.h"
#include "bench/measure/frames.h"
#include "bench/measure/timeout.h"
#include "bench/measure/watchdog.h"
#include "bench/report/csv.h"
#include "bench/report/diagnose.h"
#include "bench/report/json.h"
#include "bench/report/messages.h"
#include "bench/report/outcomes.h"
#include "bench/report/quoting.h"
#include "bench/report/tables.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const pb_inputs *inputs;
    const pb_request *request;
    const pb_plan *plan;
    const char *binary;
    pb_goal goal;
    pb_provenance provenance;
    pb_csv csv;
    pb_draft json;
    pb_device device;
    pb_operands operands;
    pb_frames frames;
    pb_floors floors;
    pb_result *results; /* one for each case of the plan */
    size_t done;
    bool failed, crashed, contended;
} run;

enum { SAME_SIGNAL_US = 500000, PATIENCE_MS = 5000 };
/* Over less time, a fast kernel can read well above the card's power limit. */
enum { ENERGY_MS = 2000 };

static volatile sig_atomic_t stop_signal;

/* A second signal ends a kernel that never would. One Ctrl-C may arrive twice, from the terminal
 * and from a parent that passes it on, so signals in quick succession count as one. */
static void note_signal(int number) {
    static volatile double first_us;
    const double now_us = pb_now_us();
    if (!stop_signal) {
        first_us = now_us;
        stop_signal = number;
    } else if (now_us - first_us > SAME_SIGNAL_US) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static struct sigaction catch_signal(int number) {
    struct sigaction before;
    sigaction(number, NULL, &before);
    if (before.sa_handler != SIG_IGN) {
        const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
        sigaction(number, &action, NULL);
    }
    return before;
}

static pb_goal goal_of(const pb_request *request) {
    if (request->mode == PB_MODE_PROFILE) {
        return PB_GOAL_PROFILE;
    }
    const bool only_output = request->output && !request->csv && !request->json;
    return request->mode == PB_MODE_CHECK || only_output ? PB_GOAL_VERIFY : PB_GOAL_TIME;
}

static bool is_stdout(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static bool rows_take_stdout(const pb_request *request) {
    return is_stdout(request->csv) || is_stdout(request->json);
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
    if (result->crashed || !has_failed_before(r, &result->item)) {
        pb_say("%s: %s%s%s: %s", pb_status_name(result->status), pb_label_case(&result->item).text,
               *result->way ? ", by " : "", result->way, result->reason);
    }
    r->failed = true;
    r->crashed |= result->crashed;
}

/* For all cases of the next problem at once, as a floor takes the operands over. */
static bool find_floors(run *r, size_t end) {
    for (size_t i = r->done; i < end; i++) {
        const pb_case *item = &r->plan->cases[i];
        const bool has_floor = r->goal == PB_GOAL_TIME &&
                               !pb_operation_of(item->problem.op)->probe &&
                               item->variant->role != PB_CPU;
        pb_result failure;
        if (has_floor &&
            !pb_floor_of(&r->floors, &r->operands, item, &r->results[i].floor, &failure)) {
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
    pb_result result = {*item, PB_SKIPPED, PB_TIMEOUT_REASON, .halo = -1};
    if (item->problem.chain.count) {
        result = pb_measure_frames(&r->frames, item, r->goal, effort);
    } else if (!r->device.has_timeout || !pb_may_time_out(item, r->results, r->done)) {
        result = pb_measure(&r->operands, item, r->goal, effort);
    }
    const pb_floor kernels = r->results[r->done].floor;
    result.floor = result.floor.us > kernels.us ? result.floor : kernels;
    if (pb_failed(&result)) {
        note_failure(r, &result);
    }
    note_contention(r, &result);
    r->results[r->done++] = result;
    if (rows_take_stdout(request)) {
        pb_progress_clear();
    }
    pb_error error;
    if (request->csv && !pb_csv_add(&r->csv, &r->provenance, &result, &error)) {
        pb_say("%s", error.text);
        r->failed = true;
        return false;
    }
    return !r->crashed;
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
    for (size_t end = 0; going && !stop_signal && r->done < r->plan->count;) {
        if (r->done == end) {
            end = end_of_problem(r->plan, r->done);
            going = find_floors(r, end);
        }
        going = going && run_next_case(r);
    }
    pb_progress_clear();
    if (r->done < r->plan->count) {
        pb_say("%s after %zu of %zu cases", stop_signal ? "interrupted" : "stopped", r->done,
               r->plan->count);
        r->failed = true;
    }
}

static bool write_output(run *r, pb_error *error) {
    const pb_result *result = &r->results[0];
    const char *path = r->request->output;
    pb_image image;
    const char *cause = result->status == PB_OK
                            ? pb_operands_result(&r->operands, result->item.variant, &image)
                            : result->reason;
    return cause ? pb_fail(error, "%s was not written: %s", path, cause)
                 : pb_image_write(path, image, error);
}

static void report(run *r) {
    FILE *to = rows_take_stdout(r->request) ? stderr : stdout;
    pb_error error;
    if (r->request->output && write_output(r, &error)) {
        fprintf(to, "Wrote %s: %s\n", r->request->output, pb_label_case(&r->plan->cases[0]).text);
    } else if (r->request->output) {
        pb_say("%s", error.text);
        r->failed = true;
    }
    if (r->goal == PB_GOAL_TIME) {
        fprintf(to, "%s\n", r->operands.device ? r->device.name : r->provenance.processor);
        pb_print_times(to, r->inputs, r->results, r->done);
    } else if (!r->request->output) {
        pb_print_verdicts(to, r->results, r->done);
    }
    fflush(to);
}

/* After the sweep, so that a kernel that crashes on the way costs no rows. */
static void diagnose_failures(run *r) {
    pb_diagnosis diagnosis = {stderr, r->binary, r->request, {&r->operands, r->crashed}};
    pb_outcome outcome;
    for (size_t at = 0; !stop_signal && pb_next_outcome(r->results, r->done, &at, &outcome);) {
        if (outcome.failure && outcome.op != &pb_op_frames) {
            pb_diagnose(&diagnosis, outcome.failure);
        }
    }
    r->crashed = diagnosis.lab.crashed;
}

static int run_on_card(run *r) {
    const char *cause = NULL;
    if (needs_card(r->plan)) {
        const int status =
            pb_card_open(r->request->device,
                         pb_has_images(pb_next_operation(r->request->command, NULL)), &r->device);
        if (status != PB_EXIT_OK) {
            return status;
        }
        r->operands.device = r->frames.device = r->provenance.device = &r->device;
        if (r->goal == PB_GOAL_TIME) {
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
    } else {
        run_cases(r);
    }
    if (r->done > 0) {
        report(r);
        diagnose_failures(r);
    }
    pb_operands_free(&r->operands);
    const char *late = pb_frames_free(&r->frames);
    cause = r->operands.device ? pb_device_close() : NULL;
    cause = late ? late : cause;
    if (cause && !r->crashed) {
        pb_say("cannot close the GPU: %s", cause);
    }
    return r->failed || cause ? PB_EXIT_FAILED : PB_EXIT_OK;
}

static bool same_file(const char *a, const char *b) {
    struct stat x;
    struct stat y;
    return a && b && stat(a, &x) == 0 && stat(b, &y) == 0 && S_ISREG(x.st_mode) &&
           x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

/* Once the files of rows are open, every file that two flags could both name exists. */
static bool files_are_distinct(const pb_request *request, pb_error *error) {
    const char *const flags[] = {"--csv", "--json", "--output", "--input", "--mask"};
    const char *const paths[] = {is_stdout(request->csv) ? NULL : request->csv,
                                 is_stdout(request->json) ? NULL : request->json, request->output,
                                 request->input, request->mask};
    for (int written = 0; written < 3; written++) {
        for (int other = written + 1; other < 5; other++) {
            if (same_file(paths[written], paths[other])) {
                return pb_fail(error, "%s and %s name the same file, %s", flags[written],
                               flags[other], paths[other]);
            }
        }
    }
    return true;
}

static bool can_start(run *r, pb_error *error) {
    const pb_request *request = r->request;
    if (r->goal == PB_GOAL_TIME && pb_profiler_name()) {
        return pb_fail(error, "times taken under %s would include its overhead: add --profile",
                       pb_profiler_name());
    }
    if (request->output && r->plan->count > 0 &&
        !pb_image_writable(request->output, pb_problem_shapes(&r->plan->cases[0].problem).out,
                           error)) {
        return false;
    }
    if (request->json && !pb_draft_open(request->json, &r->json, error)) {
        return false;
    }
    const bool opened = !request->csv || pb_csv_open(request->csv, &r->csv, error);
    if (!opened && request->json) {
        pb_draft_withdraw(&r->json);
    }
    return opened;
}

static int run_into_files(run *r) {
    pb_error error;
    errno = 0;
    if (!can_start(r, &error)) {
        const bool disk_failed =
            errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
        pb_say("%s", error.text);
        return disk_failed ? PB_EXIT_FAILED : PB_EXIT_USAGE;
    }
    int status = PB_EXIT_USAGE;
    if (files_are_distinct(r->request, &error)) {
        status = run_on_card(r);
    } else {
        pb_say("%s", error.text);
    }
    const bool succeeded = status == PB_EXIT_OK;
    if (r->request->csv && !pb_csv_close(&r->csv, succeeded, &error)) {
        pb_say("%s", error.text);
        status = PB_EXIT_FAILED;
    }
    if (r->request->json &&
        !pb_json_close(&r->json, &r->provenance, r->results, r->done, succeeded, &error)) {
        pb_say("%s", error.text);
        status = PB_EXIT_FAILED;
    }
    return status;
}

/* SIGPIPE waits until the CSV is closed, so a reader that leaves during the table costs no rows. */
static int run_until_signalled(run *r) {
    sigset_t held;
    sigset_t held_before;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &held, &held_before);
    stop_signal = 0;
    const struct sigaction on_interrupt = catch_signal(SIGINT);
    const struct sigaction on_terminate = catch_signal(SIGTERM);
    pb_watchdog_start(PATIENCE_MS);
    const int status = run_into_files(r);
    pb_watchdog_stop();
    sigaction(SIGINT, &on_interrupt, NULL);
    sigaction(SIGTERM, &on_terminate, NULL);
    pthread_sigmask(SIG_SETMASK, &held_before, NULL);
    if (stop_signal) {
        raise(stop_signal);
    }
    return status;
}

int pb_run(const pb_request *request, const pb_inputs *inputs, const pb_plan *plan, int argc,
           char **argv) {
    char *command = pb_join_words(argc, argv);
    pb_result *results = calloc(plan->count + 1, sizeof *results);
    int status = PB_EXIT_FAILED;
    if (command && results) {
        run r = {.inputs = inputs,
                 .request = request,
                 .plan = plan,
                 .binary = argv[0],
                 .goal = goal_of(request),
                 .provenance = pb_provenance_now(inputs, command),
                 .operands = {.inputs = inputs},
                 .frames = {.inputs = inputs},
                 .floors = {.quick = request->quick},
                 .results = results};
        r.provenance.sweep = request->library ? "library" : request->range ? "range" : NULL;
        status = run_until_signalled(&r);
    } else {
        pb_say("%s", PB_OUT_OF_MEMORY);
    }
    free(results);
    free(command);
    return status;
}
