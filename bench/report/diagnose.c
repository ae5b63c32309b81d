/* What is sure comes as a cause, and only where there is none, a guess. */
#include "bench/report/terminal.h"

#include "bench/data/files/files.h"
#include "bench/plan/plan.h"
#include "bench/report/rows.h"
#include "bench/verify/diagnosis.h"

#include <stdlib.h>
#include <string.h>

#define GUESS "  hint (a guess): "

/* Its last blocks overhang, whatever the usual shape. */
static const pb_extent testcard_size = {485, 275};

typedef struct {
    char text[PATH_MAX];
} path;

static path file_of(const pb_diagnosis *d, const pb_case *item, const char *kind,
                    const char *extension) {
    path file;
    snprintf(file.text, sizeof file.text, "%s/%s-%s-%s%s", d->request->diagnosis, kind,
             item->problem.op->name, item->variant->name, extension);
    return file;
}

/* A run may crash only so often, and the experiments that follow need their share. */
static pb_result smallest_failure(pb_lab *lab, const pb_result *failure) {
    int crashes = 3;
    const pb_list shapes = pb_awkward_shapes();
    const pb_problem *problem = &failure->item.problem;
    for (int i = 0; crashes > 0 && i < shapes.count &&
                    pb_area(pb_extent_of(shapes.items[i])) < pb_area(problem->size);
         i++) {
        const pb_case item =
            pb_on_image(failure->item, problem->pattern, pb_extent_of(shapes.items[i]));
        const pb_result result = pb_retry(lab, &item);
        if (pb_failed(&result) && (failure->crashed || !result.crashed)) {
            return result;
        }
        crashes -= result.crashed;
    }
    return *failure;
}

static pb_rules rules_in_force(const pb_diagnosis *d, const pb_case *item) {
    return pb_rules_for(&d->lab.operands->args, item->variant);
}

/* The user's own image, or else one that the eye can read, if the mistake shows there. */
static void save_image(pb_diagnosis *d, FILE *to, const pb_case *subject, const pb_case *failure) {
    const pb_case legible = failure->problem.pattern == PB_FROM_FILE
                                ? *failure
                                : pb_on_image(*subject, PB_PATTERN_testcard, testcard_size);
    pb_result result;
    pb_image got;
    if (!(pb_fetch_wrong(&d->lab, &legible, &result, &got) && result.difference.wrong) &&
        !pb_fetch_wrong(&d->lab, subject, &result, &got)) {
        return;
    }
    const path file = file_of(d, subject, "difference", pb_image_extension());
    const pb_rules rules = rules_in_force(d, subject);
    pb_image image;
    pb_error error = {PB_OUT_OF_MEMORY};
    if (pb_draw_panels(&rules, d->lab.operands->args.out, got, &image) &&
        pb_image_write(file.text, image, &error)) {
        fprintf(to, "  image: %s (" PB_PANELS_LEGEND ")\n", file.text);
    } else {
        fprintf(to, "  no image: %s\n", error.text);
    }
    pb_image_free(&image);
}

/* Those that make `item` of `before`. One flag may change another's usual value, which then has to
 * be named too. */
static void print_flags(FILE *to, const pb_case *before, const pb_case *item) {
    for (int axis = 0; axis < PB_AXES; axis++) {
        const pb_param param = pb_axis(item->problem.op, axis);
        const char *value = pb_value_in(axis, item);
        const char *usual = pb_usual_value(&param, item->problem.params);
        const bool moved = usual && usual != pb_usual_value(&param, before->problem.params) &&
                           strcmp(value, usual) != 0;
        if (*value && (moved || strcmp(value, pb_value_in(axis, before)) != 0)) {
            fprintf(to, " --%s ", pb_flag_of(param.name));
            pb_print_word(to, value);
        }
    }
}

static void print_match(FILE *to, const pb_case *subject, const pb_match *match) {
    if (match->misreading != PB_AS_DEFINED) {
        fprintf(to, "  cause: %s%s", pb_misreading_text(match->misreading),
                pb_needs_flags(match, subject) ? " Apart from that, it matches" : "");
    } else {
        fputs("  cause: it matches", to);
    }
    print_flags(to, subject, &match->item);
    if (match->tolerance > 0) {
        fprintf(to, " --tolerance %g", match->tolerance);
    }
    fputc('\n', to);
    if (match->resembles != PB_AS_DEFINED && match->misreading == PB_AS_DEFINED) {
        fprintf(to, "  cause: %s\n", pb_misreading_text(match->resembles));
    }
    if (match->tolerance > 0) {
        fprintf(to, "  the largest error is %.2g, as from %s\n", match->largest,
                match->largest < 1 ? "arithmetic with fewer bits" : "floats in place of integers");
    }
}

/* False where nothing is sure. */
static bool print_cause(pb_diagnosis *d, FILE *to, const pb_case *subject, const pb_case *failure) {
    pb_match match;
    const char *cause = pb_find_cause(&d->lab, subject);
    const bool matched = !cause && pb_find_flags(&d->lab, subject, failure, &match);
    if (cause) {
        fprintf(to, "  cause: %s\n", cause);
    } else if (matched) {
        print_match(to, subject, &match);
    }
    return cause || matched;
}

static void explain_values(pb_diagnosis *d, FILE *to, const pb_result *result, pb_image got,
                           const pb_case *failure) {
    const pb_case *item = &result->item;
    const pb_problem *problem = &item->problem;
    const pb_rules rules = rules_in_force(d, item);
    const pb_finding finding =
        pb_find_hint(item, &rules, d->lab.operands->args.out, got, &result->difference);
    fprintf(to, "  at %dx%d, on %s: %s\n  where: %s\n", problem->size.x, problem->size.y,
            pb_image_name(d->lab.operands->inputs, problem), result->reason, finding.where);
    if (problem->op->summary) {
        fprintf(to, "  definition: %s\n", pb_label_definition(problem).text);
    }
    save_image(d, to, item, failure); /* first, since an experiment may crash */
    if (!print_cause(d, to, item, failure)) {
        fprintf(to, "%s%s\n", finding.sure ? "  cause: " : GUESS, finding.hint);
    }
}

/* Noise shows a mistake wherever it is made. Where noise passes, the failure itself has to serve.
 */
static void look_closer(pb_diagnosis *d, FILE *to, const pb_result *failure) {
    const pb_case noise =
        pb_on_image(failure->item, PB_PATTERN_noise, pb_hint_size(&failure->item));
    pb_result result;
    pb_image got;
    bool wrong = pb_fetch_wrong(&d->lab, &noise, &result, &got);
    if (result.status != PB_WRONG && failure->status == PB_WRONG) {
        wrong = pb_fetch_wrong(&d->lab, &failure->item, &result, &got);
    }
    if (wrong) {
        explain_values(d, to, &result, got, &failure->item);
    } else if (result.hint) {
        fprintf(to, "  %s\n  hint: %s\n", result.reason, result.hint);
    } else if (failure->status == PB_WRONG && !d->lab.crashed) {
        fputs(GUESS "the same case did not go wrong again, so look for a race or for memory that "
                    "is read before it is written. Try compute-sanitizer --tool racecheck.\n",
              to);
    } else if (strcmp(failure->reason, PB_OUT_OF_TIME) == 0) {
        fputs(GUESS "a loop that never ends, or a barrier that only some threads reach.\n", to);
    } else if (strcmp(failure->reason, PB_ABORTED) == 0 && result.crashed) {
        fputs(GUESS "it takes only some sizes. Its own message is above; name one with --size.\n",
              to);
    } else if (result.status == PB_OK) {
        fprintf(to, "  it is right at %dx%d\n", noise.problem.size.x, noise.problem.size.y);
    } else if (!print_cause(d, to, &noise, &failure->item) && failure->crashed) {
        fputs(GUESS "an access out of bounds or out of line. To find it, put compute-sanitizer "
                    "before the command below, and --time-limit 0 after it.\n",
              to);
    }
}

static void print_file_flag(FILE *to, const char *flag, const char *file) {
    fprintf(to, " %s=", flag);
    pb_print_word(to, file);
}

static void print_command(const pb_diagnosis *d, FILE *to, const pb_case *item, bool check) {
    const pb_problem *problem = &item->problem;
    const pb_request *request = d->request;
    pb_case usual = *item;
    for (int axis = PB_CHOICES; axis < PB_AXES; axis++) {
        const pb_param param = pb_axis(problem->op, axis);
        pb_set_value(axis, param.usual && !param.swept ? param.usual : "", &usual);
    }
    fputs("  repeat: ", to);
    pb_print_word(to, d->binary);
    fprintf(to, "%s --op %s --variant %s --size %dx%d --channels %d", check ? " --check" : "",
            problem->op->name, item->variant->name, problem->size.x, problem->size.y,
            problem->channels);
    if (item->block.x) {
        fprintf(to, " --block %s", pb_block_item(item->block));
    }
    if (problem->op->radius.most) {
        fprintf(to, " --radius %d", problem->radius);
    }
    if (problem->pattern == PB_FROM_FILE) {
        print_file_flag(to, "--input", request->input);
    } else if (!problem->op->probe) {
        fprintf(to, " --pattern %s", pb_image_name(d->lab.operands->inputs, problem));
    }
    if (item->variant->untold & PB_UNTOLD_PITCH) {
        usual.problem.layout = PB_PACKED;
    }
    print_flags(to, &usual, item);
    if (problem->op->mask && request->mask) {
        print_file_flag(to, "--mask", request->mask);
    }
    if (request->tolerance > 0 && item->variant->role == PB_USER) {
        fprintf(to, " --tolerance %g", request->tolerance);
    }
    if (request->device) {
        fprintf(to, " --device %d", request->device);
    }
    fputc('\n', to);
}

static void investigate(pb_diagnosis *d, FILE *to, const pb_result *failure) {
    fprintf(to, "Diagnosis of %s:\n", pb_label_case(&failure->item).text);
    if (failure->hint) { /* Some of these mistakes show only in a timed run. */
        fprintf(to, "  %s\n  hint: %s\n", failure->reason, failure->hint);
        print_command(d, to, &failure->item, false);
        return;
    }
    d->lab.crashed |=
        strcmp(failure->reason, PB_OUT_OF_TIME) == 0; /* Each try would take as long. */
    const bool searched = !d->lab.crashed;
    const pb_result smallest = smallest_failure(&d->lab, failure);
    fprintf(to, "  %s %dx%d: %s\n%s", searched ? "smallest failing size" : "at",
            smallest.item.problem.size.x, smallest.item.problem.size.y, smallest.reason,
            failure->detail);
    look_closer(d, to, failure);
    print_command(d, to, &smallest.item, true);
}

/* The report shows this file, so it names no folder. */
static void save_text(const pb_diagnosis *d, const pb_case *item, char *text) {
    const path file = file_of(d, item, "diagnosis", ".txt");
    const char *const paths[] = {file.text, d->binary, d->request->input, d->request->mask};
    pb_drop_folders(text, paths, sizeof paths / sizeof *paths);
    pb_draft draft;
    pb_error error;
    if (pb_draft_open(file.text, &draft, &error)) {
        (void)pb_draft_close(&draft, dprintf(draft.descriptor, "%s", text) >= 0, &error);
    }
}

void pb_diagnose(pb_diagnosis *d, const pb_result *failure) {
    char *text = NULL;
    size_t size = 0;
    FILE *kept = open_memstream(&text, &size);
    investigate(d, kept ? kept : d->to, failure);
    if (kept && fclose(kept) == 0) {
        fprintf(d->to, "\n%s", text);
        if (pb_has_item(&d->request->given, "--diagnosis")) {
            save_text(d, &failure->item, text);
        }
    }
    free(text);
}
