// One launch that clears, counts and merges, with a copy of the bins for each lane so that no banks
// conflict on any image. kernels/histeq/count.cuh has the kernel, which `histeq` shares.
//
// Budget for a byte: 1 byte read; a dot product for the address and a shared atomic. With the
// addressing that is 3 instructions, where an H100 has time for 10.
#include "kernels/histeq/count.cuh"

constexpr pb_reuse REUSE = PB_STREAM;

static const char *launch(const pb_job *job) {
    const auto count = job->in.type == PB_U8 ? launch_count<byte_pixels, REUSE>
                                             : launch_count<value_pixels, REUSE>;
    count(job, (count_gate *)job->state, (uint32_t *)job->out.data);
    return nullptr;
}

PB_VARIANT(.op = "histogram", .name = "tuned",
           .idea = "one launch, 16-byte loads, and a copy of the bins for each lane",
           .role = PB_TUNED, .setup = allocate_zeroed<count_gate>, .launch = launch,
           .teardown = pb_free_state)
