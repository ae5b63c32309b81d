#include "tests/support/cases.h"

#include "tests/support/testing.h"

#include <string.h>

pb_case case_of(const pb_op *op, const char *variant, int width, int height, int radius) {
    const bool cpu = strcmp(variant, "cpu") == 0;
    const pb_variant *found = cpu ? &pb_cpu_variant : pb_find_variant(op->name, variant);
    assert_non_null(found);
    return (pb_case){.problem = {.op = op,
                                 .pattern = PB_PATTERN_noise,
                                 .size = {width, height},
                                 .channels = pb_values_of(PB_CHANNELS, op->channels).items[0].x,
                                 .radius = radius},
                     .variant = found,
                     .block = found && found->takes_block ? (pb_extent){16, 16} : (pb_extent){0},
                     .warm = cpu};
}
