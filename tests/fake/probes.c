#include "ref/probes.h"
#include "tests/fake/variants.h"

/* Every mover that writes planes has one reference. */
static const char *move(const pb_job *job) {
    return fake_run(&pb_op_copy, job);
}

static const char *add_rows(const pb_job *job) {
    return fake_run(&pb_op_read, job);
}

static const char *chains(const pb_job *job) {
    return fake_run(&pb_op_fma, job);
}

static const char *products(const pb_job *job) {
    return fake_run(&pb_op_tensor, job);
}

static const char *write_one(const pb_job *job) {
    return fake_run(&pb_op_launch, job);
}

static void register_probe(const pb_op *op, const char *name,
                           const char *(*launch)(const pb_job *)) {
    static pb_variant probes[32];
    static int count;
    probes[count] = (pb_variant){op->name, name, .role = PB_PROBE, .launch = launch};
    pb_register(&probes[count++]);
}

void fake_register_probes(void) {
    for (const pb_mover *mover = pb_movers; mover->op; mover++) {
        register_probe(mover->op, "fast", mover->writes ? move : add_rows);
        register_probe(mover->op, "slow", mover->writes ? move : add_rows);
    }
    register_probe(&pb_op_launch, "empty", write_one);
    register_probe(&pb_op_fma, "fast", chains);
    register_probe(&pb_op_tensor, "fast", products);
}
