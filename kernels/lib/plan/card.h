// What a plan knows of a card. Choosing kernels needs nothing else, so it can be tested without
// one.
#pragma once

#include "../core/status.cuh"

#include <stddef.h>

namespace pix {

// What a block takes of a multiprocessor.
struct Footprint {
    int threads = 0;
    size_t shared_bytes = 0;
    int most_threads = 0; // that the kernel's registers allow on a multiprocessor
};

struct Card {
    int capability; // 90 for 9.0
    int code;       // the architecture that the library's kernels for it were compiled for
    bool has_wgmma; // that is sm_90a
    bool has_tensor_cores;
    int multiprocessors;
    int threads, shared_bytes; // of a multiprocessor
    int l2_bytes;
    bool is_geforce;

    // On a multiprocessor at once. None: the block does not fit.
    int blocks(Footprint block) const;
    // Whether its tensor cores multiply FP16, into FP32, at least 8 times as fast as its FP32
    // units do. On a GeForce it is 4 times in the RTX 20 series, and 2 times since.
    bool has_fast_fp16() const;
    // A B300's tensor cores are reported to multiply bytes at a thirtieth of a B200's rate.
    bool has_fast_int8() const {
        return capability != 103;
    }
    // Whether its code lacks the card's cp.async and wide mma, or its wgmma.
    bool has_older_code() const {
        return (capability >= 80 && code < 80) || (capability == 90 && !has_wgmma);
    }
};

// Turing came with tensor cores and without, and only a card's name tells which.
bool has_tensor_cores(int capability, const char *name);

// Holds a card to the limits of a lesser one, as PIX_CARD gives them: "8.6,100" is a compute
// capability, and the KB of shared memory on a multiprocessor.
Status limit_card(Card *card, const char *limits);

// The calling thread's current device.
Status describe_card(int device, Card *card);

} // namespace pix
