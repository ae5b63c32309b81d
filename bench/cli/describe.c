/* Every string comes from the catalogue or is a checked name, so none needs escaping. */
#include "bench/cli/describe.h"

#include "bench/plan/choices.h"
#include "bench/plan/labels.h"

#include <stdio.h>

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static void print_names(const char *key, const pb_names *names) {
    printf("\"%s\": [", key);
    for (int i = 0; i < names->count; i++) {
        printf("%s\"%s\"", i ? ", " : "", names->items[i]);
    }
    putchar(']');
}

static void print_swept(const pb_operation *operation) {
    for (int axis = 0; axis < PB_CHOICES; axis++) {
        const pb_values values = pb_swept_values(axis, operation);
        pb_names labels = {0};
        for (int i = 0; i < values.count; i++) {
            pb_add_name(&labels, pb_label_value(axis, values.items[i]).text);
        }
        fputs(axis ? ", " : "\"swept\": {", stdout);
        print_names(pb_axes[axis].name, &labels);
    }
    putchar('}');
}

static void print_usual(const pb_op *op) {
    for (int axis = PB_CHOICES; axis < pb_axis_count; axis++) {
        printf("%s\"%s\": \"%s\"", axis > PB_CHOICES ? ", " : ", \"usual\": {", pb_axes[axis].name,
               pb_label_choice(axis, &(pb_problem){.op = op}).text);
    }
    putchar('}');
}

/* Of the input and the output, with the usual channels. */
static void print_types(const pb_operation *operation) {
    static const char *const names[] = {[PB_U8] = "u8", [PB_F32] = "f32", [PB_U32] = "u32"};
    const int channels = pb_swept_values(PB_CHANNELS, operation).items[0].x;
    const pb_args args =
        pb_problem_shapes(&(pb_problem){operation->op, .size = {1, 1}, .channels = channels});
    printf(", \"types\": [\"%s\", \"%s\"]", names[args.in.type], names[args.out.type]);
}

static void print_operation(const pb_operation *each, const pb_plan *plan) {
    const pb_op *op = each->op;
    printf(
        "  {\"name\": \"%s\", \"command\": \"%s\", \"probe\": %s, \"on_host\": %s, \"mask\": %s, "
        "\"radius\": %d, \"radius_unit\": \"%s\", \"channels\": [%s], \"baseline\": \"%s\", "
        "\"stage\": \"%s\", \"headline\": [%s], ",
        op->name, each->command, truth(each->probe), truth(op->crosses_bus), truth(op->has_mask),
        each->radius, each->radius_unit ? each->radius_unit : "pixels", op->channels,
        pb_baseline_of(each), each->stage ? each->stage : "", each->headline ? each->headline : "");
    pb_names names = pb_names_of(each->channel_names);
    print_names("channel_names", &names);
    fputs(", ", stdout);
    print_swept(each);
    print_usual(op);
    print_types(each);
    names.count = 0;
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->cases[i].problem.op == op) {
            pb_add_name(&names, pb_role_name(plan->cases[i].variant->role));
        }
    }
    fputs(", ", stdout);
    print_names("planned", &names);
    putchar('}');
}

void pb_describe(const pb_request *request, const pb_plan *plan) {
    putchar('{');
    print_names("given", &request->given);
    printf(", \"cases\": %zu,\n \"operations\": [", plan->count);
    PB_FOR_EACH_OPERATION(each, request->command) {
        puts(each == pb_next_operation(request->command, NULL) ? "" : ",");
        print_operation(each, plan);
    }
    puts("\n ]}");
}
