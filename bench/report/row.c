/* The header and the rows come from one list of calls, so they cannot drift apart. */
#include "bench/report/rows.h"

#include "bench/plan/plan.h"

#include <string.h>
#include <time.h>

/* A row has the oldest format whose readers cannot take it for another case. */
enum { FORMAT_OF_DEFAULTS = 1, FORMAT_OF_CHOICES = 2, FORMAT_OF_PARAMS = 3 };
/* The choices that format 2 has columns for. */
enum { CHOICES_OF_FORMAT_2 = PB_ANY_TYPE - 1 };

typedef struct {
    FILE *to;
    bool names; /* print the columns' names instead of their values */
    bool json;
    int columns;
} line;

static void name_processor(char *name, size_t size) {
    char model[128] = "unknown";
    FILE *info = fopen("/proc/cpuinfo", "r");
    if (info) {
        char entry[256];
        while (fgets(entry, sizeof entry, info) &&
               sscanf(entry, "model name : %127[^\n]", model) != 1) {
        }
        fclose(info);
    }
    snprintf(name, size, "CPU: %s", model);
}

pb_provenance pb_provenance_now(const pb_inputs *inputs, const char *command) {
    pb_provenance run = {.inputs = inputs, .command = command};
    name_processor(run.processor, sizeof run.processor);
    const time_t now = time(NULL);
    struct tm utc;
    strftime(run.started, sizeof run.started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    return run;
}

/* Starts a field. False where that was all there is to print. */
static bool wants_value(line *l, const char *name, bool known) {
    if (l->json) {
        fprintf(l->to, "%s\"%s\": %s", l->columns++ ? ", " : "{", name, known ? "" : "null");
    } else {
        fprintf(l->to, "%s%s", l->columns++ ? "," : "", l->names ? name : "");
    }
    return known && !l->names;
}

void pb_print_json_string(FILE *to, const char *value) {
    fputc('"', to);
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        fprintf(to, *at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    }
    fputc('"', to);
}

static void text(line *l, const char *name, const char *value) {
    if (!wants_value(l, name, value && *value) || !value) {
        return;
    }
    if (l->json) {
        pb_print_json_string(l->to, value);
        return;
    }
    const char *quote = strpbrk(value, ",\"\r\n;\t") ? "\"" : "";
    fprintf(l->to, "%s%s", quote, strchr("=+-@'\t\r", *value) ? "'" : "");
    for (; *value; value++) {
        if (*value == '"') {
            fputc('"', l->to);
        }
        fputc(*value, l->to);
    }
    fputs(quote, l->to);
}

/* An error of a user's code may name the user's files, and rows get published. */
static void message(line *l, const char *name, const pb_inputs *inputs, const char *value) {
    char kept[sizeof((pb_result){0}.detail)];
    snprintf(kept, sizeof kept, "%s", value);
    if (inputs) {
        pb_drop_folders(kept, (const char *[]){inputs->image_path, inputs->mask_path}, 2);
    }
    text(l, name, kept);
}

static void number(line *l, const char *name, bool known, int decimals, double value) {
    if (wants_value(l, name, known)) {
        fprintf(l->to, "%.*f", decimals, value);
    }
}

static void put_case(line *l, const pb_provenance *run, const pb_case *item) {
    const pb_problem *problem = &item->problem;
    text(l, "op", problem->op->name);
    text(l, "variant", item->variant->name);
    text(l, "block", pb_block_item(item->block));
    number(l, "radius", true, 0, problem->radius);
    number(l, "width", true, 0, problem->size.x);
    number(l, "height", true, 0, problem->size.y);
    number(l, "channels", true, 0, problem->channels);
    text(l, "input", pb_image_name(run->inputs, problem));
    text(l, "mask", pb_mask_name(run->inputs, problem));
    text(l, "cache", item->warm ? "warm" : "cold");
}

static void put_verdict(line *l, const pb_provenance *run, const char *device,
                        const pb_result *result) {
    const pb_variant *variant = result->item.variant;
    const bool approximate = variant->differs.min_psnr > 0 && result->difference.judged > 0;
    text(l, "device", device);
    text(l, "role", pb_role_name(variant->role));
    text(l, "status", pb_status_name(result->status));
    message(l, "reason", run->inputs, result->reason);
    text(l, "differs", pb_label_deviation(variant).text);
    number(l, "psnr_db", approximate, 2, pb_psnr(&result->difference));
}

static void put_times(line *l, const pb_result *result, const pb_cost *cost) {
    const pb_stats *stats = &result->timing.stats;
    const bool timed = stats->samples > 0;
    const bool rated = timed && stats->median > 0;
    const bool floored = rated && result->floor.us > 0;
    const double per_us = rated ? 1 / stats->median : 0;
    number(l, "median_us", timed, 3, stats->median);
    number(l, "min_us", timed, 3, stats->min);
    number(l, "p25_us", timed, 3, stats->p25);
    number(l, "p75_us", timed, 3, stats->p75);
    number(l, "samples", timed, 0, stats->samples);
    number(l, "ci_pct", timed, 3, stats->ci_pct);
    number(l, "floor_us", floored, 3, result->floor.us);
    text(l, "floor_kind", floored ? result->floor.kind : "");
    number(l, "floor_share", floored, 6, result->floor.us * per_us);
    number(l, "bytes", true, 0, (double)cost->bytes);
    number(l, "flops", cost->flops > 0, 0, cost->flops);
    number(l, "mpix_per_s", rated, 3,
           pb_area(result->item.problem.size) * pb_problem_image(&result->item.problem).batch *
               per_us);
    number(l, "gb_per_s", rated, 4, 1e-3 * (double)cost->bytes * per_us);
    number(l, "gflop_per_s", rated && cost->flops > 0, 3, 1e-3 * cost->flops * per_us);
}

static void put_explanation(line *l, const pb_device *gpu, const pb_result *result,
                            const pb_cost *cost) {
    const pb_launch_facts *facts = &result->facts;
    const pb_timing *timing = &result->timing;
    number(l, "kernels", facts->kernels > 0, 0, facts->kernels);
    number(l, "registers", facts->registers > 0, 0, facts->registers);
    number(l, "shared_bytes", facts->registers > 0, 0, (double)facts->shared_bytes);
    number(l, "occupancy", facts->registers > 0, 4, facts->occupancy);
    number(l, "halo_overhead", result->halo >= 0, 4, result->halo);
    number(l, "fits_l2", gpu != NULL, 0, gpu && cost->footprint <= gpu->card.l2_bytes);
    number(l, "sm_clock_mhz", timing->sensors.sm_clock_mhz > 0, 0, timing->sensors.sm_clock_mhz);
    text(l, "throttle", timing->sensors.throttle);
    number(l, "joules", timing->joules > 0, 9, timing->joules);
}

/* The columns of the parameters that not every reader knows. */
static pb_label params_of(const pb_op *op) {
    pb_label names = {""};
    for (const pb_param *param = op->params; param && param->name; param++) {
        const size_t used = strlen(names.text);
        if (!param->choice) {
            snprintf(names.text + used, sizeof names.text - used, "%s%s", used ? " " : "",
                     param->name);
        }
    }
    return names;
}

static int format_of(const pb_problem *problem) {
    const bool usual =
        !problem->op->stages || strcmp(pb_chain_item(problem->op), PB_USUAL_CHAIN) == 0;
    int format = *params_of(problem->op).text ? FORMAT_OF_PARAMS
                 : usual                      ? FORMAT_OF_DEFAULTS
                                              : FORMAT_OF_CHOICES;
    for (int axis = PB_CHOICES; axis < PB_AXES && format < FORMAT_OF_PARAMS; axis++) {
        if (pb_is_chosen(axis, problem)) {
            format = pb_axis(problem->op, axis).choice & CHOICES_OF_FORMAT_2 ? FORMAT_OF_CHOICES
                                                                             : FORMAT_OF_PARAMS;
        }
    }
    return format;
}

static void put_choices(line *l, const pb_problem *problem) {
    const pb_list names = pb_axis_names(PB_CHOICES);
    for (int i = 0; i < names.count; i++) {
        const int axis = pb_find_axis(problem->op, names.items[i]);
        const char *value = axis < 0 ? "" : pb_problem_value(axis, problem);
        const pb_kind kind = axis < 0 ? PB_KIND_NAME : pb_axis(problem->op, axis).kind;
        if (l->json || *value != '-' || (kind != PB_KIND_WHOLE && kind != PB_KIND_REAL)) {
            text(l, names.items[i], value);
        } else if (wants_value(l, names.items[i], true)) {
            fputs(value, l->to); /* A negative number is no formula. */
        }
    }
    text(l, "params", params_of(problem->op).text);
}

static void put_run(line *l, const pb_provenance *run, const pb_problem *problem) {
    static const pb_device none;
    const bool known = run->device != NULL;
    const pb_device *device = known ? run->device : &none;
    char arch[16];
    snprintf(arch, sizeof arch, "sm_%d", device->card.compute_capability);
    number(l, "format", true, 0, format_of(problem));
    text(l, "commit", pb_commit);
    text(l, "build", pb_build);
    text(l, "command", run->command);
    text(l, "started", run->started);
    text(l, "driver", device->driver);
    text(l, "toolkit", device->toolkit);
    text(l, "arch", known ? arch : "");
    number(l, "sms", known, 0, device->card.multiprocessors);
    number(l, "l2_bytes", known, 0, (double)device->card.l2_bytes);
    number(l, "memory_bytes", known, 0, (double)device->memory_bytes);
}

/* Columns that format 1 did not start with come last, for scripts that count fields. */
static void put_later_columns(line *l, const pb_provenance *run, const pb_device *gpu,
                              const pb_result *result) {
    const bool timed = gpu && result->timing.stats.samples > 0;
    number(l, "tick_us", timed && gpu->tick_us > 0, 3, gpu ? gpu->tick_us : 0);
    number(l, "contended", timed, 0, pb_contended(result));
    text(l, "way", result->way);
    text(l, "sweep", run->sweep);
    number(l, "includes_host", timed, 0, result->timing.includes_host);
    message(l, "detail", run->inputs, result->detail);
    const pb_launch_facts *facts = &result->facts;
    number(l, "blocks_per_sm", facts->registers > 0, 0, facts->blocks);
    number(l, "warps_per_sm", facts->registers > 0, 0, facts->warps);
    text(l, "occupancy_limit", facts->limit);
    const pb_timing *timing = &result->timing;
    const bool streamed = timed && timing->stats.median > 0 && result->item.problem.op->stages;
    number(l, "watts", timing->joules > 0, 1, timing->watts);
    text(l, "chain", pb_chain_item(result->item.problem.op));
    number(l, "frames_per_s", streamed, 2, streamed ? 1e6 / timing->stats.median : 0);
    number(l, "latency_us", streamed, 3, timing->latency_us);
    number(l, "latency_p99_us", streamed, 3, timing->latency_p99_us);
}

static void put_limits(line *l, const pb_device *device, const pb_result *result,
                       const pb_cost *cost) {
    const pb_device card = device ? *device : (pb_device){0};
    const bool timed = result->timing.stats.samples > 0;
    const bool halved = timed && result->half_sms_us > 0;
    const bool chased = timed && cost->dependent_loads > 0;
    text(l, "limit", result->limit);
    number(l, "half_sms_us", halved, 3, result->half_sms_us);
    number(l, "half_sms", halved, 0, result->half_sms);
    number(l, "latency_ns", chased, 2,
           chased ? 1e3 * result->timing.stats.median / cost->dependent_loads : 0);
    number(l, "card_sms", card.card_sms > 0, 0, card.card_sms);
    number(l, "max_clock_mhz", card.max_clock_mhz > 0, 0, card.max_clock_mhz);
    number(l, "power_limit_w", card.power_limit_w > 0, 0, card.power_limit_w);
    text(l, "pcie", card.pcie);
    text(l, "nvtx_range", result->profiled ? pb_label_range(&result->item).text : "");
}

static void put_line(line l, const pb_provenance *run, const pb_result *result) {
    const pb_device *gpu = result->item.variant->role == PB_CPU ? NULL : run->device;
    const pb_cost cost = pb_case_cost(&result->item);
    put_case(&l, run, &result->item);
    put_verdict(&l, run, gpu ? gpu->name : run->processor, result);
    put_times(&l, result, &cost);
    put_explanation(&l, gpu, result, &cost);
    put_run(&l, run, &result->item.problem);
    put_later_columns(&l, run, gpu, result);
    put_limits(&l, run->device, result, &cost);
    put_choices(&l, &result->item.problem);
    if (!l.json) {
        fputc('\n', l.to);
    }
}

void pb_print_header(FILE *to) {
    static const pb_op op;
    const pb_result any = {.item = {.problem = {.op = &op}, .variant = &pb_cpu_variant}};
    put_line((line){.to = to, .names = true}, &(pb_provenance){0}, &any);
}

void pb_print_row(FILE *to, const pb_provenance *run, const pb_result *result) {
    put_line((line){.to = to}, run, result);
}

void pb_print_object(FILE *to, const pb_provenance *run, const pb_result *result) {
    put_line((line){.to = to, .json = true}, run, result);
    fputs(", \"samples_us\": [", to);
    for (int i = 0; i < result->timing.stats.samples; i++) {
        fprintf(to, "%s%.3f", i ? ", " : "", result->timing.us[i]);
    }
    fputs("]}", to);
}
