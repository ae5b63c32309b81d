// The textbook conversion: a thread for each pixel loads three bytes and stores one. Nothing is
// read twice, but with so few bytes in flight for each thread, DRAM is idle most of the time.
#include "kernels/common/formats.cuh"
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

template <typename T>
static __global__ void gray_any_format(pb_image in, pb_image out, pb_choices choices) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    T rgb[3];
    float sum = 0;
    for (int c = 0; c < 3; c++) {
        rgb[c] = pb_sample_at<T>(in, x, y, c);
        sum += (float)rgb[c] * ((float)pb_luma_parts(choices, c) / (float)PB_WEIGHT_PARTS);
    }
    if constexpr (sizeof(T) == 1) {
        sum = pb_chosen_luma(rgb, choices);
    }
    pb_sample_at<T>(out, x, y, 0) = pb_narrow<T>(sum);
}

static const char *launch(const pb_job *job) {
    auto kernel = pb_is_usual_luma(job->choices) ? gray_naive<true> : gray_naive<false>;
    if (!pb_has_plain_format(job, PB_U8) || job->in.channels != 3) {
        pb_with_type(job->in.type,
                     [&](auto sample) { kernel = gray_any_format<decltype(sample)>; });
    }
    pb_for_each_image(job, [&](pb_image in, pb_image out) {
        kernel<<<pb_grid(job), pb_block(job), 0, job->stream>>>(in, out, job->choices);
    });
    return nullptr;
}

PB_VARIANT(.op = "gray", .name = "naive", .idea = "one thread a pixel: three byte loads, one store",
           .role = PB_LADDER, .rung = 1, .takes_block = true, .launch = launch,
           .follows = PB_EVERY_CASE)
