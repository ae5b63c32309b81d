// The textbook kernels for any type and order, and for the border `valid`. Each `naive` keeps its
// own for the usual format, where the channels and the type are constants.
#pragma once

#include "kernels/launch.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

// Calls `use` with a sample of that type.
template <typename Use> static void pb_with_type(pb_type type, Use use) {
    type == PB_U8     ? use(uint8_t())
    : type == PB_U16  ? use(uint16_t())
    : type == PB_F16  ? use(__half())
    : type == PB_BF16 ? use(__nv_bfloat16())
                      : use(float());
}

template <typename T>
static __device__ __forceinline__ T &pb_sample_at(pb_image image, int x, int y, int channel) {
    return image.order == PB_CHW ? ((T *)pb_row_u8(image, channel * image.height + y))[x]
                                 : ((T *)pb_row_u8(image, y))[x * image.channels + channel];
}

// Integers are rounded to nearest.
template <typename T> static __device__ __forceinline__ T pb_narrow(float value) {
    if constexpr (std::is_integral_v<T>) {
        return (T)min(__float2uint_rn(value), (unsigned)(T)~0U);
    } else {
        return (T)value;
    }
}

static inline bool pb_has_plain_format(const pb_job *job, pb_type usual) {
    return job->in.type == usual && job->in.order == PB_HWC &&
           job->choices.border != PB_BORDER_VALID;
}

// A Window gives the weight(j, i) of row j and column i, and what to make of the sum of `count`
// taps.
template <typename T, typename Window>
static __global__ __launch_bounds__(1024, 1) void pb_any_window(pb_image in, pb_image out,
                                                                int radius, pb_border border,
                                                                Window window) {
    constexpr int RUN = 64; // taps that a float can add without losing a level of 16 bits
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    const int before = border == PB_BORDER_VALID ? 0 : radius;
    for (int c = 0; c < in.channels && x < out.width && y < out.height; c++) {
        double sum = 0;
        int count = 0;
        for (int j = 0; j <= 2 * radius; j++) {
            const int row = pb_source(y + j - before, in.height, border);
            for (int first = 0; first <= 2 * radius && row >= 0; first += RUN) {
                float part = 0;
                for (int i = first; i <= min(first + RUN - 1, 2 * radius); i++) {
                    const int column = pb_source(x + i - before, in.width, border);
                    part += column < 0
                                ? 0
                                : window.weight(j, i) * (float)pb_sample_at<T>(in, column, row, c);
                    count += column >= 0;
                }
                sum += part;
            }
        }
        pb_sample_at<T>(out, x, y, c) = pb_narrow<T>(window.finish(sum, count));
    }
}

// window_of(nth) gives the Window of each image.
template <typename WindowOf>
static void pb_launch_any_window(const pb_job *job, WindowOf window_of) {
    pb_with_type(job->in.type, [&](auto sample) {
        const auto kernel = pb_any_window<decltype(sample), decltype(window_of(0))>;
        for (int i = 0; i < job->in.batch; i++) {
            kernel<<<pb_grid_over(job, job->out), pb_block(job), 0, job->stream>>>(
                pb_nth_image(job->in, i), pb_nth_image(job->out, i), job->radius,
                job->choices.border, window_of(i));
        }
    });
}
