// Blur and gauss for batches of small images of bytes, on the tensor cores.
//
// A block brings several whole images into shared memory. Since an axis is short, the host can
// write out its whole matrix, with the border folded in. So there are no halos and no edges, and
// the cost hardly depends on the radius. A warp makes 16 bytes of every row of an image at a time:
//
//   across:  the matrix's 16 rows for those bytes  x  the image's rows, transposed  =  row sums
//   down:    the matrix of the other axis          x  the row sums                  =  the result
//
// Both products are in FP16, where a byte's bits are that number times 2^-24. A box's weights are
// counts, and its row sums go on as a head and a remainder, so its sums are exact.
#pragma once

#include "../core/division.h"
#include "../core/fp16.cuh"
#include "../core/image.cuh"
#include "../core/ptx.cuh"

namespace pix {

constexpr int SMALL_THREADS = 256;
constexpr int SIDE = 16; // of a block of a matrix

// Which of a block's 16 bytes stands at index i of an operand, so that a lane holds four in a row.
constexpr int byte_at(int i) {
    return i % 8 / 2 * 4 + i / 8 * 2 + i % 2;
}

// How a block moves its images: in pieces, each a row, or a whole image where its rows are packed.
struct Pieces {
    int unit, units;  // the bytes of an access, and the accesses of a piece
    int count, pitch; // of an image, and in shared memory
    pix_divisor by_units, by_count;
};

struct SmallJob {
    Image in, out;
    int images, per_block;
    int pitch;           // in shared memory: an odd number of vectors, or that of packed rows
    int columns, chunks; // blocks of a row, and those among them that a block of results needs
    pix_divisor by_columns;
    Pieces pieces;
    const uint4 *across, *down;                // by block of results, block of samples and lane
    const float *column_factors, *row_factors; // their product turns a sum into 256ths of a level
    float first_sum;
    uint32_t bias;

    __host__ __device__ int first_chunk(int column) const {
        const int centred = column - chunks / 2;
        return centred < 0 ? 0 : centred + chunks > columns ? columns - chunks : centred;
    }
};

// Calls move(in the images, in shared memory) for each Unit of the block's rows.
template <typename Unit, typename Move>
PIX_DEVICE void for_units(const Pieces &pieces, Image image, int count, uint8_t *tile, Move move) {
#pragma unroll 4
    for (int i = (int)threadIdx.x; i < count * pieces.count * pieces.units; i += SMALL_THREADS) {
        const int piece = (int)pix_divide(2 * i, pieces.by_units);
        const int nth = (int)pix_divide(2 * piece, pieces.by_count);
        const int unit = i - piece * pieces.units;
        move((Unit *)image[nth].row(piece - nth * pieces.count) + unit,
             (Unit *)(tile + piece * pieces.pitch) + unit);
    }
}

PIX_DEVICE void fetch_unit(const uint4 *from, uint4 *to) {
    copy_or_zero(to, from, true);
}

PIX_DEVICE void fetch_unit(const float *from, float *to) {
    copy_float_or_zero(to, from, true);
}

PIX_DEVICE void fetch_unit(const uint8_t *from, uint8_t *to) {
    *to = __ldg(from);
}

template <typename Move>
PIX_DEVICE void move_images(const SmallJob &job, Image image, int count, uint8_t *tile, Move move) {
    const Image mine = image[blockIdx.x * job.per_block];
    if (job.pieces.unit == sizeof(uint4)) {
        for_units<uint4>(job.pieces, mine, count, tile, move);
    } else if (job.pieces.unit == sizeof(float)) {
        for_units<float>(job.pieces, mine, count, tile, move);
    } else {
        for_units<uint8_t>(job.pieces, mine, count, tile, move);
    }
}

// For a warp. Rows past the image's last have no weight, and are the next image's or spare.
template <int BLOCKS, bool EXACT>
PIX_DEVICE void filter_column(const SmallJob &job, const uint8_t *in, uint8_t *out, int column) {
    const int lane = (int)(threadIdx.x % WARP);
    const int mine = lane / 4 * job.pitch + lane % 4 * 4;
    uint4 sums[2 * BLOCKS] = {};
    in += mine + job.first_chunk(column) * SIDE;
#pragma unroll 1
    for (int chunk = 0; chunk < job.chunks; chunk++, in += SIDE) {
        const uint4 weights = __ldg(job.across + (column * job.chunks + chunk) * WARP + lane);
#pragma unroll
        for (int i = 0; i < 2 * BLOCKS; i++) {
            const uint32_t word = *(const uint32_t *)(in + 8 * i * job.pitch);
            sums[i] =
                mma_fp16(weights, uint2{__byte_perm(word, 0, 0x4140), __byte_perm(word, 0, 0x4342)},
                         sums[i]);
        }
    }
    uint32_t heads[2][2 * BLOCKS];
    uint32_t rests[2][2 * BLOCKS];
#pragma unroll
    for (int i = 0; i < 4 * BLOCKS; i++) {
        const float upper = __uint_as_float(i % 2 == 0 ? sums[i / 2].x : sums[i / 2].z);
        const float lower = __uint_as_float(i % 2 == 0 ? sums[i / 2].y : sums[i / 2].w);
        const float2 rounded = unpack_fp16(heads[i % 2][i / 2] = pack_fp16(upper, lower));
        rests[i % 2][i / 2] = pack_fp16(upper - rounded.x, lower - rounded.y);
    }
    const float4 factors = __ldg((const float4 *)job.column_factors + column * 4 + lane % 4);
    const int height = column * SIDE + lane % 4 * 4 < job.pitch ? job.in.height : 0;
    const uint32_t first = __float_as_uint(job.first_sum);
#pragma unroll
    for (int block = 0; block < BLOCKS; block++) {
        uint4 totals[2] = {{first, first, first, first}, {first, first, first, first}};
#pragma unroll
        for (int k = 0; k < 2 * BLOCKS; k += 2) {
            const uint4 weights = __ldg(job.down + (block * BLOCKS + k / 2) * WARP + lane);
#pragma unroll
            for (int h = 0; h < 2; h++) {
                totals[h] = mma_fp16(weights, uint2{heads[h][k], heads[h][k + 1]}, totals[h]);
                if (EXACT) {
                    totals[h] = mma_fp16(weights, uint2{rests[h][k], rests[h][k + 1]}, totals[h]);
                }
            }
        }
        const auto put = [&](int row, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
            const float of_row = EXACT ? __ldg(job.row_factors + row + lane / 4) : 1;
            const auto level = [&](uint32_t sum, float factor) {
                return pix_scale_down(sum, of_row * factor, job.bias);
            };
            if (row + lane / 4 < height) {
                *(uint32_t *)(out + mine + row * job.pitch + column * SIDE) =
                    pack_bytes<PIX_LEVEL_BYTE>(level(a, factors.x), level(b, factors.y),
                                               level(c, factors.z), level(d, factors.w));
            }
        };
        put(block * SIDE, totals[0].x, totals[0].y, totals[1].x, totals[1].y);
        put(block * SIDE + 8, totals[0].z, totals[0].w, totals[1].z, totals[1].w);
    }
}

// An image has up to BLOCKS times 16 rows.
template <int BLOCKS, bool EXACT>
static __global__ void __launch_bounds__(SMALL_THREADS, 8 / BLOCKS)
    filter_small_images(const SmallJob job) {
    if constexpr (HAS_TENSOR_CORES) {
        extern __shared__ uint4 small_images[];
        const int image_bytes = job.in.height * job.pitch;
        const int count = min(job.per_block, job.images - (int)blockIdx.x * job.per_block);
        auto *out = (uint8_t *)small_images;
        uint8_t *in = out + job.per_block * image_bytes;
        move_images(job, job.in, count, in, [](auto *far, auto *near) { fetch_unit(far, near); });
        cp_async_commit_group();
        cp_async_wait_group<0>();
        __syncthreads();
#pragma unroll 1
        for (int i = (int)(threadIdx.x / WARP); i < count * job.columns;
             i += SMALL_THREADS / WARP) {
            const int nth = (int)pix_divide(2 * i, job.by_columns);
            filter_column<BLOCKS, EXACT>(job, in + nth * image_bytes, out + nth * image_bytes,
                                         i - nth * job.columns);
        }
        __syncthreads();
        move_images(job, job.out, count, out, [](auto *far, auto *near) { *far = *near; });
    }
}

} // namespace pix
