// Four pixels a thread: a 16-byte load from each plane, all three in flight at once. The warp
// regroups its 12-byte results into 16-byte stores.
//
// Budget for a pixel: 12 bytes read and 3 written; about 45 instructions, addressing included,
// where an H100 has time for 140.
#include "kernels/common/strip.cuh"
#include "kernels/histeq/colour.cuh"

constexpr int RUN = 4;
constexpr int WARPS = 8;
constexpr pb_reuse REUSE = PB_STREAM;

static __device__ __forceinline__ pb_run<3> convert(const pb_run<RUN> (&planes)[PB_HSV_PLANES]) {
    uint32_t channels[3 * RUN];
#pragma unroll
    for (int i = 0; i < 3 * RUN; i++) {
        const hsv_pixel pixel = {__uint_as_float(planes[PB_HUE].words[i / 3]),
                                 __uint_as_float(planes[PB_SATURATION].words[i / 3]),
                                 __uint_as_float(planes[PB_VALUE].words[i / 3])};
        channels[i] = to_channel(pixel, i % 3);
    }
    return {{pb_pack_bytes(channels[0], channels[1], channels[2], channels[3]),
             pb_pack_bytes(channels[4], channels[5], channels[6], channels[7]),
             pb_pack_bytes(channels[8], channels[9], channels[10], channels[11])}};
}

static __global__ void __launch_bounds__(WARPS *PB_WARP) hsv2rgb_tuned(pb_image in, pb_image out) {
    __shared__ pb_stage<3> stages[WARPS];
    const int y = pb_thread_y();
    pb_run<RUN> planes[PB_HSV_PLANES];
#pragma unroll
    for (int p = 0; p < PB_HSV_PLANES; p++) {
        planes[p] = pb_load_run<RUN, REUSE>(pb_strip_at<4>(pb_plane(in, p), y));
    }
    pb_store_run(pb_strip_at<3>(out, y), convert(planes), stages[threadIdx.y]);
}

static const char *launch(const pb_job *job) {
    hsv2rgb_tuned<<<pb_strip_grid(job->in, RUN, WARPS), dim3(PB_WARP, WARPS), 0, job->stream>>>(
        job->in, job->out);
    return nullptr;
}

PB_VARIANT(.op = "hsv2rgb", .name = "tuned", .idea = "4 pixels a thread, 16-byte loads and stores",
           .role = PB_TUNED, .launch = launch)
