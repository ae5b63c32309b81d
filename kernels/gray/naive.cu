// The textbook conversion: a thread for each pixel loads three bytes and stores one. Nothing is
// read twice, but with so few bytes in flight for each thread, DRAM is idle most of the time.
#include "kernels/launch.cuh"
#include "ref/gray.h"

template <bool USUAL>
static __global__ void gray_naive(pb_image in, pb_image out, pb_choices choices) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x < in.width && y < in.height) {
        const uint8_t *rgb = pb_row_u8(in, y) + 3 * x;
        pb_row_u8(out, y)[x] =
            USUAL ? pb_luma(rgb[0], rgb[1], rgb[2]) : pb_chosen_luma(rgb, choices);
    }
}

static const char *launch(const pb_job *job) {
    const auto kernel = pb_is_usual_luma(job->choices) ? gray_naive<true> : gray_naive<false>;
    pb_for_each_image(job, [&](pb_image in, pb_image out) {
        kernel<<<pb_grid(job), pb_block(job), 0, job->stream>>>(in, out, job->choices);
    });
    return nullptr;
}

PB_VARIANT(.op = "gray", .name = "naive", .idea = "one thread a pixel: three byte loads, one store",
           .role = PB_LADDER, .rung = 1, .takes_block = true, .launch = launch,
           .follows = PB_ALL_CHOICES)
