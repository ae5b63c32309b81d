/* The command line. */
#include "bench/cli/cli.h"

#include <stddef.h>
#include <string.h>

typedef enum { NAMES, AXIS, CHAIN, TEXT, NUMBER, REAL, SWITCH, MODE } kind;

typedef struct {
    const char *name;
    const char *value;
    kind kind;
    size_t target; /* where in the request; or the mode */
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
    {"--mask", "FILE", TEXT, AT(mask), "the mask, as rows of numbers"},
    {"--output", "FILE", TEXT, AT(output), "the result of one case: .png, .pgm, .ppm or .raw"},
    {"--csv", "FILE", TEXT, AT(csv), "a row for each case; - is standard output"},
    {"--json", "FILE", TEXT, AT(json), "the same rows with every sample, once the run ends"},
    {"--diagnosis", "DIR", TEXT, AT(diagnosis),
     "where a wrong result's image (.) and diagnosis go"},
    {"--device", "N", NUMBER, AT(device), "the GPU (0); see --cards"},
    {"--sms", "N", NUMBER, AT(sms), "run on so many multiprocessors (all)"},
    {"--tolerance", "X", REAL, AT(tolerance),
     "let your own kernel be off by so much; its rows say so"},
    {"--time-limit", "S", NUMBER, AT(time_limit),
     "seconds for a case of your own kernel (60); 0: none"},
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

/* All that some operation takes under this name. A user's operation comes last, and decides the
 * rest. */
static pb_param declaration_of(const char *name, pb_list *values) {
    pb_param found = {0};
    for (int i = 0; pb_op_at(i); i++) {
        const int axis = pb_find_axis(pb_op_at(i), name);
        if (axis >= 0) {
            found = pb_axis(axis < PB_PARAMS ? NULL : pb_op_at(i), axis);
            const pb_list own = pb_list_of(found.kind, found.values);
            for (int v = 0; v < own.count; v++) {
                pb_add_item(values, own.items[v]);
            }
        }
    }
    return found;
}

static void print_flag(FILE *to, const char *name, const char *value, const char *help) {
    const int width = fprintf(to, "  --%s %s ", pb_flag_of(name), value ? value : "");
    fprintf(to, "%*s%s\n", width < 20 ? 20 - width : 0, "", help ? help : "");
}

void pb_print_flags(FILE *to) {
    const pb_list axes = pb_axis_names(0);
    for (int i = 0; i < FLAGS; i++) {
        for (int a = 0; a < axes.count && flags[i].kind == CHAIN; a++) {
            pb_list values = {0};
            const pb_param param = declaration_of(axes.items[a], &values);
            print_flag(to, param.name, param.kind == PB_KIND_TRIPLE ? "A,B,C" : "LIST", param.help);
            for (int v = 0; v < values.count; v++) {
                fprintf(to, "%*s%s%s", v ? 1 : 21, v ? "," : "(", values.items[v],
                        v + 1 < values.count ? "" : ")\n");
            }
        }
        print_flag(to, flags[i].name + 2, flags[i].value, flags[i].help);
    }
}

bool pb_is_flag(const char *name) {
    bool found = false;
    for (int i = 0; i < FLAGS; i++) {
        found |= strcmp(flags[i].name + 2, name) == 0;
    }
    return found;
}

/* An axis's flag may have a dash for each underscore of its name. */
static bool find_flag(const char *word, flag *found) {
    char name[PB_ITEM_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    for (int i = 0; i < FLAGS; i++) {
        *found = flags[i];
        if (strcmp(found->name, strcmp(word, "-h") == 0 ? "--help" : name) == 0) {
            return true;
        }
    }
    if (strncmp(name, "--", 2) != 0) {
        return false;
    }
    for (char *dash = name + 2; (dash = strchr(dash, '-'));) {
        *dash = '_';
    }
    const pb_param param = declaration_of(name + 2, &(pb_list){0});
    *found = (flag){pb_item("%s", name), "LIST", AXIS, 0, param.help ? param.help : "a list"};
    return param.name != NULL;
}

/* Whether any operation could take the value. One that has other channels or radii is passed over
 * later, as --lenient may allow. */
static bool is_possible(const char *name, const char *value, pb_error *error) {
    pb_list known = {0};
    const pb_param param = declaration_of(name, &known);
    for (int i = 0; pb_op_at(i); i++) {
        const int axis = pb_find_axis(pb_op_at(i), name);
        if (axis >= 0 && pb_takes(axis < PB_PARAMS ? NULL : pb_op_at(i), axis, value, error)) {
            return true;
        }
    }
    return param.values && pb_require_item(&known, value, error);
}

static bool set_axis(const char *name, const char *text, pb_request *request, pb_error *error) {
    const pb_param param = declaration_of(name, &(pb_list){0});
    pb_list items;
    if (request->axes.count == PB_MAX_NAMED) {
        return pb_fail(error, "at most %d axes can be named", PB_MAX_NAMED);
    }
    pb_add_item(&request->axes, param.name);
    pb_list *values = &request->named[pb_find_item(&request->axes, name)];
    values->count = 0;
    bool right = pb_parse_list(param.kind == PB_KIND_BLOCK ? PB_KIND_NAME : param.kind, text, false,
                               &items, error);
    for (int i = 0; right && i < items.count; i++) {
        const bool all = param.kind == PB_KIND_BLOCK && strcmp(items.items[i], "all") == 0;
        pb_list own;
        right = pb_parse_list(param.kind, all ? PB_ALL_BLOCKS : items.items[i], false, &own, error);
        for (int v = 0; right && v < own.count; v++) {
            right = is_possible(name, own.items[v], error) &&
                    (pb_add_item(values, own.items[v]) ||
                     pb_fail(error, "with `all`, that is more than %d items", PB_MAX_ITEMS));
        }
    }
    return right;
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

static bool set_number(kind sort, const char *value, void *target, pb_error *error) {
    pb_list items;
    if (!pb_parse_list(sort == REAL ? PB_KIND_REAL : PB_KIND_WHOLE, value, true, &items, error)) {
        return false;
    }
    const double number = pb_nth_number(items.items[0], 0);
    if (sort == REAL) {
        *(double *)target = number;
    } else {
        *(int *)target = (int)number;
    }
    if (items.count > 1) {
        return pb_fail(error, "'%s' is more than one number; decimals take a point", value);
    }
    return number > 0 || (number == 0 && sort == NUMBER) ||
           pb_fail(error, "'%s' is %s", value, sort == REAL ? "not a positive number" : "negative");
}

/* No name has a space in it, so spaces part them too. */
static bool set_names(const char *value, pb_list *names, pb_error *error) {
    pb_list items;
    const bool parsed = pb_parse_list(PB_KIND_NAME, value, false, &items, error);
    names->count = 0;
    for (int i = 0; parsed && i < items.count; i++) {
        for (const char *name = items.items[i]; *name; name += strspn(name, " ")) {
            const size_t length = strcspn(name, " ");
            pb_add_item(names, pb_item("%.*s", (int)length, name));
            name += length;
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
        return set_axis(f->name + 2, value, request, error);
    case CHAIN:
        return pb_parse_chain(value, target, error);
    case NUMBER:
    case REAL:
        return set_number(f->kind, value, target, error);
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
    flag found;
    const flag *f = &found;
    if (!find_flag(word, &found)) {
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
    pb_add_item(&request->given, f->name);
    return apply(f, value, request, error) || pb_fail(error, "%s: %s", f->name, error->text);
}

/* `own`: a sweep's flag, and those that go with it besides the ones that go with any. */
static bool goes_alone(const pb_request *request, const char *own, pb_error *error) {
    const pb_list flags = pb_names_of(own);
    const pb_list others = pb_names_of("--op,--channels,--csv,--json,--diagnosis,--device,--quick,"
                                       "--sms,--energy,--lenient,--describe,--help");
    for (int i = 0; i < request->given.count; i++) {
        const char *given = request->given.items[i];
        if (!pb_has_item(&flags, given) && !pb_has_item(&others, given)) {
            return pb_fail(error, "%s has its own cases, so %s does not go with it", flags.items[0],
                           given);
        }
    }
    return true;
}

static bool check_together(const pb_request *request, pb_error *error) {
    if (request->input && pb_is_named(request, PB_PATTERN)) {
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
    *request = (pb_request){.diagnosis = ".", .time_limit = 60};
    pb_parse_chain(PB_USUAL_CHAIN, &request->chain, error);
    for (int at = 1; at < argc;) {
        if (!read_flag(argc, argv, &at, request, error)) {
            return false;
        }
    }
    return check_together(request, error);
}
