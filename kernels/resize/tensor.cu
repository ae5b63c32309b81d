// Both passes as matrix products. With the weights down as a matrix D, and those across as A, the
// result is D * image * A. Both are zero outside a band, so a tile of 16 by 16 results needs only a
// few tiles of each. The tensor cores multiply zeros too, but so fast that the number of taps
// hardly matters any more. Channels stay interleaved: A joins only samples of the same one.
//
// FP16 holds bytes exactly, and weights and sums to 11 bits, which is within a third of a level.
#include "kernels/resize/windows.cuh"

#include <algorithm>
#include <mma.h>

constexpr int TILE = 16, WARPS = 4;
constexpr int PIECE = WARPS * TILE; // columns of the input at a time, and of the result in a block
constexpr int PITCH = PIECE + 8;    // against bank conflicts

// For each 16 results, `steps` tiles of 16 inputs from `first` on.
struct Band {
    __half *tiles;
    int *first;
    int steps;
};

struct Bands {
    Band across, down;
};

static __global__ void __launch_bounds__(WARPS *PB_WARP)
    resize_tensor(pb_image in, pb_image out, Band across, Band down) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
    using namespace nvcuda::wmma;
    __shared__ __align__(32) __half samples[TILE * PITCH];
    __shared__ __align__(32) float sums[TILE * PITCH];
    const int thread = (int)threadIdx.x;
    const int warp = thread / PB_WARP;
    const int last_tile = pb_ceil_div(pb_row_samples(out), TILE) - 1;
    const int tile = min((int)blockIdx.x * WARPS + warp, last_tile);
    const int row_tile = min(pb_block_y(), (out.height - 1) / TILE);
    const int begin = across.first[blockIdx.x * WARPS];
    const int end =
        across.first[min((int)blockIdx.x * WARPS + WARPS - 1, last_tile)] + TILE * across.steps;
    const auto each_sample = [thread](auto visit) {
        __syncthreads();
#pragma unroll
        for (int row = thread / PIECE; row < TILE; row += WARPS * PB_WARP / PIECE) {
            visit(row, thread % PIECE, row * PITCH + thread % PIECE);
        }
        __syncthreads();
    };
    fragment<matrix_a, TILE, TILE, TILE, __half, row_major> a;
    fragment<matrix_b, TILE, TILE, TILE, __half, row_major> b;
    fragment<accumulator, TILE, TILE, TILE, float> columns;
    fragment<accumulator, TILE, TILE, TILE, float> result;
    fill_fragment(result, 0.0F);
    for (int left = begin; left < end; left += PIECE) {
        fill_fragment(columns, 0.0F);
        for (int step = 0; step < down.steps; step++) {
            const int top = down.first[row_tile] + TILE * step;
            each_sample([&](int row, int column, int at) {
                const uint8_t *from = pb_row_u8(in, min(top + row, in.height - 1));
                samples[at] = __float2half(from[min(left + column, pb_row_samples(in) - 1)]);
            });
            load_matrix_sync(a, down.tiles + ((size_t)row_tile * down.steps + step) * TILE * TILE,
                             TILE);
            load_matrix_sync(b, samples + warp * TILE, PITCH);
            mma_sync(columns, a, b, columns);
        }
        store_matrix_sync(sums + warp * TILE, columns, PITCH, mem_row_major);
        each_sample([&](int, int, int at) { samples[at] = __float2half(sums[at]); });
        for (int column = 0; column < PIECE; column += TILE) {
            const int step = (left + column - across.first[tile]) / TILE;
            if (step >= 0 && step < across.steps) {
                fragment<matrix_b, TILE, TILE, TILE, __half, col_major> weights;
                load_matrix_sync(a, samples + column, PITCH);
                load_matrix_sync(weights,
                                 across.tiles + ((size_t)tile * across.steps + step) * TILE * TILE,
                                 TILE);
                mma_sync(result, a, weights, result);
            }
        }
    }
    store_matrix_sync(sums + warp * TILE, result, PITCH, mem_row_major);
    each_sample([&](int row, int column, int at) {
        const int x = (int)blockIdx.x * PIECE + column;
        const int y = pb_block_y() * TILE + row;
        if (x < pb_row_samples(out) && y < out.height) {
            pb_row_u8(out, y)[x] = pb_narrow<uint8_t>(sums[at]);
        }
    });
#endif
}

static const char *upload_band(const pb_job *job, const pb_resampling &axis, int to, int channels,
                               Band *band) {
    const int count = to * channels;
    std::vector<int> first(pb_ceil_div(count, TILE));
    for (int i = 0; i < count; i++) {
        const pb_span window = axis.windows[i / channels];
        first[i / TILE] = i % TILE == 0 ? window.first * channels / TILE * TILE : first[i / TILE];
        const int end = (window.first + window.count) * channels;
        band->steps = std::max(band->steps, pb_ceil_div(end - first[i / TILE], TILE));
    }
    std::vector<__half> tiles(first.size() * band->steps * TILE * TILE, __float2half(0));
    for (int i = 0; i < count; i++) {
        const pb_span window = axis.windows[i / channels];
        for (int tap = 0; tap < window.count; tap++) {
            const int at = (window.first + tap) * channels + i % channels - first[i / TILE];
            tiles[(((size_t)i / TILE * band->steps + at / TILE) * TILE + i % TILE) * TILE +
                  at % TILE] =
                __float2half((float)axis.weights[(size_t)(i / channels) * axis.taps + tap]);
        }
    }
    PB_CUDA(cudaMalloc(&band->first, sizeof(int) * first.size()));
    PB_CUDA(cudaMalloc(&band->tiles, sizeof(__half) * tiles.size()));
    PB_TRY(pb_upload(job, band->first, first.data(), sizeof(int) * first.size()));
    return pb_upload(job, band->tiles, tiles.data(), sizeof(__half) * tiles.size());
}

static const char *make_band(const pb_job *job, int from, int to, int channels, Band *band) {
    pb_resampling axis;
    const char *cause = pb_resampling_make(&axis, job->params, from, to)
                            ? upload_band(job, axis, to, channels, band)
                            : "out of memory";
    pb_resampling_free(&axis);
    return cause;
}

static const char *refuses(const pb_job *job) {
    constexpr int MOST = 2048;
    PB_TRY(only_resizes(job));
    if (job->in.width / job->out.width > MOST || job->in.height / job->out.height > MOST) {
        return "the weights of such a reduction are too small for FP16";
    }
    return job->card.compute_capability < 70 ? "this card has no tensor cores" : nullptr;
}

static const char *setup(pb_job *job) {
    auto *bands = new Bands();
    job->state = bands;
    PB_TRY(make_band(job, job->in.width, job->out.width, job->in.channels, &bands->across));
    return make_band(job, job->in.height, job->out.height, 1, &bands->down);
}

static const char *launch(const pb_job *job) {
    const auto *bands = (const Bands *)job->state;
    const dim3 grid = pb_folded_grid(pb_ceil_div(pb_row_samples(job->out), PIECE),
                                     pb_ceil_div(job->out.height, TILE));
    pb_for_each_image(job, [&](pb_image in, pb_image out) {
        resize_tensor<<<grid, WARPS * PB_WARP, 0, job->stream>>>(in, out, bands->across,
                                                                 bands->down);
    });
    return nullptr;
}

static const char *teardown(pb_job *job) {
    const auto *bands = (const Bands *)job->state;
    for (const Band &band : {bands->across, bands->down}) {
        cudaFree(band.tiles);
        cudaFree(band.first);
    }
    delete bands;
    return nullptr;
}

PB_VARIANT(.op = "resize", .name = "tensor",
           .idea = "both passes as products with banded matrices, by wmma", .role = PB_LADDER,
           .rung = 4, .refuses = refuses, .setup = setup, .launch = launch, .teardown = teardown,
           .follows = RESIZE_CHOICES)
