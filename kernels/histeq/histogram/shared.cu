// Each block counts into private bins in shared memory and adds them to the result once. A block
// takes many rows, so that those 256 global atomics are few beside its pixels.
#include "kernels/histeq/histogram/plane.cuh"

#include <algorithm>

constexpr int BLOCKS_PER_SM = 8;

template <typename Sample> static __global__ void histogram_shared(pb_image in, uint32_t *bins) {
    __shared__ uint32_t own[PB_BINS];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int y = (int)blockIdx.x; y < in.height; y += (int)gridDim.x) {
        for (int x = (int)threadIdx.x; x < in.width; x += PB_BINS) {
            atomicAdd(&own[bin_at<Sample>(in, x, y)], 1U);
        }
    }
    __syncthreads();
    if (own[threadIdx.x] != 0) {
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
    }
}

static const char *launch(const pb_job *job) {
    PB_TRY(clear_bins(job));
    const auto kernel = job->in.type == PB_U8 ? histogram_shared<uint8_t> : histogram_shared<float>;
    const int blocks = std::min(job->in.height, BLOCKS_PER_SM * job->card.multiprocessors);
    kernel<<<blocks, PB_BINS, 0, job->stream>>>(job->in, (uint32_t *)job->out.data);
    return nullptr;
}

PB_VARIANT(.op = "histogram", .name = "shared",
           .idea = "private bins in shared memory for each block", .role = PB_LADDER, .rung = 2,
           .launch = launch, .follows = PB_ANY_LAYOUT)
