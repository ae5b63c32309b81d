#include "bench/report/diagnose.h"

#include "bench/data/files/image_file.h"
#include "bench/plan/check.h"
#include "bench/plan/choices.h"
#include "bench/report/quoting.h"
#include "bench/verify/hints.h"

#include <limits.h>

static pb_result retry(pb_diagnosis *d, const pb_case *item) {
    const pb_result result = pb_measure(d->operands, item, PB_GOAL_VERIFY, (pb_effort){0});
    d->crashed |= result.crashed;
    return result;
}

/* Guards keep a kernel that reads out of bounds from crashing, mostly. */
static pb_case resized(pb_case item, pb_extent size) {
    item.problem.size = size;
    item.problem.unguarded = false;
    return item;
}

static pb_result smallest_failure(pb_diagnosis *d, const pb_result *failure) {
    const pb_values shapes = pb_awkward_shapes();
    const double area = pb_area(failure->item.problem.size);
    for (int i = 0; i < shapes.count && pb_area(shapes.items[i]) < area && !d->crashed; i++) {
        const pb_case item = resized(failure->item, shapes.items[i]);
        const pb_result result = retry(d, &item);
        if (pb_failed(&result)) {
            return result;
        }
    }
    return *failure;
}

static void save_image(const pb_diagnosis *d, const pb_case *item, const pb_rules *rules,
                       pb_image got) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/difference-%s-%s%s", d->request->diagnosis,
             item->problem.op->name, item->variant->name, pb_image_extension());
    pb_image image;
    pb_error error = {PB_OUT_OF_MEMORY};
    if (pb_draw_difference(rules, d->operands->args.out, got, &image) &&
        pb_image_write(path, image, &error)) {
        fprintf(d->to, "  image: %s (red: too high, blue: too low, yellow: unwritten)\n", path);
    } else {
        fprintf(d->to, "  no image: %s\n", error.text);
    }
    pb_image_free(&image);
}

/* `result` is the last that was measured. */
static void print_hint(const pb_diagnosis *d, const pb_result *result) {
    const pb_case *item = &result->item;
    const pb_args *args = &d->operands->args;
    const pb_rules rules = pb_rules_for(item->problem.op, args, item->variant);
    pb_image got;
    fprintf(d->to, "  at %dx%d, on %s: %s\n", item->problem.size.x, item->problem.size.y,
            pb_image_name(d->operands->inputs, &item->problem), result->reason);
    const char *cause = pb_operands_result(d->operands, item->variant, &got);
    if (cause) {
        fprintf(d->to, "  cannot fetch the result: %s\n", cause);
        return;
    }
    const pb_finding finding = pb_find_hint(item, &rules, args->out, got, &result->difference);
    fprintf(d->to, "  where: %s\n  hint: %s\n", finding.where, finding.hint);
    if (item->problem.op->summary) {
        const pb_label choices = pb_label_choices(&item->problem);
        fprintf(d->to, "  definition: %s%s%s\n", item->problem.op->summary,
                *choices.text ? "; but here" : "", choices.text);
    }
    save_image(d, item, &rules, got);
}

/* Noise shows a mistake wherever it is made. Where noise passes, the failure itself has to serve.
 */
static void look_closer(pb_diagnosis *d, const pb_result *failure) {
    pb_case noise = resized(failure->item, pb_hint_size(&failure->item));
    noise.problem.pattern = PB_PATTERN_noise;
    pb_result result = retry(d, &noise);
    if (result.status != PB_WRONG && failure->status == PB_WRONG && !d->crashed) {
        result = retry(d, &failure->item);
    }
    if (result.hint) {
        fprintf(d->to, "  %s\n  hint: %s\n", result.reason, result.hint);
    } else if (result.status == PB_WRONG) {
        print_hint(d, &result);
    } else if (result.crashed) {
        fprintf(d->to, "  at %dx%d: %s\n", result.item.problem.size.x, result.item.problem.size.y,
                result.reason);
    } else if (failure->status == PB_WRONG) {
        fputs("  hint: the same case did not go wrong again, so look for a race or for memory that "
              "is read before it is written. Try compute-sanitizer --tool racecheck.\n",
              d->to);
    }
}

static void print_file_flag(FILE *to, const char *flag, const char *path) {
    fprintf(to, " %s=", flag);
    pb_print_word(to, path);
}

static void print_command(const pb_diagnosis *d, const pb_case *item, bool check) {
    const pb_problem *problem = &item->problem;
    const pb_request *request = d->request;
    fputs("  repeat: ", d->to);
    pb_print_word(d->to, d->binary);
    fprintf(d->to, "%s --op %s --variant %s --size %dx%d --channels %d", check ? " --check" : "",
            problem->op->name, item->variant->name, problem->size.x, problem->size.y,
            problem->channels);
    if (item->block.x) {
        fprintf(d->to, " --block %s", pb_label_block(item->block).text);
    }
    if (problem->op->max_radius) {
        fprintf(d->to, " --radius %d", problem->radius);
    }
    if (problem->pattern == PB_FROM_FILE) {
        print_file_flag(d->to, "--input", request->input);
    } else if (!problem->op->ignores_pixels) {
        fprintf(d->to, " --pattern %s", pb_image_name(d->operands->inputs, problem));
    }
    for (int axis = PB_CHOICES; axis < pb_axis_count; axis++) {
        const pb_label value = pb_label_choice(axis, problem);
        if (*value.text && (problem->choices.like || pb_is_chosen(axis, problem))) {
            fprintf(d->to, " --%s %s", pb_axes[axis].name, value.text);
        }
    }
    if (problem->op->has_mask && request->mask) {
        print_file_flag(d->to, "--mask", request->mask);
    }
    if (request->device) {
        fprintf(d->to, " --device %d", request->device);
    }
    fputc('\n', d->to);
}

void pb_diagnose(pb_diagnosis *d, const pb_result *failure) {
    fprintf(d->to, "\nDiagnosis of %s:\n", pb_label_case(&failure->item).text);
    if (failure->hint) { /* Some of these mistakes show only in a timed run. */
        fprintf(d->to, "  %s\n  hint: %s\n", failure->reason, failure->hint);
        print_command(d, &failure->item, false);
        return;
    }
    const bool searched = !d->crashed;
    const pb_result smallest = smallest_failure(d, failure);
    fprintf(d->to, "  %s %dx%d: %s\n", searched ? "smallest failing size" : "at",
            smallest.item.problem.size.x, smallest.item.problem.size.y, smallest.reason);
    if (!d->crashed) {
        look_closer(d, failure);
    }
    if (smallest.crashed) {
        fputs("  hint: an access out of bounds or out of line is the usual cause. Put "
              "compute-sanitizer before the command below to find it.\n",
              d->to);
    }
    print_command(d, &smallest.item, true);
}
