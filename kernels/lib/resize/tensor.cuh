// A resize of bytes on the tensor cores, as two products with bands of weights in FP16. A block
// makes 16 rows of a strip of the result.
//
// Down comes first, since it needs to know nothing of channels, and leaves a reduction little to
// do. Each warp takes 128 bytes of the input's width through a ring of its own. Its sums go to
// shared memory a column at a time. ldmatrix takes an address for each of those, so the product
// across picks out channels, crops and repeated edges at no cost. A strip that is wider than the
// warps takes several passes.
//
// Bytes: each is read once, plus the overlap of the tiles' windows, which L2 serves.
#pragma once

#include "../core/ptx.cuh"
#include "job.cuh"

#include <limits.h>

namespace pix {

constexpr int CHUNK = 16;       // an mma's k, and the rows of a tile
constexpr int WARP_BYTES = 128; // of a row
constexpr int STAGE_BYTES = CHUNK * WARP_BYTES;
#ifndef TUNE_STAGES
#define TUNE_STAGES 3
#endif
#ifndef TUNE_ALIGN
#define TUNE_ALIGN 32
#endif
constexpr int RESIZE_STAGES = TUNE_STAGES;
constexpr int FETCH_ALIGN = TUNE_ALIGN;
constexpr int MOST_RESIZE_WARPS = 8;
// The sums down take the place of the first two stages: 8 rows of every column, then the other 8.
constexpr int SUMS_STAGES = 2;
constexpr uint4 ONES = {0x3c003c00, 0x3c003c00, 0x3c003c00, 0x3c003c00};

// The pixels that so many warps take in one pass.
constexpr __host__ __device__ int pass_pixels(int warps, int step) {
    return (warps * WARP_BYTES - FETCH_ALIGN + 1) / step;
}

// A warp's operand b, for 8 results in each of COUNT products. `centres` are those of the lane's
// results, and `count` is where the pixels end, both counted from the chunk's first pixel.
template <int COUNT>
PIX_DEVICE void weigh_chunk(const Axis &axis, Kernel1d kernel, const float (&centres)[COUNT],
                            int count, uint2 (&bands)[COUNT]) {
    constexpr float FAR = 1e9F;
    const int first = (int)(threadIdx.x % 4) * 2;
    float values[4 * COUNT];
#pragma unroll
    for (int i = 0; i < 4 * COUNT; i++) {
        const int nth = i % 2 + i % 4 / 2 * 8;
        values[i] = (nth < count - first ? (float)nth : FAR) + ((float)first - centres[i / 4]);
    }
    axis.weigh(kernel, values);
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        bands[i] = {pack_fp16(values[4 * i], values[4 * i + 1]),
                    pack_fp16(values[4 * i + 2], values[4 * i + 3])};
    }
}

// Whether all rows of all planes lie equally far past a multiple of this power of two.
PIX_DEVICE bool rows_agree(const Image &image, int bytes) {
    return ((image.pitch | (int)image.stride) & (bytes - 1)) == 0;
}

// What one pass takes of a plane: pixels `begin` to `end`, which may lie past an edge that repeats.
struct Stretch {
    int begin, end;
    int first_byte, end_byte; // of a row

    __device__ Stretch(const Source &source, int pass, int most)
        : begin(source.across.begin + pass * most), end(min(begin + most, source.across.end)),
          first_byte(source.column(begin)),
          end_byte(begin < end ? source.column(end - 1) + source.step : INT_MIN) {
        if (rows_agree(source.image, VECTOR_BYTES)) {
            const int align = rows_agree(source.image, FETCH_ALIGN) ? FETCH_ALIGN : VECTOR_BYTES;
            first_byte -= (int)(uintptr_t)(source.image.data + first_byte) & (align - 1);
        }
    }
};

// One warp's 128 columns of bytes, filtered down to a tile's rows.
class ColumnSums {
  public:
    // `first_byte` is the warp's. The stages of its ring lie `apart`.
    __device__ void add(const Source &source, Kernel1d kernel, int top, int rows, int first_byte,
                        int end_byte, uint8_t *ring, int apart) {
        const Axis &axis = source.down.axis;
        const int lane = (int)(threadIdx.x % WARP);
        const int begin = source.down.begin;
        const int count = source.down.end - begin;
        const Image &image = source.image;
        const int pitch = image.pitch;
        const int at = first_byte + lane % 8 * VECTOR_BYTES;
        const int wanted = at < end_byte ? count : 0;
        const bool is_plain =
            rows_agree(image, VECTOR_BYTES) && at >= 0 && at + VECTOR_BYTES <= image.row_bytes;
        const uint8_t *from = image.row(source.down.origin) + at;
        const int last = axis.extent - 1;
        const auto fetch = [&](int chunk, uint8_t *stage) {
            if (is_plain) {
#pragma unroll
                for (int i = 0; i < CHUNK; i += 4) {
                    const int row = i + lane / 8;
                    if (chunk + row < wanted) {
                        const int y = min(max(begin + chunk + row, 0), last);
                        copy_or_zero(stage + place(row, lane % 8), from + (ptrdiff_t)y * pitch,
                                     true);
                    }
                }
            } else if (chunk < wanted) {
                fetch_any(source, (int)(from - image.row(source.down.origin)), begin + chunk,
                          stage);
            }
            cp_async_commit_group();
        };
#pragma unroll 1
        for (int stage = 0; stage < RESIZE_STAGES; stage++) {
            fetch(stage * CHUNK, ring + stage * apart);
        }
        float centres[2];
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const Centre centre = axis.centre(top + min(8 * half + lane / 4, rows - 1));
            centres[half] = (float)(centre.pixel - begin) + centre.fraction;
        }
#pragma unroll 1
        for (int chunk = 0, stage = 0; chunk < count; chunk += CHUNK) {
            uint2 bands[2];
            weigh_chunk(axis, kernel, {centres[0] - (float)chunk, centres[1] - (float)chunk},
                        count - chunk, bands);
            cp_async_wait_group<RESIZE_STAGES - 1>();
            __syncwarp();
            multiply(ring + stage * apart, bands);
            __syncwarp();
            fetch(chunk + RESIZE_STAGES * CHUNK, ring + stage * apart);
            stage = stage + 1 < RESIZE_STAGES ? stage + 1 : 0;
        }
    }

    // A byte that is read as FP16 is that number times 2^-24.
    __device__ void write(uint8_t *columns, int apart) const {
        const int lane = (int)(threadIdx.x % WARP);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            float total = totals[half] + __shfl_xor_sync(ALL_LANES, totals[half], 1);
            total = __fdividef(0x1p24F, total + __shfl_xor_sync(ALL_LANES, total, 2));
            const float upper = __shfl_sync(ALL_LANES, total, lane % 4 * 8);
            const float lower = __shfl_sync(ALL_LANES, total, lane % 4 * 8 + 4);
            uint32_t *to = (uint32_t *)(columns + half * apart) + lane / 4 * 8 + lane % 4;
#pragma unroll
            for (int vector = 0; vector < 8; vector++) {
                const uint4 sum = sums[vector][half];
                to[vector * 64] =
                    pack_fp16(__uint_as_float(sum.x) * upper, __uint_as_float(sum.y) * lower);
                to[vector * 64 + 4] =
                    pack_fp16(__uint_as_float(sum.z) * upper, __uint_as_float(sum.w) * lower);
            }
        }
    }

  private:
    // Swizzled, against bank conflicts.
    __device__ static int place(int row, int vector) {
        return row * WARP_BYTES + (vector ^ row % 8) * VECTOR_BYTES;
    }

    // For unaligned rows, and the ends of any. Past the end of a packed row is the next one.
    __device__ static void fetch_any(const Source &source, int at, int top, uint8_t *stage) {
        constexpr int SPARE = VECTOR_BYTES + 4;
        const Image &image = source.image;
        const int lane = (int)(thread_anew() % WARP);
        const auto y = [&](int row) {
            return source.down.origin + source.down.axis.inside(top + row);
        };
        const bool between = image.pitch == image.row_bytes && image.pitch >= FETCH_ALIGN + SPARE &&
                             y(0) > 0 && y(CHUNK) < image.height - 1;
        if (between || (at >= 4 && at + SPARE <= image.row_bytes)) {
#pragma unroll 2
            for (int i = 0; i < CHUNK; i += 4) {
                const uint8_t *from = image.row(y(i + lane / 8)) + at;
                const int odd = misalignment_of(from) % 4;
                const auto *words = (const uint32_t *)(from - odd);
                const auto word = [&](int w) {
                    return __funnelshift_r(__ldg(words + w), __ldg(words + w + 1), 8 * odd);
                };
                *(uint4 *)(stage + place(i + lane / 8, lane % 8)) = {word(0), word(1), word(2),
                                                                     word(3)};
            }
            return;
        }
#pragma unroll 1
        for (int row = lane / 8; row < CHUNK; row += 4) {
            const uint8_t *from = image.row(y(row)) + at;
#pragma unroll 4
            for (int i = max(-at, 0); i < min(image.row_bytes - at, VECTOR_BYTES); i++) {
                stage[place(row, lane % 8) + i] = __ldg(from + i);
            }
        }
    }

    // Rows g and g + 8 of a product are bytes 2g and 2g + 1 of a vector.
    __device__ void multiply(const uint8_t *stage, const uint2 (&bands)[2]) {
        const int lane = (int)(threadIdx.x % WARP);
        const auto add_to = [&](uint4(&sum)[2], uint4 samples) {
            sum[0] = mma_fp16(samples, bands[0], sum[0]);
            sum[1] = mma_fp16(samples, bands[1], sum[1]);
        };
        const auto widen = [](uint32_t upper, uint32_t lower) {
            return uint4{upper & 0x00ff00ff, __byte_perm(upper, 0, 0x4341), lower & 0x00ff00ff,
                         __byte_perm(lower, 0, 0x4341)};
        };
#pragma unroll
        for (int vector = 0; vector < 8; vector += 2) {
            const uint4 words =
                ldmatrix_trans(stage + (place(lane % CHUNK, lane / CHUNK) ^ vector * VECTOR_BYTES));
            add_to(sums[vector], widen(words.x, words.y));
            add_to(sums[vector + 1], widen(words.z, words.w));
        }
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const float2 near = unpack_fp16(bands[half].x);
            const float2 far = unpack_fp16(bands[half].y);
            totals[half] += (near.x + near.y) + (far.x + far.y);
        }
    }

    uint4 sums[8][2] = {};
    float totals[2] = {}; // of the weights as they were rounded, so that a flat image stays flat
};

// A tile of 16 rows by 8 RUNS pixels. With lane = 4g + t, a lane has rows g and g + 8 of the t-th
// run of 2 RUNS pixels.
template <int CHANNELS, int RUNS> struct TileSums {
    uint4 sums[CHANNELS][RUNS] = {};
    uint4 totals[RUNS] = {};

    // `columns` holds the pass's sums down, and a channel's lie `next` after the last one's.
    __device__ void add(const Source &source, Kernel1d kernel, Stretch pass, int left, int last,
                        const uint8_t *columns, int next, int apart) {
        const Axis &axis = source.across.axis;
        const int lane = (int)(threadIdx.x % WARP);
        const int begin = max(axis.begin(kernel, axis.centre(left)), pass.begin);
        const int end = min(axis.end(kernel, axis.centre(last)), pass.end);
        float centres[RUNS];
#pragma unroll
        for (int run = 0; run < RUNS; run++) {
            const Centre centre =
                axis.centre(min(left + lane / 8 * 2 * RUNS + 2 * run + lane / 4 % 2, last));
            centres[run] = (float)(centre.pixel - begin) + centre.fraction;
        }
        columns += (source.across.origin * source.step - pass.first_byte) * VECTOR_BYTES +
                   lane / 8 % 2 * apart;
#pragma unroll 1
        for (int chunk = begin; chunk < end; chunk += CHUNK) {
            const int pixel = axis.inside(min(chunk + lane % 8 + lane / CHUNK * 8, end - 1));
            uint4 samples[CHANNELS];
#pragma unroll
            for (int c = 0; c < CHANNELS; c++) {
                samples[c] =
                    ldmatrix_trans(columns + (pixel * source.step + c * next) * VECTOR_BYTES);
            }
            uint2 bands[RUNS];
            weigh_chunk(axis, kernel, centres, end - chunk, bands);
#pragma unroll
            for (int run = 0; run < RUNS; run++) {
#pragma unroll
                for (int c = 0; c < CHANNELS; c++) {
                    sums[c][run] = mma_fp16(samples[c], bands[run], sums[c][run]);
                }
                totals[run] = mma_fp16(ONES, bands[run], totals[run]);
                centres[run] -= CHUNK;
            }
        }
    }

    // Of a full scale of 1.
    __device__ float value(int channel, int half, int pixel) const {
        const auto of = [&](uint4 words, int row) {
            return __uint_as_float(row == 0 ? (pixel % 2 == 0 ? words.x : words.y)
                                            : (pixel % 2 == 0 ? words.z : words.w));
        };
        return of(sums[channel][pixel / 2], half) *
               __fdividef(1.0F / 255, of(totals[pixel / 2], 0));
    }
};

// The results of a block in shared memory, on their way to whole vectors. Planes follow each other.
struct Staging {
    uint8_t *rows;
    int pitch;

    template <typename T, int CHANNELS, int PIXELS, typename Value>
    __device__ void put(int plane, int left, Value value) const {
        constexpr int BYTES = sizeof(T) * CHANNELS * PIXELS;
        constexpr int ALIGN = BYTES % 16 == 0 ? 16 : BYTES % 8 == 0 ? 8 : BYTES % 4 == 0 ? 4 : 2;
        struct alignas(ALIGN) Run {
            T samples[CHANNELS * PIXELS];
        };
        const int lane = (int)(threadIdx.x % WARP);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            Run run;
#pragma unroll
            for (int i = 0; i < CHANNELS * PIXELS; i++) {
                run.samples[i] = value(plane + i % CHANNELS, half, i / CHANNELS);
            }
            uint8_t *row = rows + (plane * CHUNK + 8 * half + lane / 4) * pitch;
            ((Run *)row)[left / PIXELS + lane % 4] = run;
        }
    }

    __device__ void store(int row, uint8_t *to, int bytes) const {
        const int lane = (int)(threadIdx.x % WARP);
        const uint8_t *from = rows + row * pitch;
        const int head = min(-misalignment_of(to) & (VECTOR_BYTES - 1), bytes);
        const int tail = head + (bytes - head) / VECTOR_BYTES * VECTOR_BYTES;
#pragma unroll 2
        for (int at = head + lane * VECTOR_BYTES; at < tail; at += WARP * VECTOR_BYTES) {
            *(uint4 *)(to + at) =
                head == 0 ? *(const uint4 *)(from + at) : read_unaligned(from, at);
        }
        const int odd = lane < head ? lane : tail + lane - head;
        if (odd < bytes) {
            to[odd] = from[odd];
        }
    }
};

template <int CHANNELS, bool NV12, int RUNS> struct Tile {
    TileSums<NV12 ? 1 : CHANNELS, RUNS> first;
    std::conditional_t<NV12, TileSums<2, RUNS>, char> chroma = {};

    __device__ void finish(const ResizeJob &job, const Staging &staging, int left) const {
        job.with_out_type([&](auto sample) {
            using T = decltype(sample);
            const auto value = [&](int c, int half, int i) {
                if constexpr (NV12) {
                    return job.finish<T>(c, job.colour(c, first.value(0, half, i),
                                                       chroma.value(0, half, i),
                                                       chroma.value(1, half, i)));
                } else {
                    return job.finish<T>(c, first.value(c, half, i));
                }
            };
            if (CHANNELS > 1 && job.out_planar) {
#pragma unroll
                for (int c = 0; c < CHANNELS; c++) {
                    staging.put<T, 1, 2 * RUNS>(c, left, value);
                }
            } else {
                staging.put<T, CHANNELS, 2 * RUNS>(0, left, value);
            }
        });
    }
};

struct TensorShape {
    int warps, plane_warps;
    int out_pitch, out_pixel_bytes; // of the staging
    int tiles_at; // where a thread's Tile waits for the next pass, in shared memory
};

// With several passes, a strip may have no more tiles than the block has warps.
template <int CHANNELS, bool NV12, int RUNS>
static __global__ void __launch_bounds__(MOST_RESIZE_WARPS *WARP, 2)
    resize_by_products(int first_block, const ResizeJob job, const TensorShape shape) {
    if constexpr (HAS_TENSOR_CORES) {
        extern __shared__ uint4 resize_memory[];
        __shared__ Source sources[MOST_CHANNELS];
        const int left = (int)blockIdx.x * job.tile_pixels;
        const int pixels = min(job.tile_pixels, job.out.width - left);
        const int top = (first_block + (int)blockIdx.y) * job.tile_rows;
        const int rows = min(job.tile_rows, job.out.height - top);
        job.find(sources, left, top);
        auto *memory = (uint8_t *)resize_memory;
        const int apart = shape.warps * STAGE_BYTES;
        const Staging staging = {memory + SUMS_STAGES * apart, shape.out_pitch};
        const auto stretch = [&](int plane, int pass) {
            const int most = job.planes == 1      ? pass_pixels(shape.plane_warps, CHANNELS)
                             : NV12 && plane != 0 ? pass_pixels(shape.plane_warps, 2)
                                                  : pass_pixels(shape.plane_warps, 1);
            return Stretch(sources[plane], pass, most);
        };
#pragma unroll 1
        for (int pass = 0, more = 1; more != 0; pass++) {
            const int own_warp = (int)(thread_anew() / WARP);
            const int plane = (own_warp >= shape.plane_warps) +
                              (own_warp >= 2 * shape.plane_warps) +
                              (own_warp >= 3 * shape.plane_warps);
            const Stretch own = stretch(plane, pass);
            const int first_byte =
                own.first_byte + (own_warp - plane * shape.plane_warps) * WARP_BYTES;
            if (first_byte < own.end_byte) {
                ColumnSums columns;
                columns.add(sources[plane], job.kernel, top, rows, first_byte, own.end_byte,
                            memory + own_warp * STAGE_BYTES, apart);
                columns.write(memory + own_warp * STAGE_BYTES, apart);
            }
            __syncthreads();
            const Stretch first = stretch(0, pass);
            const Stretch second = stretch(NV12 ? 1 : 0, pass);
            more =
                first.end < sources[0].across.end || second.end < sources[NV12 ? 1 : 0].across.end;
            const int thread = (int)thread_anew();
#pragma unroll 1
            for (int x = thread / WARP * 8 * RUNS; x < pixels; x += shape.warps * 8 * RUNS) {
                Tile<CHANNELS, NV12, RUNS> tile;
                auto *kept = (decltype(tile) *)(memory + shape.tiles_at) + thread;
                if (pass > 0) {
                    tile = *kept;
                }
                const int last = left + min(x + 8 * RUNS, pixels) - 1;
                const int next = job.planes == 1 ? 1 : shape.plane_warps * WARP_BYTES;
                tile.first.add(sources[0], job.kernel, first, left + x, last, memory, next, apart);
                if constexpr (NV12) {
                    tile.chroma.add(sources[1], job.kernel, second, left + x, last,
                                    memory + next * VECTOR_BYTES, 1, apart);
                }
                if (more != 0) {
                    *kept = tile;
                } else {
                    tile.finish(job, staging, x);
                }
            }
            __syncthreads();
        }
#pragma unroll 1
        for (int row = (int)(thread_anew() / WARP); row < (job.out_planar ? CHANNELS : 1) * CHUNK;
             row += shape.warps) {
            if (row % CHUNK < rows) {
                staging.store(
                    row, job.result(row / CHUNK, top + row % CHUNK) + left * shape.out_pixel_bytes,
                    pixels * shape.out_pixel_bytes);
            }
        }
    }
}

} // namespace pix
