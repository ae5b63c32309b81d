// A thread for each pixel adds one to its bin in global memory. Every addition travels to L2, where
// those that meet in one line take turns, so the fewer levels an image has, the slower this is.
#include "kernels/histeq/histogram/plane.cuh"

constexpr int THREADS = 256;

template <typename Sample> static __global__ void histogram_naive(pb_image in, uint32_t *bins) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x < in.width && y < in.height) {
        atomicAdd(&bins[bin_at<Sample>(in, x, y)], 1U);
    }
}

static const char *launch(const pb_job *job) {
    PB_TRY(clear_bins(job));
    const auto kernel = job->in.type == PB_U8 ? histogram_naive<uint8_t> : histogram_naive<float>;
    const dim3 grid = pb_folded_grid(pb_ceil_div(job->in.width, THREADS), job->in.height);
    kernel<<<grid, THREADS, 0, job->stream>>>(job->in, (uint32_t *)job->out.data);
    return nullptr;
}

PB_VARIANT(.op = "histogram", .name = "naive", .idea = "one global atomic for each pixel",
           .role = PB_LADDER, .rung = 1, .launch = launch, .follows = PB_ALL_CHOICES)
