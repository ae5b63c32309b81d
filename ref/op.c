#include "ref/op.h"

#include <math.h>

enum { CAPACITY = 128, NARROW = 32 };

static const pb_op *ops[CAPACITY + 1];

const char *pb_compute(const pb_args *args) {
    const pb_op *op = args->op;
    const int batch = op->batches ? args->in.batch : 1;
    bool ok = batch > 1 || op->reference(args);
    if (batch > 1) {
#pragma omp parallel for reduction(&& : ok) if (batch >= 16 && !op->failure)
        for (int i = 0; i < batch; i++) {
            pb_args one = *args;
            one.in = pb_nth_image(args->in, i);
            one.aux = args->aux.batch == batch ? pb_nth_image(args->aux, i) : args->aux;
            one.out = pb_nth_results(args->out, i, batch);
            one.choices = pb_nth_choices(args->choices, i);
            ok = ok && op->reference(&one);
        }
    }
    return ok ? NULL : op->failure ? op->failure() : "out of memory";
}

double pb_tolerance(const pb_args *args) {
    const pb_image out = args->out;
    if (args->op->tolerance || !pb_is_float(out.type)) {
        return args->op->tolerance ? args->op->tolerance(args) : 0;
    }
    /* Only noise shows how large results get. Those of a plain or a narrow image may be all
     * cancellation, as its edges are. */
    const bool telling = args->noise && args->in.width >= NARROW && args->in.height >= NARROW;
    double largest = telling ? 0 : 1;
#pragma omp parallel for reduction(max : largest) if (pb_image_bytes(out) > 100000)
    for (int y = 0; y < (int)pb_row_count(out); y++) {
        for (int i = 0; i < pb_row_samples(out); i++) {
            const double size = fabs(pb_get_sample(out.type, pb_row_u8(out, y), (size_t)i));
            largest = isfinite(size) && size > largest ? size : largest;
        }
    }
    return pb_types[out.type].precision * largest;
}

void pb_register_op(const pb_op *op) {
    int at = 0;
    while (at < CAPACITY - 1 && ops[at]) {
        at++;
    }
    for (; at > 0 && op->rank && (!ops[at - 1]->rank || op->rank < ops[at - 1]->rank); at--) {
        ops[at] = ops[at - 1];
    }
    ops[at] = op;
}

void pb_unregister_op(const pb_op *op) {
    int kept = 0;
    for (int at = 0; ops[at]; at++) {
        ops[kept] = ops[at];
        kept += ops[at] != op;
    }
    ops[kept] = NULL;
}

const pb_op *pb_op_at(int index) {
    return ops[index];
}
