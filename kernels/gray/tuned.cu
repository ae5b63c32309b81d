// Sixteen pixels a thread: three 16-byte loads in flight at once, and one 16-byte store. The bytes
// are never unpacked, since a dot product weighs two of them where they lie.
//
// Budget for a pixel: 3 bytes read and 1 written; 2 dot products, a multiply for the exact division
// and 3/4 of a permute. With the addressing that is 9 instructions, where an H100 has time for 35.
#include "kernels/common/dot.cuh"
#include "kernels/common/strip.cuh"
#include "ref/gray.h"

constexpr int RUN = 16;
constexpr int WARPS = 8;
constexpr pb_reuse REUSE = PB_STREAM;

// A pixel starts at an even byte or an odd one, so either red or blue is alone in its half word.
static __device__ __forceinline__ uint32_t weighted_sum(const pb_run<12> &rgb, int pixel) {
    const bool even = pixel % 2 == 0;
    const uint32_t first = even ? PB_LUMA_RED | PB_LUMA_GREEN << 16 : PB_LUMA_RED << 16;
    const uint32_t second = even ? PB_LUMA_BLUE : PB_LUMA_GREEN | PB_LUMA_BLUE << 16;
    const int half = 3 * pixel / 2;
    const uint32_t word = rgb.words[half / 2];
    return half % 2 == 0 ? pb_dot2<1>(second, word, pb_dot2<0>(first, word, 0))
                         : pb_dot2<0>(second, rgb.words[half / 2 + 1], pb_dot2<1>(first, word, 0));
}

// The reciprocal is too large by less than 2^-32, which no sum below 2^18 turns into 1/1000.
static __device__ __forceinline__ uint32_t divide(uint32_t sum) {
    return __umulhi(sum, UINT32_MAX / PB_LUMA_TOTAL + 1);
}

static __device__ __forceinline__ pb_run<4> convert(const pb_run<12> &rgb) {
    pb_run<4> gray;
#pragma unroll
    for (int w = 0; w < 4; w++) {
        uint32_t lumas[4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            lumas[i] = divide(weighted_sum(rgb, 4 * w + i));
        }
        gray.words[w] = pb_pack_bytes(lumas[0], lumas[1], lumas[2], lumas[3]);
    }
    return gray;
}

static __global__ void __launch_bounds__(WARPS *PB_WARP) gray_tuned(pb_image in, pb_image out) {
    const int y = pb_thread_y();
    const pb_run<12> rgb = pb_load_run<12, REUSE>(pb_strip_at<12>(in, y));
    pb_store_run(pb_strip_at<4>(out, y), convert(rgb));
}

static const char *launch(const pb_job *job) {
    gray_tuned<<<pb_strip_grid(job->in, RUN, WARPS), dim3(PB_WARP, WARPS), 0, job->stream>>>(
        job->in, job->out);
    return nullptr;
}

PB_VARIANT(.op = "gray", .name = "tuned",
           .idea = "16 pixels a thread in 16-byte accesses, weighed by integer dot products",
           .role = PB_TUNED, .launch = launch)
