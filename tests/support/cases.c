#include "tests/support/cases.h"

#include "tests/support/testing.h"

#include <string.h>

pb_case case_of(const pb_op *op, const char *variant, int width, int height, int radius) {
    const bool cpu = strcmp(variant, "cpu") == 0;
    const pb_variant *found = cpu ? &pb_cpu_variant : pb_find_variant(op->name, variant);
    assert_non_null(found);
    pb_problem problem = pb_usual_problem(op, (pb_extent){width, height});
    problem.radius = radius;
    return (pb_case){.problem = problem,
                     .variant = found,
                     .block = found && found->takes_block ? (pb_extent){16, 16} : (pb_extent){0},
                     .warm = cpu};
}
