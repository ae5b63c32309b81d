#include "bench/plan/plan.h"

#include "bench/plan/check.h"
#include "bench/plan/frames.h"
#include "bench/plan/library.h"
#include "bench/plan/range.h"
#include "bench/plan/sweep.h"
#include "kernels/registry.h"

#include <stdlib.h>
#include <string.h>

static bool is_chosen(const pb_names *named, const char *name) {
    return named->count == 0 || pb_find_name(named, name) >= 0;
}

static bool names_one_of_yours(const pb_request *request) {
    PB_FOR_EACH_OPERATION(each, NULL) {
        const pb_variants all = pb_variants_of(each->op, false);
        for (int i = 0; i < all.count; i++) {
            if (all.items[i]->role == PB_USER &&
                pb_find_name(&request->variants, all.items[i]->name) >= 0) {
                return true;
            }
        }
    }
    return false;
}

/* The reference is what others are checked against, and no profiler sees it, so those modes take
 * `cpu` only by name. */
static bool is_wanted(const pb_request *request, const pb_operation *operation,
                      const pb_variant *variant) {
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
                strcmp(variant->name, pb_baseline_of(operation)) == 0);
    }
    return !untimed || variant->role != PB_CPU;
}

/* None where the request leaves the operation out. */
static pb_variants wanted_variants(const pb_request *request, const pb_operation *operation) {
    const pb_variants all = pb_all_variants(operation);
    pb_variants wanted = {0};
    bool has_yours = false;
    for (int i = 0; i < all.count && is_chosen(&request->ops, operation->op->name); i++) {
        if (is_wanted(request, operation, all.items[i])) {
            has_yours |= all.items[i]->role == PB_USER;
            wanted.items[wanted.count++] = all.items[i];
        }
    }
    wanted.count = request->yours && !has_yours ? 0 : wanted.count;
    return wanted;
}

/* Whether a flag may be meant for this operation. Within one command, whichever variants are
 * chosen. */
static bool is_asked_of(const pb_request *request, const pb_operation *operation) {
    return request->command ? is_chosen(&request->ops, operation->op->name)
                            : wanted_variants(request, operation).count > 0;
}

static bool all_known(const char *flag, const pb_names *named, const pb_names *known,
                      pb_error *error) {
    for (int i = 0; i < named->count; i++) {
        if (!pb_require_name(known, named->items[i], error)) {
            return pb_fail(error, "%s: %s", flag, error->text);
        }
    }
    return true;
}

static bool names_are_known(const pb_request *request, pb_error *error) {
    pb_names ops = {0};
    pb_names variants = {0};
    bool has_mask = false;
    bool has_images = false;
    bool has_chain = false;
    PB_FOR_EACH_OPERATION(each, request->command) {
        const pb_variants own = pb_all_variants(each);
        const bool chosen = is_chosen(&request->ops, each->op->name);
        pb_add_name(&ops, each->op->name);
        for (int i = 0; i < own.count && chosen; i++) {
            pb_add_name(&variants, own.items[i]->name);
        }
        has_mask |= each->op->has_mask && is_asked_of(request, each);
        has_images |= !each->probe;
        has_chain |= each->op == &pb_op_frames && chosen;
    }
    if (!has_images && (request->input || request->named[PB_PATTERN].count || request->output ||
                        request->mode == PB_MODE_GRID)) {
        return pb_fail(error, "this binary measures the card and has no images: --input, "
                              "--pattern, --output and --grid do not apply");
    }
    if (!has_chain && pb_find_name(&request->given, "--chain") >= 0) {
        return pb_fail(error, "--chain is for the operation frames, of pixbench-frames");
    }
    if (has_chain && request->command && request->output) {
        return pb_fail(error, "--output: a stream has no one result; ask its operations in turn");
    }
    return all_known("--op", &request->ops, &ops, error) &&
           all_known("--variant", &request->variants, &variants, error) &&
           (!request->mask || has_mask || pb_fail(error, "--mask: this operation has no mask"));
}

/* Whether some chosen operation takes the value. If none does, each different reason is given. */
static bool is_taken(const pb_request *request, int axis, pb_extent value, pb_error *error) {
    int reasons = 0;
    pb_fail(error, "--%s:", pb_axes[axis].name);
    PB_FOR_EACH_OPERATION(each, request->command) {
        pb_error why;
        if (!is_asked_of(request, each)) {
            continue;
        }
        if (pb_takes(axis, request, each->op, value, &why)) {
            return true;
        }
        if (!strstr(error->text, why.text)) {
            pb_fail(error, "%s%s %s (%s)", error->text, reasons++ ? ";" : "", why.text,
                    each->op->name);
        }
    }
    return reasons == 0;
}

static bool is_valid(const pb_request *request, pb_error *error) {
    bool valid = names_are_known(request, error);
    for (int axis = 0; axis < pb_axis_count; axis++) {
        for (int i = 0; valid && i < request->named[axis].count; i++) {
            valid = is_taken(request, axis, request->named[axis].items[i], error);
        }
    }
    return valid;
}

static unsigned untold_among(const pb_variants *variants) {
    unsigned untold = 0;
    for (int i = 0; i < variants->count; i++) {
        untold |= variants->items[i]->untold;
    }
    return untold;
}

/* The rivals keep to the same cases. */
static void fix_axes_not_passed(const pb_request *request, pb_selection *selection) {
    const unsigned untold = untold_among(&selection->variants);
    pb_values *values = selection->values;
    if (untold & PB_UNTOLD_CHANNELS && request->named[PB_CHANNELS].count == 0) {
        values[PB_CHANNELS] = pb_swept_values(PB_CHANNELS, selection->operation);
        values[PB_CHANNELS].count = 1;
    }
    if (untold & PB_UNTOLD_RADIUS && values[PB_RADIUS].count == 0) {
        values[PB_RADIUS] = pb_one_value(selection->operation->radius, 0);
    }
    if (untold & PB_UNTOLD_PITCH && values[PB_LAYOUT].count == 0) {
        values[PB_LAYOUT] = pb_one_value(PB_PACKED, 0);
    }
}

/* False where the request leaves this operation nothing to do. */
static bool select_from(const pb_request *request, const pb_operation *operation,
                        pb_selection *selection) {
    *selection = (pb_selection){operation, .variants = wanted_variants(request, operation)};
    bool any = selection->variants.count > 0 && (pb_has_images(operation) || !request->output);
    for (int axis = 0; axis < pb_axis_count; axis++) {
        const pb_axis *a = &pb_axes[axis];
        const pb_values *named = &request->named[axis];
        pb_values *kept = &selection->values[axis];
        for (int i = 0; i < named->count; i++) {
            pb_error why;
            if (pb_takes(axis, request, operation->op, named->items[i], &why)) {
                kept->items[kept->count++] = named->items[i];
            }
        }
        if (a->override) {
            a->override(request, operation, kept);
        }
        any &= named->count == 0 || kept->count > 0;
    }
    fix_axes_not_passed(request, selection);
    return any;
}

/* One value may be the kernel's own. Several cannot all be. */
static bool can_be_told(const pb_selection *selection, pb_error *error) {
    for (int i = 0; i < selection->variants.count; i++) {
        const pb_variant *variant = selection->variants.items[i];
        if (variant->untold & PB_UNTOLD_RADIUS && selection->values[PB_RADIUS].count > 1) {
            return pb_fail(error, "--radius: %s is not told the radius, so name only its own",
                           variant->name);
        }
        if (variant->untold & PB_UNTOLD_CHANNELS && !variant->interpreted &&
            selection->values[PB_CHANNELS].count > 1) {
            return pb_fail(error, "--channels: %s is not told the channels, so name only its own",
                           variant->name);
        }
    }
    return true;
}

static bool grant_tolerance(const pb_request *request, pb_plan *plan, pb_error *error) {
    if (request->tolerance == 0) {
        return true;
    }
    int count = 0;
    while (pb_variant_at(count)) {
        count++;
    }
    plan->tolerant = calloc((size_t)count + 1, sizeof *plan->tolerant);
    plan->out_of_memory |= !plan->tolerant;
    bool used = request->lenient;
    for (int v = 0; v < count && plan->tolerant; v++) {
        plan->tolerant[v] = pb_tolerant(pb_variant_at(v), request->tolerance);
        for (size_t i = 0; i < plan->count; i++) {
            if (plan->cases[i].variant == pb_variant_at(v) && pb_variant_at(v)->role == PB_USER) {
                plan->cases[i].variant = &plan->tolerant[v];
                used = true;
            }
        }
    }
    return used || pb_fail(error, "--tolerance is for your own kernels, and this run has none");
}

/* A build without CUDA has no variant to check or profile but `cpu`, and no probe at all. */
static bool is_sound(const pb_request *request, const pb_plan *plan, pb_error *error) {
    if (plan->out_of_memory) {
        return pb_fail(error, "the lists make more cases than fit in memory");
    }
    if (request->output && plan->count > 1) {
        return pb_fail(error,
                       "--output takes one case, and these flags select %zu: give each one value",
                       plan->count);
    }
    return plan->count > 0 || request->lenient || request->variants.count == 0 ||
           pb_fail(error, "no operation takes all of these flags together; see --list and --help");
}

static bool assign_ways(const char *ways, pb_plan *plan, pb_error *error) {
    for (size_t i = 0; ways && i < plan->count; i++) {
        const size_t length = strcspn(ways, "|");
        plan->cases[i].way = length ? ways : NULL;
        ways = ways[length] ? ways + length + 1 : NULL;
    }
    return !ways || pb_fail(error, "--ways names more ways than there are cases, %zu", plan->count);
}

bool pb_plan_make(const pb_request *request, pb_plan *plan, pb_error *error) {
    *plan = (pb_plan){0};
    if (!request->lenient && !is_valid(request, error)) {
        return false;
    }
    PB_FOR_EACH_OPERATION(each, request->command) {
        pb_selection selection;
        if (!select_from(request, each, &selection)) {
            continue;
        }
        if (!can_be_told(&selection, error)) {
            pb_plan_free(plan);
            return false;
        }
        if (request->output && request->ops.count == 0) {
            plan->count = 0; /* the last operation that applies */
        }
        if (each->op == &pb_op_frames) {
            pb_plan_frames(&selection, request, plan);
        } else if (request->mode == PB_MODE_CHECK) {
            pb_plan_checks(&selection, request->quick, plan);
        } else if (request->library) {
            pb_plan_library(&selection, plan);
        } else if (request->range) {
            pb_plan_range(&selection, plan);
        } else {
            pb_plan_sweep(&selection, request, plan);
        }
    }
    if (!grant_tolerance(request, plan, error) || !is_sound(request, plan, error) ||
        !assign_ways(request->ways, plan, error)) {
        pb_plan_free(plan);
        return false;
    }
    return true;
}
