/* What a request asks of each operation. */
#include "bench/plan/plan.h"

#include "kernels/registry.h"

#include <string.h>

static bool is_chosen(const pb_list *named, const char *name) {
    return named->count == 0 || pb_has_item(named, name);
}

static bool names_one_of_yours(const pb_request *request) {
    bool named = false;
    for (int i = 0; pb_variant_at(i); i++) {
        named |= pb_variant_at(i)->role == PB_USER &&
                 pb_has_item(&request->variants, pb_variant_at(i)->name);
    }
    return named;
}

/* The reference is what others are checked against, and no profiler sees it, so those modes take
 * `cpu` only by name. */
static bool is_wanted(const pb_request *request, const pb_op *op, const pb_variant *variant) {
    const bool untimed = request->mode == PB_MODE_CHECK || request->mode == PB_MODE_PROFILE;
    if (request->yours && variant->role == PB_USER && !names_one_of_yours(request)) {
        return true;
    }
    if (request->variants.count) {
        return is_chosen(&request->variants, variant->name);
    }
    if (request->yours) {
        return !untimed && !pb_is_costly(variant) &&
               (variant->role == PB_TUNED || variant->role == PB_PEER ||
                strcmp(variant->name, pb_baseline_of(op)) == 0);
    }
    return !untimed || variant->role != PB_CPU;
}

/* None where the request leaves the operation out. */
static pb_variants wanted_variants(const pb_request *request, const pb_op *op) {
    const pb_variants all = pb_all_variants(op);
    pb_variants wanted = {0};
    bool has_yours = false;
    for (int i = 0; i < all.count && is_chosen(&request->ops, op->name); i++) {
        if (is_wanted(request, op, all.items[i])) {
            has_yours |= all.items[i]->role == PB_USER;
            wanted.items[wanted.count++] = all.items[i];
        }
    }
    wanted.count = request->yours && !has_yours ? 0 : wanted.count;
    return wanted;
}

/* Whether a flag may be meant for this operation. Within one command, whichever variants are
 * chosen. */
static bool is_asked_of(const pb_request *request, const pb_op *op) {
    return request->command ? is_chosen(&request->ops, op->name)
                            : wanted_variants(request, op).count > 0;
}

static bool all_known(const char *flag, const pb_list *named, const pb_list *known,
                      pb_error *error) {
    for (int i = 0; i < named->count; i++) {
        if (!pb_require_item(known, named->items[i], error)) {
            return pb_fail(error, "%s: %s", flag, error->text);
        }
    }
    return true;
}

static bool names_are_known(const pb_request *request, pb_error *error) {
    pb_list ops = {0};
    pb_list variants = {0};
    bool has_mask = false;
    bool has_images = false;
    bool has_chain = false;
    PB_FOR_EACH_OP(op, request) {
        const pb_variants own = pb_all_variants(op);
        const bool chosen = is_chosen(&request->ops, op->name);
        pb_add_item(&ops, op->name);
        for (int i = 0; i < own.count && chosen; i++) {
            pb_add_item(&variants, own.items[i]->name);
        }
        has_mask |= op->mask && is_asked_of(request, op);
        has_images |= !op->probe;
        has_chain |= op->stages && chosen;
    }
    if (!has_images && (request->input || pb_is_named(request, PB_PATTERN) || request->output ||
                        request->mode == PB_MODE_GRID)) {
        return pb_fail(error, "this binary measures the card and has no images: --input, "
                              "--pattern, --output and --grid do not apply");
    }
    if (!has_chain && pb_has_item(&request->given, "--chain")) {
        return pb_fail(error, "--chain is for pixbench-" PB_FRAMES_NAME);
    }
    if (has_chain && request->command && request->output) {
        return pb_fail(error, "--output: a stream has no one result; ask its operations in turn");
    }
    return all_known("--op", &request->ops, &ops, error) &&
           all_known("--variant", &request->variants, &variants, error) &&
           (!request->mask || has_mask || pb_fail(error, "--mask: this operation has no mask"));
}

/* As pb_takes, beside the request's other flags. */
static bool takes(const pb_request *request, const pb_op *op, int axis, const char *value,
                  pb_error *why) {
    if (axis < 0 || !pb_takes(op, axis, value, why)) {
        return axis < 0 && pb_fail(why, "this operation has no such choice");
    }
    if (axis == PB_RADIUS && op->mask && request->mask &&
        pb_whole_of(value) != request->mask_radius) {
        return pb_fail(why, "the mask in %s has radius %d, not %s", request->mask,
                       request->mask_radius, value);
    }
    const pb_param param = pb_axis(op, axis);
    return !param.radius || pb_is_named(request, PB_RADIUS) ||
           param.radius(value) <= op->radius.most ||
           pb_fail(why, "%s needs a radius above the limit of %d; give a --radius", value,
                   op->radius.most);
}

/* Whether some chosen operation takes the value. If none does, each different reason is given. */
static bool is_taken(const pb_request *request, const char *name, const char *value,
                     pb_error *error) {
    int reasons = 0;
    pb_fail(error, "--%s:", pb_flag_of(name));
    PB_FOR_EACH_OP(op, request) {
        pb_error why;
        if (!is_asked_of(request, op)) {
            continue;
        }
        if (takes(request, op, pb_find_axis(op, name), value, &why)) {
            return true;
        }
        if (!strstr(error->text, why.text)) {
            pb_fail(error, "%s%s %s (%s)", error->text, reasons++ ? ";" : "", why.text, op->name);
        }
    }
    return reasons == 0;
}

bool pb_applies(const pb_request *request, pb_error *error) {
    bool valid = names_are_known(request, error);
    for (int n = 0; n < request->axes.count; n++) {
        for (int i = 0; valid && i < request->named[n].count; i++) {
            valid = is_taken(request, request->axes.items[n], request->named[n].items[i], error);
        }
    }
    return valid;
}

/* A file keeps its size, and its channels if it can, or else gets 3 if it can. A mask has a radius.
 */
static void follow_files(const pb_request *request, const pb_op *op, pb_list values[PB_AXES]) {
    const pb_image own = request->input_shape;
    const pb_list taken = pb_swept_values(op, PB_CHANNELS);
    if (op->probe) {
        values[PB_PATTERN] = pb_one_item("noise");
        values[PB_CHANNELS] = taken;
    } else if (request->input) {
        const char *channels = pb_item("%d", own.channels);
        const char *other = pb_has_item(&taken, "3") ? "3" : taken.items[0];
        values[PB_PATTERN] = pb_one_item("file");
        if (!pb_is_named(request, PB_SIZE)) {
            values[PB_SIZE] = pb_one_item(pb_size_item((pb_extent){own.width, own.height}));
        }
        if (!pb_is_named(request, PB_CHANNELS)) {
            values[PB_CHANNELS] = pb_one_item(pb_has_item(&taken, channels) ? channels : other);
        }
    }
    if (!op->radius.most || (op->mask && request->mask)) {
        values[PB_RADIUS] = pb_one_item(pb_item("%d", op->radius.most ? request->mask_radius : 0));
    }
}

/* The rivals keep to the same cases. */
static void fix_axes_not_passed(const pb_request *request, pb_selection *selection) {
    pb_list *values = selection->values;
    unsigned untold = 0;
    for (int i = 0; i < selection->variants.count; i++) {
        untold |= selection->variants.items[i]->untold;
    }
    if (untold & PB_UNTOLD_CHANNELS && !pb_is_named(request, PB_CHANNELS)) {
        values[PB_CHANNELS] = pb_one_item(pb_swept_values(selection->op, PB_CHANNELS).items[0]);
    }
    if (selection->op->radius.listed_only) {
        values[PB_RADIUS] = pb_selected(selection, PB_RADIUS);
    }
    if (untold & PB_UNTOLD_RADIUS && values[PB_RADIUS].count == 0) {
        values[PB_RADIUS] = pb_one_item(pb_item("%d", selection->op->radius.usual));
    }
    if (untold & PB_UNTOLD_PITCH && values[PB_LAYOUT].count == 0) {
        values[PB_LAYOUT] = pb_one_item("packed");
    }
}

bool pb_select(const pb_request *request, const pb_op *op, pb_selection *selection) {
    *selection = (pb_selection){op, .variants = wanted_variants(request, op)};
    pb_list *values = selection->values;
    for (int n = 0; n < request->axes.count; n++) {
        const int axis = pb_find_axis(op, request->axes.items[n]);
        for (int i = 0; axis >= 0 && i < request->named[n].count; i++) {
            pb_error why;
            if (takes(request, op, axis, request->named[n].items[i], &why)) {
                pb_add_item(&values[axis], request->named[n].items[i]);
            }
        }
        if (axis >= 0 && pb_axis(op, axis).radius && !pb_is_named(request, PB_RADIUS)) {
            values[PB_RADIUS] = pb_one_item(pb_item("%d", PB_IMPLIED_RADIUS));
        }
    }
    follow_files(request, op, values);
    bool any = selection->variants.count > 0 && (pb_has_images(op) || !request->output);
    for (int n = 0; n < request->axes.count; n++) {
        const int axis = pb_find_axis(op, request->axes.items[n]);
        any &= axis >= 0 && values[axis].count > 0;
    }
    fix_axes_not_passed(request, selection);
    return any;
}
