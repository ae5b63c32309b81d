#include "ref/op.h"

pb_choices pb_settled(const pb_op *op, pb_choices choices) {
    const bool opencv = choices.like == PB_LIKE_OPENCV;
    if (op->choices & PB_ANY_BORDER && !choices.border) {
        choices.border = opencv ? PB_BORDER_REFLECT101 : op->border;
    }
    if (op->choices & PB_ANY_ROUNDING && !choices.rounding) {
        choices.rounding = opencv ? PB_ROUND_NEAREST : PB_ROUND_DOWN;
    }
    if (op->choices & PB_ANY_CLAMP && !choices.clamp) {
        choices.clamp = opencv ? PB_CLAMP_OFF : PB_CLAMP_ON;
    }
    if (op->choices & PB_ANY_BATCH && !choices.batch) {
        choices.batch = 1;
    }
    return choices;
}

bool pb_compute(const pb_op *op, const pb_args *args) {
    if (args->choices.batch <= 1) {
        return op->reference(args);
    }
    bool ok = true;
#pragma omp parallel for reduction(&& : ok) if (args->choices.batch >= 16)
    for (int i = 0; i < args->choices.batch; i++) {
        pb_args one = *args;
        one.in = pb_plane(args->in, i);
        one.out = pb_plane(args->out, i);
        ok = op->reference(&one) && ok;
    }
    return ok;
}
