#include "bench/cli/flags.h"

#include "bench/plan/axes.h"
#include "bench/plan/numbers.h"

#include <stddef.h>
#include <string.h>

typedef enum { NAMES, AXIS, CHAIN, TEXT, NUMBER, REAL, SWITCH, MODE } kind;

typedef struct {
    const char *name;
    const char *value;
    kind kind;
    size_t target; /* where in the request; or the axis, or the mode */
    const char *help;
} flag;

#define AT(field) offsetof(pb_request, field)

static const flag flags[] = {
    {"--op", "LIST", NAMES, AT(ops), "operations"},
    {"--variant", "LIST", NAMES, AT(variants), "variants; see --list"},
    {"--chain", "LIST", CHAIN, AT(chain),
     "what each of the frames passes through (" PB_USUAL_CHAIN ")"},
    {"--input", "FILE", TEXT, AT(input),
     "PNG, JPEG, TIFF, WebP, BMP, PGM or PPM; tiled to fill --size"},
    {"--mask", "FILE", TEXT, AT(mask), "the convolution mask, as rows of numbers"},
    {"--output", "FILE", TEXT, AT(output), "the result of one case: .png, .pgm, .ppm or .raw"},
    {"--csv", "FILE", TEXT, AT(csv), "a row for each case; - is standard output"},
    {"--json", "FILE", TEXT, AT(json), "the same rows with every sample, once the run ends"},
    {"--diagnosis", "DIR", TEXT, AT(diagnosis),
     "where a wrong result's image (.) and diagnosis go"},
    {"--device", "N", NUMBER, AT(device), "the GPU (0); see --cards"},
    {"--tolerance", "X", REAL, AT(tolerance),
     "let your own kernel be off by so much; its rows say so"},
    {"--ways", "A|B|...", TEXT, AT(ways), "with --profile: each case's way, in place of a race"},
    {"--quick", NULL, SWITCH, AT(quick), "fewer cases and fewer samples"},
    {"--energy", NULL, SWITCH, AT(energy), "watts and joules a frame for every case; 2 s each"},
    {"--lenient", NULL, SWITCH, AT(lenient), "pass over what does not apply to this binary"},
    {"--showcase", NULL, SWITCH, AT(showcase), "one large case, where no list is named"},
    {"--library", NULL, SWITCH, AT(library), "time `tuned` on each layout and border, and a batch"},
    {"--range", NULL, SWITCH, AT(range), "time `tuned` and its peers up to the largest radius"},
    {"--yours", NULL, SWITCH, AT(yours), "only your own kernel and, when timing, its rivals"},
    {"--describe", NULL, SWITCH, AT(describe), "run nothing: print operations and plan as JSON"},
    {"--previews", "DIR", TEXT, AT(previews), "run nothing: write before and after images"},
    {"--check", NULL, MODE, PB_MODE_CHECK, "no timing: verify on awkward shapes"},
    {"--profile", NULL, MODE, PB_MODE_PROFILE, "no timing: launch each case in an NVTX range"},
    {"--grid", NULL, MODE, PB_MODE_GRID, "print the launch grid for each size and block"},
    {"--list", NULL, MODE, PB_MODE_LIST, "print the variants"},
    {"--cards", NULL, MODE, PB_MODE_CARDS, "print the GPUs"},
    {"--version", NULL, MODE, PB_MODE_VERSION, "print the commit and the build"},
    {"--help", NULL, MODE, PB_MODE_HELP, "print this"},
};

enum { FLAGS = sizeof flags / sizeof *flags };

/* The flags above, with those of the axes after the first two. */
static flag flag_at(int index, char name[PB_ITEM_BYTES]) {
    const int axis = index - 2;
    if (axis < 0 || axis >= pb_axis_count) {
        return flags[axis < 0 ? index : index - pb_axis_count];
    }
    snprintf(name, PB_ITEM_BYTES, "--%s", pb_axes[axis].name);
    return (flag){name, pb_axes[axis].form ? pb_axes[axis].form : "LIST", AXIS, (size_t)axis,
                  pb_axes[axis].help};
}

void pb_print_flags(FILE *to) {
    for (int i = 0; i < FLAGS + pb_axis_count; i++) {
        char name[PB_ITEM_BYTES];
        const flag f = flag_at(i, name);
        const int width = fprintf(to, "  %s %s", f.name, f.value ? f.value : "");
        fprintf(to, "%*s%s\n", 20 - width, "", f.help);
        if (f.kind == AXIS && pb_axes[f.target].names) {
            fprintf(to, "%20s(%s)\n", "", pb_axes[f.target].names);
        }
    }
}

static bool find_flag(const char *word, char name[PB_ITEM_BYTES], flag *found) {
    word = strcmp(word, "-h") == 0 ? "--help" : word;
    const size_t length = strcspn(word, "=");
    for (int i = 0; i < FLAGS + pb_axis_count; i++) {
        *found = flag_at(i, name);
        if (strlen(found->name) == length && strncmp(found->name, word, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool set_mode(pb_request *request, pb_mode mode, pb_error *error) {
    const bool help = mode == PB_MODE_HELP || request->mode == PB_MODE_HELP;
    if (!help && request->mode != PB_MODE_TIME && request->mode != mode) {
        return pb_fail(error, "give only one of --check, --profile, --grid, --list, --cards and "
                              "--version");
    }
    request->mode = help ? PB_MODE_HELP : mode;
    return true;
}

static bool set_number(const char *value, int *number, pb_error *error) {
    pb_names items;
    pb_extent first;
    if (!pb_parse_names(value, &items, error) || !pb_parse_number(items.items[0], &first, error)) {
        return false;
    }
    *number = first.x;
    return items.count == 1 || pb_fail(error, "'%s' is more than one number", value);
}

static bool set_real(const char *value, double *real, pb_error *error) {
    pb_extent parsed = {0};
    const bool right = pb_parse_real(value, &parsed, error);
    *real = pb_real_of(parsed);
    return right;
}

/* No name has a space in it, so spaces part them too. */
static bool set_names(const char *value, pb_names *names, pb_error *error) {
    pb_names items;
    const bool parsed = pb_parse_names(value, &items, error);
    names->count = 0;
    for (int i = 0; parsed && i < items.count; i++) {
        char *rest = items.items[i];
        for (const char *name = NULL; (name = strtok_r(name ? NULL : rest, " ", &rest));) {
            pb_add_name(names, name);
        }
    }
    return parsed;
}

static bool apply(const flag *f, const char *value, pb_request *request, pb_error *error) {
    void *target = (char *)request + f->target;
    switch (f->kind) {
    case NAMES:
        return set_names(value, target, error);
    case AXIS:
        return pb_parse_values((int)f->target, value, &request->named[f->target], error);
    case CHAIN:
        return pb_parse_chain(value, target, error);
    case NUMBER:
        return set_number(value, target, error);
    case REAL:
        return set_real(value, target, error);
    case TEXT:
        *(const char **)target = value;
        return true;
    case SWITCH:
        *(bool *)target = true;
        return true;
    case MODE:
        break;
    }
    return set_mode(request, (pb_mode)f->target, error);
}

/* Reads the flag at argv[*at], and moves on past its value. */
static bool read_flag(int argc, char **argv, int *at, pb_request *request, pb_error *error) {
    const char *word = argv[(*at)++];
    char name[PB_ITEM_BYTES];
    flag found;
    const flag *f = &found;
    if (!find_flag(word, name, &found)) {
        return word[0] == '-' ? pb_fail(error, "unknown flag '%s'; see --help", word)
                              : pb_fail(error,
                                        "unexpected '%s': a list takes commas and no spaces, and "
                                        "an image goes after --input",
                                        word);
    }
    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 : "";
    if (!f->value && equals) {
        return pb_fail(error, "%s takes no value", f->name);
    }
    if (f->value && !equals && *at < argc && strncmp(argv[*at], "--", 2) != 0) {
        value = argv[(*at)++];
    }
    if (f->value && !*value) {
        return pb_fail(error, "%s needs a value: %s", f->name, f->help);
    }
    pb_add_name(&request->given, f->name);
    return apply(f, value, request, error) || pb_fail(error, "%s: %s", f->name, error->text);
}

/* `own`: a sweep's flag, and those that go with it besides the ones that go with any. */
static bool goes_alone(const pb_request *request, const char *own, pb_error *error) {
    const pb_names flags = pb_names_of(own);
    const pb_names others = pb_names_of("--op,--channels,--csv,--json,--diagnosis,--device,--quick,"
                                        "--energy,--lenient,--describe,--help");
    for (int i = 0; i < request->given.count; i++) {
        const char *given = request->given.items[i];
        if (pb_find_name(&flags, given) < 0 && pb_find_name(&others, given) < 0) {
            return pb_fail(error, "%s has its own cases, so %s does not go with it", flags.items[0],
                           given);
        }
    }
    return true;
}

static bool check_together(const pb_request *request, pb_error *error) {
    if (request->input && request->named[PB_PATTERN].count) {
        return pb_fail(error, "--input and --pattern both choose the image: give one of them");
    }
    if (request->csv && request->json && strcmp(request->csv, request->json) == 0) {
        return pb_fail(error, "--csv and --json name the same file, %s", request->csv);
    }
    if ((request->library && !goes_alone(request, "--library,--radius", error)) ||
        (request->range && !goes_alone(request, "--range,--size,--variant", error))) {
        return false;
    }
    if (request->ways && request->mode != PB_MODE_PROFILE && request->mode != PB_MODE_HELP) {
        return pb_fail(error, "--ways goes only with --profile");
    }
    const bool untimed = request->mode == PB_MODE_CHECK || request->mode == PB_MODE_PROFILE;
    if (untimed && (request->output || request->energy)) {
        return pb_fail(error, "%s does not go with --check or --profile",
                       request->output ? "--output" : "--energy");
    }
    return true;
}

bool pb_parse_flags(int argc, char **argv, pb_request *request, pb_error *error) {
    *request = (pb_request){.diagnosis = "."};
    pb_parse_chain(PB_USUAL_CHAIN, &request->chain, error);
    for (int at = 1; at < argc;) {
        if (!read_flag(argc, argv, &at, request, error)) {
            return false;
        }
    }
    return check_together(request, error);
}
