// Four pixels a thread, so that the stores, which are four fifths of the traffic, are 16 bytes wide
// and consecutive across the warp. Reciprocals replace the divisions.
//
// Budget for a pixel: 3 bytes read and 12 written; about 65 instructions, addressing included,
// where an H100 has time for 140.
#include "kernels/common/strip.cuh"
#include "kernels/histeq/colour.cuh"

constexpr int RUN = 4;
constexpr int WARPS = 8;
constexpr pb_reuse REUSE = PB_STREAM;

static __global__ void __launch_bounds__(WARPS *PB_WARP) rgb2hsv_tuned(pb_image in, pb_image out) {
    const int y = pb_thread_y();
    const pb_run<3> rgb = pb_load_run<3, REUSE>(pb_strip_at<3>(in, y));
    pb_run<RUN> planes[PB_HSV_PLANES];
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const hsv_pixel pixel = to_hsv<true>((float)rgb.byte(3 * i), (float)rgb.byte(3 * i + 1),
                                             (float)rgb.byte(3 * i + 2));
        planes[PB_HUE].words[i] = __float_as_uint(pixel.hue);
        planes[PB_SATURATION].words[i] = __float_as_uint(pixel.saturation);
        planes[PB_VALUE].words[i] = __float_as_uint(pixel.value);
    }
#pragma unroll
    for (int p = 0; p < PB_HSV_PLANES; p++) {
        pb_store_run(pb_strip_at<4>(pb_plane(out, p), y), planes[p]);
    }
}

static const char *launch(const pb_job *job) {
    rgb2hsv_tuned<<<pb_strip_grid(job->in, RUN, WARPS), dim3(PB_WARP, WARPS), 0, job->stream>>>(
        job->in, job->out);
    return nullptr;
}

PB_VARIANT(.op = "rgb2hsv", .name = "tuned",
           .idea = "4 pixels a thread, 16-byte stores, reciprocals for divisions", .role = PB_TUNED,
           .launch = launch)
