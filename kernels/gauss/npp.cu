// NPP's filters that take weights of the caller's own.
#include "kernels/common/npp_filter.cuh"
#include "kernels/gauss/weights.cuh"

static const char *setup(pb_job *job) {
    return npp_filter_setup(job, gauss_weights(job));
}

PB_VARIANT(.op = "gauss", .name = "npp",
           .idea = "the fastest of NPP's Gaussian, general, and row and column filters",
           .role = PB_PEER, .refuses = pb_npp_refuses, .setup = setup, .launch = npp_filter_launch,
           .teardown = npp_filter_teardown,
           .differs = {.note = "rounds down after each pass: up to 2 levels low", .tolerance = 2},
           .way_name = npp_filter_way_name, .follows = PB_ANY_LAYOUT | PB_ANY_SIGMA | PB_ANY_LIKE)
