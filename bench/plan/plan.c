#include "bench/plan/plan.h"

#include "kernels/registry.h"

#include <stdlib.h>
#include <string.h>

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
    if (!request->lenient && !pb_applies(request, error)) {
        return false;
    }
    PB_FOR_EACH_OP(op, request) {
        pb_selection selection;
        if (!pb_select(request, op, &selection) ||
            (op->stages && (request->library || request->range))) {
            continue;
        }
        if (!can_be_told(&selection, error)) {
            pb_plan_free(plan);
            return false;
        }
        if (request->output && request->ops.count == 0) {
            /* The last operation that applies. */
            if (plan->count && op->last_resort) {
                continue;
            }
            plan->count = 0;
        }
        if (op->stages) {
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
