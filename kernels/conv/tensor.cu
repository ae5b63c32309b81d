// One row of the mask is a product of matrices: 16 rows of pixels, times a band whose column n
// holds the row's weights from its row n down. Most of the band is zeros, but the tensor cores
// multiply FP16 so much faster than the FP32 units do floats that large masks gain all the same.
//
// A half has only 11 bits. So each pixel and weight is split into a half and the half nearest to
// what remains, and three of their four products are added up in FP32. The fourth is too small to
// matter.
#include "kernels/common/scratch.cuh"
#include "ref/conv.h"

#include <cuda_fp16.h>
#include <math.h>
#include <mma.h>
#include <vector>

constexpr int SIDE = 16; // of every matrix
constexpr int TILE_WIDTH = 4 * SIDE;
// A warp for each channel of each 16 by 16 pixels.
constexpr int THREADS = 32 * PB_CONV_CHANNELS * TILE_WIDTH / SIDE;

// The matrices that a window spans, side by side.
static __host__ __device__ int chunks_of(int radius) {
    return (2 * radius + 2 * SIDE - 1) / SIDE;
}

// The tile has a plane of FP16 values and a plane of remainders for each channel.
static __host__ __device__ int pitch_of(int radius) {
    return TILE_WIDTH + (chunks_of(radius) - 1) * SIDE;
}

static __host__ __device__ int plane_of(int radius) {
    return pitch_of(radius) * (SIDE + 2 * radius);
}

static __host__ __device__ void split(float value, __half *parts, int apart) {
    parts[0] = __float2half_rn(value);
    parts[apart] = __float2half_rn(value - __half2float(parts[0]));
}

static __device__ void load_tile(__half *tile, pb_image in, int left, int top, int radius) {
    const int pitch = pitch_of(radius);
    for (int row = threadIdx.x / 32; row < SIDE + 2 * radius; row += THREADS / 32) {
        for (int i = threadIdx.x % 32; i < pitch * PB_CONV_CHANNELS; i += 32) {
            const int at = (left - radius) * PB_CONV_CHANNELS + i;
            const int y = top - radius + row;
            const bool inside =
                at >= 0 && at < in.width * PB_CONV_CHANNELS && y >= 0 && y < in.height;
            split(inside ? pb_row_f32(in, y)[at] : 0,
                  tile + i % PB_CONV_CHANNELS * 2 * plane_of(radius) + row * pitch +
                      i / PB_CONV_CHANNELS,
                  plane_of(radius));
        }
    }
}

// Leaves the warp's 16 by 16 sums in `results`, which may be where the tile was.
static __device__ void multiply([[maybe_unused]] const __half *pixels,
                                [[maybe_unused]] const __half *bands, [[maybe_unused]] int radius,
                                [[maybe_unused]] float *results) {
#if __CUDA_ARCH__ >= 700
    using namespace nvcuda::wmma;
    fragment<matrix_a, SIDE, SIDE, SIDE, __half, row_major> a[2];
    fragment<matrix_b, SIDE, SIDE, SIDE, __half, col_major> b[2];
    fragment<accumulator, SIDE, SIDE, SIDE, float> row_sums;
    fragment<accumulator, SIDE, SIDE, SIDE, float> sums;
    fill_fragment(sums, 0);
    for (int j = 0; j <= 2 * radius; j++, pixels += pitch_of(radius)) {
        // The tensor cores round toward zero, so each row of the mask is summed by itself.
        fill_fragment(row_sums, 0);
        for (int chunk = 0; chunk < chunks_of(radius); chunk++) {
            for (int part = 0; part < 2; part++, bands += SIDE * SIDE) {
                load_matrix_sync(a[part], pixels + part * plane_of(radius) + chunk * SIDE,
                                 pitch_of(radius));
                load_matrix_sync(b[part], bands, SIDE);
            }
            mma_sync(row_sums, a[1], b[0], row_sums);
            mma_sync(row_sums, a[0], b[1], row_sums);
            mma_sync(row_sums, a[0], b[0], row_sums);
        }
        for (int i = 0; i < sums.num_elements; i++) {
            sums.x[i] += row_sums.x[i];
        }
    }
    __syncthreads();
    store_matrix_sync(results, sums, TILE_WIDTH, mem_row_major);
#endif
}

static __global__ void __launch_bounds__(THREADS)
    conv_tensor(pb_image in, pb_image out, const __half *bands, int radius, float scale) {
    extern __shared__ __align__(32) __half planes[];
    const int across = (in.width + TILE_WIDTH - 1) / TILE_WIDTH;
    const int left = blockIdx.x % across * TILE_WIDTH;
    const int top = blockIdx.x / across * SIDE;
    load_tile(planes, in, left, top, radius);
    __syncthreads();
    const int channel = threadIdx.x / 32 % PB_CONV_CHANNELS;
    const int column = threadIdx.x / 32 / PB_CONV_CHANNELS * SIDE;
    auto *results = (float (*)[SIDE][TILE_WIDTH])planes;
    multiply(planes + channel * 2 * plane_of(radius) + column, bands, radius,
             &results[channel][0][column]);
    __syncthreads();
    for (int i = threadIdx.x; i < SIDE * TILE_WIDTH * PB_CONV_CHANNELS; i += THREADS) {
        const int c = i % PB_CONV_CHANNELS;
        const int x = i / PB_CONV_CHANNELS % TILE_WIDTH;
        const int y = i / PB_CONV_CHANNELS / TILE_WIDTH;
        if (left + x < out.width && top + y < out.height) {
            pb_row_f32(out, top + y)[(left + x) * PB_CONV_CHANNELS + c] =
                __saturatef(scale * results[c][y][x]);
        }
    }
}

static size_t tile_bytes(const pb_job *job) {
    return sizeof(__half) * 2 * PB_CONV_CHANNELS * plane_of(job->radius);
}

// Weights are divided by this power of two, which puts them well within the range of FP16.
static float scale_of(const pb_job *job) {
    float largest = 0x1p-100F;
    for (int i = 0; i < pb_mask_weights(job->radius); i++) {
        largest = fmaxf(largest, fabsf(job->host_mask[i]));
    }
    return ldexpf(1, ilogbf(largest) - 14);
}

static const char *refuses(const pb_job *job) {
    if (job->in.channels != PB_CONV_CHANNELS) {
        return "it is written for 3 channels";
    }
    return tile_bytes(job) > job->card.shared_bytes ? "its tile does not fit in shared memory"
                                                    : nullptr;
}

static const char *setup(pb_job *job) {
    cudaFuncAttributes built;
    PB_CUDA(cudaFuncGetAttributes(&built, conv_tensor));
    if (built.ptxVersion < 70) {
        return PB_SKIP "it needs code for compute capability 7.0 or later";
    }
    const int side = 2 * job->radius + 1;
    const int chunks = chunks_of(job->radius);
    const float scale = scale_of(job);
    std::vector<__half> bands((size_t)side * chunks * 2 * SIDE * SIDE);
    for (int band = 0; band < side * chunks; band++) {
        for (int i = 0; i < SIDE * SIDE; i++) {
            const int tap = band % chunks * SIDE + i % SIDE - i / SIDE;
            const float weight =
                tap >= 0 && tap < side ? job->host_mask[band / chunks * side + tap] : 0;
            split(weight / scale, &bands[band * 2 * SIDE * SIDE + i], SIDE * SIDE);
        }
    }
    PB_CUDA(cudaMalloc(&job->state, sizeof(__half) * bands.size()));
    PB_TRY(pb_upload(job, job->state, bands.data(), sizeof(__half) * bands.size()));
    return pb_allow_shared(conv_tensor, tile_bytes(job));
}

static const char *launch(const pb_job *job) {
    const int blocks =
        (job->in.width + TILE_WIDTH - 1) / TILE_WIDTH * ((job->in.height + SIDE - 1) / SIDE);
    conv_tensor<<<blocks, THREADS, tile_bytes(job), job->stream>>>(
        job->in, job->out, (const __half *)job->state, job->radius, scale_of(job));
    return nullptr;
}

static double halo(const pb_job *job) {
    return (double)plane_of(job->radius) / (SIDE * TILE_WIDTH) - 1;
}

PB_VARIANT(.op = "conv", .name = "tensor",
           .idea = "products with bands of the mask, in split FP16 on the tensor cores",
           .role = PB_LADDER, .rung = 5, .refuses = refuses, .setup = setup, .launch = launch,
           .teardown = pb_free_state, .halo = halo, .follows = PB_ANY_LAYOUT)
