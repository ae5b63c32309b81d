// An operation on single pixels, in 16-byte accesses wherever the rows start.
//
// A lane converts a run of 16 pixels, and 8 lanes move a segment of 8 runs in consecutive vectors.
// Segments are numbered through the image, so a short row wastes few lanes. A row's first run
// starts where the output is aligned. The pixels before it and after the last run are the row's
// ends, which the first blocks take a byte at a time.
//
// An Op is the kernel's parameter, and supplies:
//   IN, OUT        the bytes of a pixel
//   DEPTH          segments that a lane has in flight
//   BACKWARDS      start with the last rows, which an earlier kernel has left in L2
//   begin(image)   called by the whole block while its loads are under way
//   convert(run)   from Words<4 * IN> to Words<4 * OUT>
#pragma once

#include "../plan/card.h"
#include "bytes.cuh"
#include "division.h"
#include "image.cuh"
#include "launch.cuh"

namespace pix {

constexpr int RUN_PIXELS = 16;
constexpr int SEGMENT_RUNS = 8;
constexpr int POINTWISE_THREADS = 256;
constexpr int BLOCK_SEGMENTS = POINTWISE_THREADS / SEGMENT_RUNS;

// How many pixels of 1, 3 or 4 bytes lie before the first that starts on a vector. 3 * 11 is 1
// modulo 16.
template <int BYTES> PIX_DEVICE int pixels_to_vector(const uint8_t *pixel) {
    const int bytes = -misalignment_of(pixel) & (VECTOR_BYTES - 1);
    return BYTES == 3 ? 11 * bytes % VECTOR_BYTES : bytes / BYTES;
}

// The pixels that runs leave alone at either end of a row that starts anywhere, since the aligned
// vectors around a run reach further.
template <typename Op> constexpr int MARGIN = Op::IN == 1 ? 16 : 8;

struct Segments {
    int runs;   // in a row
    int across; // segments in a row
    pix_divisor by_across;
    unsigned end_blocks;
    bool keeps; // the input in L2
};

template <typename Op, bool UNALIGNED> PIX_DEVICE int first_run(const uint8_t *out_row) {
    return UNALIGNED ? MARGIN<Op> + pixels_to_vector<Op::OUT>(out_row + MARGIN<Op> * Op::OUT) : 0;
}

template <typename Op, bool UNALIGNED> class Segment {
    static constexpr int STAGE_VECTORS = SEGMENT_RUNS * std::max(Op::IN, Op::OUT) + 1;

  public:
    // Starts the loads. No sector is asked for twice, so as a rule they can leave L2 first.
    __device__ void load(Image in, Image out, const Segments &all, unsigned index) {
        const int y = (int)pix_divide(2 * index, all.by_across);
        const int before = ((int)index - y * all.across) * SEGMENT_RUNS;
        const int x = first_run<Op, UNALIGNED>(out.row(y)) + before * RUN_PIXELS;
        const uint8_t *from = in.row(y) + x * Op::IN;
        to = (uint4 *)(out.row(y) + x * Op::OUT);
        runs = y < in.height ? min(all.runs - before, SEGMENT_RUNS) : 0;
        misalignment = UNALIGNED ? misalignment_of(from) : 0;
        const auto *vectors = (const uint4 *)(from - misalignment);
        const auto fetch = [&](int i) {
            return all.keeps ? __ldcg(vectors + i) : __ldcs(vectors + i);
        };
#pragma unroll
        for (int v = 0; v < Op::IN; v++) {
            part.set(v, nth(v) < runs * Op::IN ? fetch(nth(v)) : uint4{});
        }
        if (UNALIGNED) {
            beyond = lane() == 0 && runs > 0 ? __ldg(vectors + runs * Op::IN) : uint4{};
        }
    }

    // For the whole warp.
    __device__ void finish(const Op &op) const {
        __shared__ uint4 stages[BLOCK_SEGMENTS][STAGE_VECTORS];
        uint4 *stage = stages[threadIdx.x / SEGMENT_RUNS];
        Words<4 * Op::OUT> result = op.convert(own_run(stage));
        if (Op::OUT > 1) {
            result = trade<true>(result, stage);
        }
#pragma unroll
        for (int v = 0; v < Op::OUT; v++) {
            if (nth(v) < runs * Op::OUT) {
                to[nth(v)] = result.vector(v);
            }
        }
    }

  private:
    __device__ static int lane() {
        return (int)(threadIdx.x % SEGMENT_RUNS);
    }
    __device__ static int nth(int v) {
        return v * SEGMENT_RUNS + lane();
    }

    // From each lane's own run to consecutive vectors, or the other way.
    template <bool FROM_RUNS, int WORDS>
    __device__ static Words<WORDS> trade(Words<WORDS> words, uint4 *stage) {
        constexpr int VECTORS = WORDS / 4;
        __syncwarp();
#pragma unroll
        for (int v = 0; v < VECTORS; v++) {
            stage[FROM_RUNS ? lane() * VECTORS + v : nth(v)] = words.vector(v);
        }
        __syncwarp();
#pragma unroll
        for (int v = 0; v < VECTORS; v++) {
            words.set(v, stage[FROM_RUNS ? nth(v) : lane() * VECTORS + v]);
        }
        return words;
    }

    __device__ Words<4 * Op::IN> own_run(uint4 *stage) const {
        if constexpr (!UNALIGNED) {
            return Op::IN > 1 ? trade<false>(part, stage) : part;
        } else {
            __syncwarp();
#pragma unroll
            for (int v = 0; v < Op::IN; v++) {
                if (nth(v) < runs * Op::IN) {
                    stage[nth(v)] = part.vector(v);
                }
            }
            if (lane() == 0) {
                stage[runs * Op::IN] = beyond;
            }
            __syncwarp();
            Words<4 * Op::IN + 2> around;
#pragma unroll
            for (int p = 0; p <= 2 * Op::IN; p++) {
                around.set(p, ((const uint2 *)(stage + lane() * Op::IN))[misalignment / 8 + p]);
            }
            return around.from(misalignment);
        }
    }

    Words<4 * Op::IN> part;
    uint4 beyond, *to;
    int runs, misalignment;
};

// A segment's lanes share the ends of one row.
template <typename Op, bool UNALIGNED>
PIX_DEVICE void convert_ends(Image in, Image out, int runs, const Op &op, unsigned image) {
    constexpr int MOST = (UNALIGNED ? 2 * MARGIN<Op> + 2 * RUN_PIXELS : RUN_PIXELS) / SEGMENT_RUNS;
    const int y = (int)(blockIdx.x * BLOCK_SEGMENTS + threadIdx.x / SEGMENT_RUNS);
    const int first = first_run<Op, UNALIGNED>(out.row(y));
    const auto column = [&](int i) {
        const int nth = i * SEGMENT_RUNS + (int)(threadIdx.x % SEGMENT_RUNS);
        return nth < first ? nth : nth + runs * RUN_PIXELS;
    };
    const auto is_there = [&](int i) { return i < MOST && y < in.height && column(i) < in.width; };
    const auto run = gather<4 * Op::IN>([&](int i) -> uint32_t {
        return is_there(i / Op::IN) ? in.row(y)[column(i / Op::IN) * Op::IN + i % Op::IN] : 0;
    });
    op.begin(image);
    const auto result = op.convert(run);
#pragma unroll
    for (int i = 0; i < MOST * Op::OUT; i++) {
        if (is_there(i / Op::OUT)) {
            out.row(y)[column(i / Op::OUT) * Op::OUT + i % Op::OUT] = (uint8_t)result.byte(i);
        }
    }
}

// The output may be the input: a pixel is replaced by the lanes that read it.
template <typename Op, bool UNALIGNED>
static __global__ void __launch_bounds__(POINTWISE_THREADS)
    map_pixels(Image in, Image out, Segments all, Op op) {
    const unsigned image = Op::BACKWARDS ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
    if (blockIdx.x < all.end_blocks) {
        convert_ends<Op, UNALIGNED>(in[image], out[image], all.runs, op, image);
        return;
    }
    const unsigned block = Op::BACKWARDS ? gridDim.x - 1 - blockIdx.x : blockIdx.x - all.end_blocks;
    Segment<Op, UNALIGNED> segments[Op::DEPTH];
#pragma unroll
    for (int d = 0; d < Op::DEPTH; d++) {
        segments[d].load(in[image], out[image], all,
                         (block * Op::DEPTH + d) * BLOCK_SEGMENTS + threadIdx.x / SEGMENT_RUNS);
    }
    op.begin(image);
#pragma unroll
    for (int d = 0; d < Op::DEPTH; d++) {
        segments[d].finish(op);
    }
}

// Four such blocks have 64 registers a thread, and 20 KB is above what any Op stages.
constexpr Footprint POINTWISE_BLOCK = {POINTWISE_THREADS, (size_t)20 * 1024, 4 * POINTWISE_THREADS};

template <typename Op> Status load_pointwise() {
    return load_kernels(map_pixels<Op, false>, map_pixels<Op, true>);
}

// Output pixels of 4 bytes must start on a word.
template <typename Op>
Status launch_pointwise(const Op &op, Image in, Image out, int batch, cudaStream_t stream,
                        bool keeps = false) {
    const bool unaligned = !in.is_aligned() || !out.is_aligned();
    const int spared = unaligned ? 2 * MARGIN<Op> + RUN_PIXELS - 1 : 0;
    const int runs = std::max(in.width - spared, 0) / RUN_PIXELS;
    const int across = ceil_div(runs, SEGMENT_RUNS);
    const int end_blocks = runs * RUN_PIXELS < in.width ? ceil_div(in.height, BLOCK_SEGMENTS) : 0;
    const dim3 grid(end_blocks + ceil_div(across * in.height, BLOCK_SEGMENTS * Op::DEPTH), batch);
    return launch(
        unaligned ? map_pixels<Op, true> : map_pixels<Op, false>, {grid, POINTWISE_THREADS, stream},
        in, out,
        Segments{runs, across, pix_divisor_of(std::max(across, 1)), (unsigned)end_blocks, keeps},
        op);
}

} // namespace pix
