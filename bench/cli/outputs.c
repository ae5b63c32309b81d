/* The files that a run writes. */
#include "bench/cli/run.h"

#include "bench/data/files/files.h"
#include "bench/report/rows.h"
#include "bench/report/terminal.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool is_stdout(const char *path) {
    return path && strcmp(path, "-") == 0;
}

bool pb_rows_take_stdout(const pb_request *request) {
    return is_stdout(request->csv) || is_stdout(request->json);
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

static bool can_hold_result(const char *path, const pb_problem *problem, pb_error *error) {
    pb_image result = pb_args_of(problem).out;
    result.order = problem->op->period > 0 ? PB_TABLE : result.order; /* Angles are no colours. */
    return !result.width || pb_image_writable(path, result, error);
}

static bool open_files(pb_outputs *files, const pb_plan *plan, pb_error *error) {
    const pb_request *request = files->request;
    if (request->output && plan->count > 0 &&
        !can_hold_result(request->output, &plan->cases[0].problem, error)) {
        return false;
    }
    if (request->json && !pb_draft_open(request->json, &files->json, error)) {
        return false;
    }
    const bool opened = !request->csv || pb_csv_open(request->csv, &files->csv, error);
    if (!opened && request->json) {
        pb_draft_withdraw(&files->json);
    }
    return opened;
}

int pb_outputs_open(pb_outputs *files, const pb_plan *plan) {
    pb_error error;
    errno = 0;
    if (!open_files(files, plan, &error)) {
        const bool disk_failed =
            errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
        pb_say("%s", error.text);
        return disk_failed ? PB_EXIT_FAILED : PB_EXIT_USAGE;
    }
    if (!files_are_distinct(files->request, &error)) {
        pb_say("%s", error.text);
        return pb_outputs_close(files, NULL, 0, PB_EXIT_USAGE);
    }
    return PB_EXIT_OK;
}

int pb_outputs_close(pb_outputs *files, const pb_result *results, size_t count, int status) {
    const bool succeeded = status == PB_EXIT_OK;
    pb_error error;
    if (files->request->csv && !pb_csv_close(&files->csv, succeeded, &error)) {
        pb_say("%s", error.text);
        status = PB_EXIT_FAILED;
    }
    if (files->request->json &&
        !pb_json_close(&files->json, &files->provenance, results, count, succeeded, &error)) {
        pb_say("%s", error.text);
        status = PB_EXIT_FAILED;
    }
    return status;
}

bool pb_write_result(const char *path, pb_operands *operands, const pb_result *result,
                     pb_error *error) {
    pb_image image;
    const char *cause = result->status == PB_OK
                            ? pb_operands_result(operands, result->item.variant, &image)
                            : result->reason;
    return cause ? pb_fail(error, "%s was not written: %s", path, cause)
                 : pb_image_write(path, image, error);
}
