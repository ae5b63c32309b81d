/* Checks what operations declare, before anything relies on it. */
#include "bench/cli/cli.h"

#include "bench/report/rows.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 20 };

static bool is_name(const char *name, pb_error *error) {
    return (*name >= 'a' && strlen(name) <= LONGEST_NAME &&
            !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")]) ||
           pb_fail(error,
                   "'%s' is no name: that is a lower-case letter, and up to %d more letters, "
                   "digits and underscores",
                   name, LONGEST_NAME - 1);
}

/* Whether no flag, no axis and no other column has the name. */
static bool is_free(const pb_op *op, int axis, const char *name, pb_error *error) {
    char *header = NULL;
    size_t size = 0;
    int uses =
        pb_is_flag(name) + (pb_find_axis(NULL, name) >= 0) + (pb_find_axis(op, name) != axis);
    FILE *stream = open_memstream(&header, &size);
    if (stream) {
        pb_print_header(stream);
        fclose(stream);
    }
    for (const char *at = header; at && *at; at += strcspn(at, ",\n") + 1) {
        uses += strcspn(at, ",\n") == strlen(name) && strncmp(at, name, strlen(name)) == 0;
    }
    free(header);
    return uses <= 1 ||
           pb_fail(error, "'%s' is taken by a flag or a column; choose another name", name);
}

static bool takes_all(const pb_op *op, int axis, const char *text, pb_error *error) {
    pb_list list;
    bool right = pb_parse_list(pb_axis(op, axis).kind, text, false, &list, error);
    for (int i = 0; right && i < list.count; i++) {
        right = pb_takes(op, axis, list.items[i], error) &&
                (axis >= PB_PARAMS || pb_takes(NULL, axis, list.items[i], error));
    }
    return right;
}

static bool axis_is_sound(const pb_op *op, int axis, pb_error *error) {
    const pb_param a = pb_axis(op, axis);
    const bool radius = axis == PB_RADIUS;
    const char *const lists[] = {a.values,
                                 a.usual,
                                 a.swept,
                                 a.checked,
                                 a.opencv,
                                 a.suspects,
                                 radius ? op->radius.extra : NULL,
                                 radius ? op->headline : NULL,
                                 radius ? pb_item("%d,%d", op->radius.usual, op->radius.shown)
                                        : NULL};
    bool right = pb_parse_list(a.kind, a.values, false, &(pb_list){0}, error);
    for (size_t i = 0; right && i < sizeof lists / sizeof *lists; i++) {
        right = takes_all(op, axis, lists[i], error);
    }
    if (right && a.name && axis >= PB_PARAMS && axis < PB_BATCH && !a.choice) {
        right = is_name(a.name, error) && is_free(op, axis, a.name, error);
    }
    return right || pb_fail(error, "%s: %s", a.name, error->text);
}

static bool is_sound(int index, pb_error *error) {
    const pb_op *op = pb_op_at(index);
    int params = 0;
    while (op->params && op->params[params].name) {
        params++;
    }
    if (!op->name || !op->reference || params > PB_MAX_PARAMS) {
        return pb_fail(error, "it needs .name and .reference, and has at most %d parameters",
                       PB_MAX_PARAMS);
    }
    if (op->mask && op->radius.most > PB_MAX_MASK_RADIUS) {
        return pb_fail(error, "a mask has a radius of at most %d", PB_MAX_MASK_RADIUS);
    }
    bool taken = strcmp(op->name, PB_FRAMES_NAME) == 0;
    for (int other = 0; other < index; other++) {
        taken |= strcmp(op->name, pb_op_at(other)->name) == 0 ||
                 (!op->rank && strcmp(pb_command(op), pb_command(pb_op_at(other))) == 0);
    }
    bool right = is_name(op->name, error) && is_name(pb_command(op), error) &&
                 (!taken || pb_fail(error, "its name is taken; give it another"));
    for (int axis = 0; axis < PB_AXES && right; axis++) {
        right = axis_is_sound(op, axis, error);
    }
    return right;
}

bool pb_operations_are_sound(pb_error *error) {
    for (int i = 0; pb_op_at(i); i++) {
        if (!is_sound(i, error)) {
            const char *name = pb_op_at(i)->name;
            return pb_fail(error, "the operation '%s': %s", name ? name : "", error->text);
        }
    }
    return true;
}
