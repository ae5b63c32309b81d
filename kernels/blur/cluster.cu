// `shared` fetches a halo from global memory although the blocks next door have just loaded the
// same pixels. From compute capability 9.0 the blocks of a cluster run together and can read each
// other's shared memory. Here each block loads its own pixels, and then takes its halo from the
// other blocks of its cluster; only what lies beyond the cluster comes from global memory. That
// saves traffic to L2, and costs two barriers across the whole cluster.
#include "kernels/blur/window.cuh"

#include <algorithm>
#include <cooperative_groups.h>

// Eight blocks is the largest cluster that every such card can run.
constexpr int CLUSTER_X = 4;
constexpr int CLUSTER_Y = 2;

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900

namespace cg = cooperative_groups;

// offset / side, for an offset within the cluster, without a division.
template <int BLOCKS> static __device__ __forceinline__ int block_holding(int offset, int side) {
    int block = 0;
    for (int next = 1; next < BLOCKS; next++) {
        block += offset >= next * side ? 1 : 0;
    }
    return block;
}

// Fills one pixel of the halo. It reads only other blocks' own pixels, never their halos.
template <int CHANNELS>
static __device__ __forceinline__ void fill_halo_pixel(uint8_t *tile, pb_image in, int column,
                                                       int row, int radius) {
    const int width = blockDim.x;
    const int height = blockDim.y;
    const int across = (int)(blockIdx.x % CLUSTER_X) * width + column - radius;
    const int down = (int)(blockIdx.y % CLUSTER_Y) * height + row - radius;
    uint8_t *to = pb_tile_at<CHANNELS>(tile, column, row, radius);
    if (across < 0 || across >= CLUSTER_X * width || down < 0 || down >= CLUSTER_Y * height) {
        pb_fetch_pixel<CHANNELS, PB_BORDER_ZERO>(to, in, (int)blockIdx.x * width + column - radius,
                                                 pb_block_y() * height + row - radius);
        return;
    }
    const int owner_x = block_holding<CLUSTER_X>(across, width);
    const int owner_y = block_holding<CLUSTER_Y>(down, height);
    uint8_t *theirs = cg::this_cluster().map_shared_rank(tile, owner_y * CLUSTER_X + owner_x);
    const uint8_t *from = pb_tile_at<CHANNELS>(theirs, across - owner_x * width + radius,
                                               down - owner_y * height + radius, radius);
    uint8_t pixel[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        pixel[c] = from[c];
    }
    for (int c = 0; c < CHANNELS; c++) {
        to[c] = pixel[c];
    }
}

template <int CHANNELS>
static __device__ __forceinline__ void load_tile_together(uint8_t *tile, pb_image in, int radius) {
    uint8_t *own = pb_tile_at<CHANNELS>(tile, threadIdx.x + radius, threadIdx.y + radius, radius);
    pb_fetch_pixel<CHANNELS, PB_BORDER_ZERO>(own, in, pb_thread_x(), pb_thread_y());
    cg::this_cluster().sync();
#pragma unroll 1
    for (int row = threadIdx.y; row < pb_tile_height(radius); row += blockDim.y) {
#pragma unroll 1
        for (int column = threadIdx.x; column < pb_tile_width(radius); column += blockDim.x) {
            if (row < radius || row >= radius + (int)blockDim.y || column < radius ||
                column >= radius + (int)blockDim.x) {
                fill_halo_pixel<CHANNELS>(tile, in, column, row, radius);
            }
        }
    }
    // Also keeps a block from ending while another still reads its tile.
    cg::this_cluster().sync();
}

template <int CHANNELS>
static __global__ PB_ANY_BLOCK void blur_cluster(pb_image in, pb_image out, int radius) {
    extern __shared__ uint8_t tile[];
    load_tile_together<CHANNELS>(tile, in, radius);
    blur_from_tile<CHANNELS>(out, tile, radius);
}

#else

// Older architectures need a kernel of the same name, which `refuses` never lets run.
template <int CHANNELS> static __global__ PB_ANY_BLOCK void blur_cluster(pb_image, pb_image, int) {
    __trap();
}

#endif

static const char *refuses(const pb_job *job) {
    if (job->card.compute_capability < 90) {
        return "clusters need compute capability 9.0";
    }
    cudaFuncAttributes built;
    PB_CUDA(cudaFuncGetAttributes(&built, PB_FOR_CHANNELS(blur_cluster, job->in)));
    if (built.ptxVersion < 90) {
        return "clusters need a build for compute capability 9.0; set CUDA_ARCH to the card's";
    }
    return pb_tile_refuses(job);
}

static const char *setup(pb_job *job) {
    return pb_allow_shared(PB_FOR_CHANNELS(blur_cluster, job->in), pb_tile_bytes(job));
}

// Whole clusters, in every fold of the grid.
static dim3 grid_of_clusters(const pb_job *job) {
    const dim3 clusters = pb_folded_grid(pb_ceil_div(job->in.width, CLUSTER_X * job->block_x),
                                         pb_ceil_div(job->in.height, CLUSTER_Y * job->block_y),
                                         PB_MAX_GRID_Y / CLUSTER_Y);
    return dim3(clusters.x * CLUSTER_X, clusters.y * CLUSTER_Y, clusters.z);
}

static const char *launch(const pb_job *job) {
    cudaLaunchAttribute cluster = {};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {CLUSTER_X, CLUSTER_Y, 1};
    cudaLaunchConfig_t config = {};
    config.gridDim = grid_of_clusters(job);
    config.blockDim = pb_block(job);
    config.dynamicSmemBytes = pb_tile_bytes(job);
    config.stream = job->stream;
    config.attrs = &cluster;
    config.numAttrs = 1;
    PB_CUDA(cudaLaunchKernelEx(&config, PB_FOR_CHANNELS(blur_cluster, job->in), job->in, job->out,
                               job->radius));
    return nullptr;
}

// Along one axis, how many of the columns in all the blocks' tiles lie within the cluster.
static int within_cluster(int blocks, int side, int radius) {
    int total = 0;
    for (int start = 0; start < blocks * side; start += side) {
        total += std::min(start + side + radius, blocks * side) - std::max(start - radius, 0);
    }
    return total;
}

// Counts only the halo that comes from global memory.
static double halo(const pb_job *job) {
    const double within = (double)within_cluster(CLUSTER_X, job->block_x, job->radius) *
                          within_cluster(CLUSTER_Y, job->block_y, job->radius);
    return ((double)pb_tile_pixels(job) - within / (CLUSTER_X * CLUSTER_Y)) /
           (job->block_x * job->block_y);
}

PB_VARIANT(.op = "blur", .name = "cluster",
           .idea = "shared, with the halo read from neighbouring blocks' shared memory",
           .role = PB_LADDER, .rung = 7, .takes_block = true, .refuses = refuses, .setup = setup,
           .launch = launch, .halo = halo, .follows = PB_ANY_LAYOUT)
