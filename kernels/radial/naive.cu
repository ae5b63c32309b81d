// A thread for each pixel walks toward the centre and interpolates each sample from four pixels in
// global memory. The caches hold them, but every tap is a byte load and a conversion to float.
#include "kernels/launch.cuh"
#include "ref/radial.h"

// Positions have 32 fractional bits. A float has too few once a side passes some thousands of
// pixels.
constexpr int64_t ONE_PIXEL = (int64_t)1 << 32;

// From one sample of pixel `at` to the next: 1 / PB_RADIAL_STEPS of its way to the centre. It is
// rounded toward zero, so no sample passes the centre, and split so that no 64-bit number is
// divided.
static __device__ __forceinline__ int64_t ray_step(int at, int extent) {
    constexpr int PARTS = 2 * PB_RADIAL_STEPS;
    constexpr int WHOLE = ONE_PIXEL / PARTS;
    constexpr int REST = ONE_PIXEL % PARTS;
    const int half_pixels = extent - 1 - 2 * at;
    return (int64_t)half_pixels * WHOLE + half_pixels * REST / PARTS;
}

static __device__ __forceinline__ int whole_part(int64_t position) {
    return (int)(position >> 32);
}

static __device__ __forceinline__ float fraction(int64_t position) {
    return (float)(uint32_t)position * 0x1p-32F;
}

static __device__ __forceinline__ float mix(float from, float to, float share) {
    return from + share * (to - from);
}

template <int CHANNELS>
static __global__ void PB_ANY_BLOCK radial_naive(pb_image in, pb_image out, int radius) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    const int64_t step_x = ray_step(x, in.width);
    const int64_t step_y = ray_step(y, in.height);
    const int samples = 2 * radius + 1;
    int64_t across = x * ONE_PIXEL;
    int64_t down = y * ONE_PIXEL;
    float sum[CHANNELS] = {};
    for (int k = 0; k < samples; k++, across += step_x, down += step_y) {
        const uint8_t *upper = pb_row_u8(in, whole_part(down));
        const uint8_t *lower = pb_row_u8(in, min(whole_part(down) + 1, in.height - 1));
        const int left = whole_part(across) * CHANNELS;
        const int right = min(whole_part(across) + 1, in.width - 1) * CHANNELS;
        for (int c = 0; c < CHANNELS; c++) {
            sum[c] += mix(mix(upper[left + c], upper[right + c], fraction(across)),
                          mix(lower[left + c], lower[right + c], fraction(across)), fraction(down));
        }
    }
    for (int c = 0; c < CHANNELS; c++) {
        pb_row_u8(out, y)[x * CHANNELS + c] = (uint8_t)__float2uint_rn(sum[c] / (float)samples);
    }
}

static const char *launch(const pb_job *job) {
    const auto kernel = PB_FOR_CHANNELS(radial_naive, job->in);
    pb_for_each_image(job, [&](pb_image in, pb_image out) {
        kernel<<<pb_grid(job), pb_block(job), 0, job->stream>>>(in, out, job->radius);
    });
    return nullptr;
}

PB_VARIANT(.op = "radial", .name = "naive",
           .idea = "one thread a pixel, four taps from global memory for each sample",
           .role = PB_LADDER, .rung = 1, .takes_block = true, .launch = launch,
           .follows = PB_ALL_CHOICES)
