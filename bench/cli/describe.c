/* --describe. Every string is a checked name or an item of a list, but for those that are quoted.
 */
#include "bench/cli/cli.h"

#include "bench/plan/case.h"
#include "bench/report/rows.h"

#include <stdio.h>

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static void print_text(const char *key, const char *text) {
    printf("\"%s\": ", key);
    pb_print_json_string(stdout, text ? text : "");
}

static void print_list(const char *key, const pb_list *list) {
    printf("\"%s\": [", key);
    for (int i = 0; i < list->count; i++) {
        fputs(i ? ", " : "", stdout);
        pb_print_json_string(stdout, list->items[i]);
    }
    putchar(']');
}

static void print_axes(const pb_op *op) {
    const pb_list choices = pb_axis_names(PB_CHOICES);
    for (int axis = 0; axis < PB_CHOICES; axis++) {
        const pb_list values = pb_swept_values(op, axis);
        fputs(axis ? ", " : "\"swept\": {", stdout);
        print_list(pb_axis(op, axis).name, &values);
    }
    for (int i = 0; i < choices.count; i++) {
        const int axis = pb_find_axis(op, choices.items[i]);
        fputs(i ? ", " : "}, \"usual\": {", stdout);
        print_text(choices.items[i], axis < 0 ? NULL : pb_axis(op, axis).usual);
    }
    static const char *const kinds[] = {"name", "whole", "real", "triple",
                                        "size", "block", "range"};
    fputs("}, \"params\": {", stdout);
    for (const pb_param *param = op->params; param && param->name; param++) {
        printf("%s\"%s\": \"%s\"", param == op->params ? "" : ", ", param->name,
               kinds[param->kind]);
    }
    putchar('}');
}

/* The types are those of the first planned case, on an image that is large enough for any window
 * but not slow for a reference. */
static void print_plan(const pb_op *op, const pb_plan *plan) {
    pb_problem first = pb_usual_problem(op, (pb_extent){0});
    pb_list roles = {0};
    for (const pb_case *item = plan->cases; item < plan->cases + plan->count; item++) {
        if (item->problem.op == op) {
            first = roles.count ? first : item->problem;
            pb_add_item(&roles, pb_role_name(item->variant->role));
        }
    }
    first.size = (pb_extent){96 + 2 * first.radius, 64 + 2 * first.radius};
    const pb_args args = pb_args_of(&first);
    printf(", \"types\": [\"%s\", \"%s\"], ", pb_types[args.in.type].name,
           pb_types[args.out.type].name);
    print_list("planned", &roles);
}

static void print_operation(const pb_op *op, const pb_plan *plan) {
    const pb_list channel_names = pb_names_of(op->channel_names);
    printf(
        "  {\"name\": \"%s\", \"command\": \"%s\", \"probe\": %s, \"on_host\": %s, \"mask\": %s, "
        "\"radius\": %d, \"channels\": [%s], \"headline\": [%s], ",
        op->name, pb_command(op), truth(op->probe), truth(op->crosses_pcie), truth(op->mask),
        op->radius.usual, pb_axis(op, PB_CHANNELS).swept, op->headline ? op->headline : "");
    const char *const texts[][2] = {{"radius_unit", op->radius.unit ? op->radius.unit : "pixels"},
                                    {"baseline", pb_baseline_of(op)},
                                    {"stage", op->stage}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        print_text(texts[i][0], texts[i][1]);
        fputs(", ", stdout);
    }
    print_list("channel_names", &channel_names);
    fputs(", ", stdout);
    print_axes(op);
    print_plan(op, plan);
    putchar('}');
}

void pb_describe(const pb_request *request, const pb_plan *plan) {
    putchar('{');
    print_list("given", &request->given);
    printf(", \"cases\": %zu,\n \"operations\": [", plan->count);
    PB_FOR_EACH_OP(op, request) {
        puts(op == pb_next_op(request, NULL) ? "" : ",");
        print_operation(op, plan);
    }
    puts("\n ]}");
}
