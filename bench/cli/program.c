#include "bench/cli/program.h"

#include "bench/cli/cli.h"
#include "bench/cli/run.h"
#include "bench/device/device.h"
#include "bench/plan/plan.h"
#include "bench/report/rows.h"
#include "bench/report/terminal.h"
#include "kernels/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static int refuse(const char *why) {
    pb_say("%s", why);
    return PB_EXIT_USAGE;
}

/* An image is as good from the reference. A driver that is there and broken is still an error. */
static void draw_on_cpu_without_gpu(pb_request *request) {
    int count = 0;
    pb_error why;
    if (request->output && request->mode == PB_MODE_TIME && request->variants.count == 0 &&
        pb_device_count(&count, &why) == PB_GPU_ABSENT) {
        pb_say("%s; using the cpu variant", why.text);
        request->variants = pb_names_of("cpu");
    }
}

static void note_conversions(const pb_inputs *inputs, const pb_plan *plan) {
    const int own = inputs->image.channels;
    pb_list noted = pb_one_item(pb_item("%d", own));
    for (size_t i = 0; i < plan->count; i++) {
        const pb_problem *problem = &plan->cases[i].problem;
        const char *channels = pb_item("%d", problem->channels);
        const pb_type drawn = problem->op->derive ? PB_U8 : problem->type;
        const pb_type stored = inputs->image.type;
        const char *type = pb_types[drawn].name;
        if (problem->pattern == PB_FROM_FILE && stored != PB_U8 && drawn != stored &&
            drawn != PB_F32 && !pb_has_item(&noted, type)) {
            pb_say("%s has %s samples, scaled to %s; --type chooses", inputs->image_path,
                   pb_types[stored].name, type);
            pb_add_item(&noted, type);
        }
        if (problem->pattern == PB_FROM_FILE && !pb_has_item(&noted, channels)) {
            pb_say("%s has %d channel%s, converted to %d: %s", inputs->image_path, own,
                   own == 1 ? "" : "s", problem->channels, pb_conversion(own, problem->channels));
            pb_add_item(&noted, channels);
        }
    }
}

/* A mask that finds edges sums to 0, and any other to 1. */
static void note_gain(const pb_inputs *inputs, const pb_plan *plan) {
    const int side = (2 * inputs->mask.radius) + 1;
    double sum = 0;
    for (int i = 0; i < side * side; i++) {
        sum += inputs->mask.weights[i];
    }
    if (fmin(fabs(sum), fabs(sum - 1)) > 0.01 && plan->count && plan->cases[0].problem.op->mask) {
        pb_say("%s sums to %.4g, not 1. It is applied as written: %s", inputs->mask_path, sum,
               pb_label_definition(&plan->cases[0].problem).text);
    }
}

static void note_untold(const pb_request *request, const pb_plan *plan) {
    const pb_variant *noted = NULL;
    for (const pb_case *item = plan->cases; item < plan->cases + plan->count; item++) {
        const pb_variant *variant = item->variant;
        const pb_problem *problem = &item->problem;
        if (!variant->untold || (noted && noted->op == variant->op)) {
            continue;
        }
        noted = variant;
        if (variant->untold & PB_UNTOLD_CHANNELS && !pb_is_named(request, PB_CHANNELS) &&
            pb_names_of(problem->op->channels).count > 1) {
            pb_say("%s is not told the channels, so it gets %d; --channels names another count",
                   variant->name, problem->channels);
        }
        if (variant->untold & PB_UNTOLD_RADIUS && !pb_is_named(request, PB_RADIUS) &&
            problem->op->radius.most) {
            pb_say("%s is not told the radius, so it is held to %d; --radius names another",
                   variant->name, problem->radius);
        }
    }
}

static int plan_and_run(const pb_request *request, pb_inputs *inputs, int argc, char **argv) {
    pb_plan plan;
    pb_error error;
    if (!pb_plan_make(request, &plan, &error)) {
        return refuse(error.text);
    }
    int status = PB_EXIT_OK;
    if (request->describe) {
        pb_describe(request, &plan);
    } else if (request->previews) {
        if (!pb_write_previews(request->previews, &plan, inputs, &error)) {
            pb_say("%s", error.text);
            status = PB_EXIT_FAILED;
        }
    } else if (request->mode == PB_MODE_GRID) {
        pb_print_grids(request);
    } else if (plan.count == 0 && request->lenient) {
        pb_say("nothing to run: these flags do not apply to this binary");
    } else {
        note_conversions(inputs, &plan);
        note_gain(inputs, &plan);
        note_untold(request, &plan);
        status = pb_run(request, inputs, &plan, argc, argv);
    }
    pb_plan_free(&plan);
    return status;
}

static int read_and_run(pb_request *request, int argc, char **argv) {
    pb_inputs inputs;
    pb_error error;
    if (!pb_inputs_read(request->input, request->mask, &inputs, &error)) {
        return refuse(error.text);
    }
    request->input_shape = inputs.image;
    request->mask_radius = inputs.mask.radius;
    if (pb_has_images(pb_next_op(request, NULL))) {
        draw_on_cpu_without_gpu(request);
    }
    const int status = plan_and_run(request, &inputs, argc, argv);
    pb_inputs_free(&inputs);
    return status;
}

static int dispatch(const char *name, const char *command, int argc, char **argv) {
    pb_request request;
    pb_error error;
    if (pb_registry_problem()) {
        return refuse(pb_registry_problem());
    }
    if (!pb_operations_are_sound(&error) || !pb_parse_flags(argc, argv, &request, &error)) {
        return refuse(error.text);
    }
    request.command = command;
    switch (request.describe ? PB_MODE_TIME : request.mode) {
    case PB_MODE_HELP:
        pb_print_help(name, &request);
        return PB_EXIT_OK;
    case PB_MODE_VERSION:
        printf("%s %s\nbuilt with %s\n", name, pb_commit, pb_build);
        return PB_EXIT_OK;
    case PB_MODE_LIST:
        pb_print_variants(&request);
        return PB_EXIT_OK;
    case PB_MODE_CARDS:
        return pb_print_cards();
    default:
        return read_and_run(&request, argc, argv);
    }
}

int pb_main(const char *command, int argc, char **argv) {
    static char name[2 * PB_ITEM_BYTES];
    snprintf(name, sizeof name, "pixbench%s%s", command ? "-" : "", command ? command : "");
    pb_speak_as(name);
    signal(SIGXFSZ, SIG_IGN); /* A limit on file size then fails a write, like a full disk. */
    const int status = dispatch(name, command, argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        pb_say("cannot write standard output: %s", strerror(errno));
        return status == PB_EXIT_OK ? PB_EXIT_FAILED : status;
    }
    return status;
}

const char *pb_command_of(const char *program) {
    static const char prefix[] = "pixbench-";
    const char *slash = strrchr(program, '/');
    const char *name = slash ? slash + 1 : program;
    if (strncmp(name, prefix, strlen(prefix)) != 0) {
        return NULL;
    }
    name += strlen(prefix);
    bool known = strcmp(name, PB_FRAMES_NAME) == 0;
    for (int i = 0; pb_op_at(i); i++) {
        known |= strcmp(name, pb_command(pb_op_at(i))) == 0;
    }
    return known ? name : NULL;
}

/* A library that starts during a run may keep the stream that it finds. So this one is never
 * closed, and leads to standard error between runs. */
static FILE *open_log(const char *path) {
    static FILE *stream;
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    stream = stream ? stream : fopen("/dev/null", "we");
    const bool opened = file >= 0 && stream && dup2(file, fileno(stream)) >= 0;
    if (file >= 0) {
        close(file);
    }
    return opened ? stream : NULL;
}

int pb_hosted_main(int argc, char **argv, const char *log) {
    FILE *const out = stdout;
    FILE *const err = stderr;
    FILE *const file = log ? open_log(log) : NULL;
    if (file) {
        stdout = stderr = file;
    }
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const locale_t hosts = uselocale(plain);
    const int status = pb_main(pb_command_of(argv[0]), argc, argv); /* which flushes */
    uselocale(hosts);
    freelocale(plain);
    stdout = out;
    stderr = err;
    if (file) {
        dup2(STDERR_FILENO, fileno(file));
    }
    return status;
}
