#include "kernels/registry.h"

#include <stdio.h>
#include <string.h>

enum { CAPACITY = 512 };

static const pb_variant *variants[CAPACITY];
static int count;
static char problem[256];

static int role_order(pb_role role) {
    return role == PB_USER ? PB_PROBE + 1 : (int)role;
}

static bool comes_before(const pb_variant *a, const pb_variant *b) {
    if (a->role != b->role) {
        return role_order(a->role) < role_order(b->role);
    }
    return a->rung != b->rung ? a->rung < b->rung : strcmp(a->name, b->name) < 0;
}

static const char *fault(const pb_variant *variant) {
    const char *name = variant->name;
    if (!variant->op || !name || !variant->launch) {
        return "needs .op, .name and .launch";
    }
    if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")]) {
        return "needs a name of lower-case letters, digits and underscores";
    }
    if (strcmp(name, "cpu") == 0 || pb_find_variant(variant->op, name)) {
        return "has a name that is taken; give it another";
    }
    return count == CAPACITY ? "is one too many for a binary" : NULL;
}

void pb_register(const pb_variant *variant) {
    const char *why = fault(variant);
    if (why) {
        if (!*problem) {
            snprintf(problem, sizeof problem, "the variant '%s' %s",
                     variant->name ? variant->name : "", why);
        }
        return;
    }
    int at = count++;
    for (; at > 0 && comes_before(variant, variants[at - 1]); at--) {
        variants[at] = variants[at - 1];
    }
    variants[at] = variant;
}

void pb_unregister(const pb_variant *variant) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (variants[i] != variant) {
            variants[kept++] = variants[i];
        }
    }
    count = kept;
    *problem = '\0';
}

const pb_variant *pb_find_variant(const char *op, const char *name) {
    for (int i = 0; i < count; i++) {
        if (strcmp(variants[i]->op, op) == 0 && strcmp(variants[i]->name, name) == 0) {
            return variants[i];
        }
    }
    return NULL;
}

const pb_variant *pb_variant_at(int index) {
    return index < count ? variants[index] : NULL;
}

const char *pb_registry_problem(void) {
    return *problem ? problem : NULL;
}

unsigned pb_choices_followed(const pb_variant *variant, pb_choices choices) {
    const bool own = variant->own_border && !pb_deviation_under(variant, choices).border;
    const unsigned follows = variant->follows | (own ? PB_ANY_BORDER : 0);
    const bool lacks_border = choices.border == PB_BORDER_VALID && !(follows & PB_VALID_BORDER);
    const bool lacks_sigma = choices.last_sigma > 0 && !(follows & PB_SIGMA_RANGE);
    return follows & ~((lacks_border ? PB_ANY_BORDER : 0U) | (lacks_sigma ? PB_ANY_SIGMA : 0U));
}

pb_deviation pb_deviation_under(const pb_variant *variant, pb_choices choices) {
    pb_deviation differs = variant->differs;
    differs.border &= !variant->own_border || variant->own_border != choices.border;
    differs.unclamped &= choices.clamp != PB_CLAMP_OFF;
    return differs;
}
