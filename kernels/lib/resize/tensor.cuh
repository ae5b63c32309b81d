// A resize of bytes on the tensor cores, as two products with bands of weights in FP16. A block
// makes 16 rows of a strip of the result.
//
// Down comes first, since it needs to know nothing of channels, and leaves a reduction little to
// do. Each warp takes 128 bytes of the input's width through a ring of its own. Its sums go to
// shared memory a column at a time. ldmatrix takes an address for each of those, so the product
// across picks out channels and crops at no cost. A strip that is wider than the warps takes
// several passes.
//
// Bytes: each is read once, plus the overlap of the tiles' windows, which L2 serves.
// Instructions: a multiprocessor holds only 16 warps, so the length of a warp's own path counts.
#pragma once

#include "../core/ptx.cuh"
#include "job.cuh"

#include <limits.h>

namespace pix {

constexpr int WARP_BYTES = 128; // of a row
constexpr int STAGE_BYTES = CHUNK * WARP_BYTES;
constexpr int RESIZE_STAGES = 3, MOST_RESIZE_WARPS = 8;
constexpr int SECTOR_BYTES = 32;
// A warp's sums down take the place of its first two stages: 8 rows of each column, then the
// other 8.
constexpr int SUMS_STAGES = 2;
// A byte that is read as FP16 is that number times 2^-24. These bring it to 256ths of the full
// scale.
constexpr float DOWN_GAIN = 0x1p12F, ACROSS_GAIN = 0x1p4F, PER_SUM = 256.0F / 255;

// A lane's own number, which the compiler then keeps instead of working it out again in a loop.
PIX_DEVICE int kept(int number) {
    return __shfl_sync(ALL_LANES, number, (int)(threadIdx.x % WARP));
}

struct TensorShape {
    int warps, plane_warps;
    int pass_pixels[2];             // the second is of UV
    int align[2];                   // at which all rows' pieces can start: 32, 16 or 1
    int tiles;                      // of a strip
    int out_pitch, out_pixel_bytes; // of the staging
    bool out_vectors;               // every row of every strip is whole, aligned ones
    int tiles_at;                   // where a thread's Tile waits for the next pass
};

// What one pass takes of a plane.
struct Stretch {
    int begin, end;
    int first_byte; // of a row, and at most 31 before `begin`
    bool is_last;
};

// One warp's 128 columns of bytes, filtered down to a tile's rows.
class ColumnSums {
  public:
    // `at` is the lane's byte of a row. The stages of the warp's ring lie `apart`.
    __device__ void add(Image image, Span rows, const uint4 *bands, int at, bool wanted,
                        bool aligned, int ring, int apart) {
        const int lane = (int)(threadIdx.x % WARP);
        const bool is_plain = aligned && at >= 0 && at + VECTOR_BYTES <= image.row_bytes;
        const int plain_rows = wanted && is_plain ? rows.count - lane / 8 : 0;
        const int other_rows = wanted && !is_plain ? rows.count : 0;
        const uint8_t *from = image.row(rows.first + lane / 8) + at;
        const int into[] = {kept(ring + place(lane / 8, lane % 8)),
                            kept(ring + place(4 + lane / 8, lane % 8))};
        const int read = kept(place(lane % CHUNK, lane / CHUNK));
        const auto fetch = [&](int chunk, int stage) {
            if (chunk < plain_rows) {
#pragma unroll
                for (int i = 0; i < CHUNK; i += 4) {
                    if (chunk + i < plain_rows) {
                        copy_or_zero(in_shared(into[i / 4 % 2] + stage + i / 8 * 8 * WARP_BYTES),
                                     from, true);
                    }
                    from += 4 * (ptrdiff_t)image.pitch;
                }
            } else if (chunk < other_rows) {
                fetch_any(image, at, rows.first + chunk, rows.first + rows.count - 1,
                          in_shared(ring + stage));
            }
            cp_async_commit_group();
        };
#pragma unroll 1
        for (int stage = 0; stage < RESIZE_STAGES; stage++) {
            fetch(stage * CHUNK, stage * apart);
        }
        uint4 next = __ldg(bands + lane);
#pragma unroll 1
        for (int chunk = 0, stage = 0; chunk < rows.count; chunk += CHUNK) {
            const uint4 band = next;
            if (chunk + CHUNK < rows.count) {
                next = __ldg(bands + (chunk / CHUNK + 1) * WARP + lane);
            }
            cp_async_wait_group<RESIZE_STAGES - 1>();
            __syncwarp();
            multiply(ring + stage, read, band);
            __syncwarp();
            fetch(chunk + RESIZE_STAGES * CHUNK, stage);
            stage = stage < (RESIZE_STAGES - 1) * apart ? stage + apart : 0;
        }
    }

    __device__ void write(uint8_t *columns, int apart) const {
        const int lane = (int)(threadIdx.x % WARP);
#pragma unroll
        for (int i = 0; i < 16; i++) {
            uint32_t *to =
                (uint32_t *)(columns + i % 2 * apart) + i / 2 * 64 + lane / 4 * 8 + lane % 4;
            const uint4 sum = sums[i / 2][i % 2];
            to[0] = pack_fp16(__uint_as_float(sum.x), __uint_as_float(sum.y));
            to[4] = pack_fp16(__uint_as_float(sum.z), __uint_as_float(sum.w));
        }
    }

  private:
    // Swizzled, against bank conflicts.
    __device__ static int place(int row, int vector) {
        return row * WARP_BYTES + (vector ^ row % 8) * VECTOR_BYTES;
    }

    // For unaligned rows, and the ends of any. Past the end of a packed row is the next one.
    __device__ static void fetch_any(Image image, int at, int top, int last, uint8_t *stage) {
        constexpr int SPARE = VECTOR_BYTES + 4;
        const int lane = (int)(thread_anew() % WARP);
        const bool between = image.pitch == image.row_bytes &&
                             image.pitch >= SECTOR_BYTES + SPARE && top > 0 &&
                             min(top + CHUNK, last + 1) < image.height;
        if (between || (at >= 4 && at + SPARE <= image.row_bytes)) {
#pragma unroll
            for (int i = 0; i < CHUNK; i += 4) {
                const uint8_t *from = image.row(min(top + i + lane / 8, last)) + at;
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
        for (int row = lane / 8; row < CHUNK && top + row <= last; row += 4) {
            const uint8_t *from = image.row(top + row) + at;
#pragma unroll 4
            for (int i = max(-at, 0); i < min(image.row_bytes - at, VECTOR_BYTES); i++) {
                stage[place(row, lane % 8) + i] = __ldg(from + i);
            }
        }
    }

    // Rows g and g + 8 of a product are bytes 2g and 2g + 1 of a vector.
    __device__ void multiply(int stage, int read, uint4 band) {
        const auto add_to = [&](uint4(&sum)[2], uint32_t upper, uint32_t lower) {
            const uint4 samples = {upper & 0x00ff00ff, __byte_perm(upper, 0, 0x4341),
                                   lower & 0x00ff00ff, __byte_perm(lower, 0, 0x4341)};
            sum[0] = mma_fp16(samples, uint2{band.x, band.y}, sum[0]);
            sum[1] = mma_fp16(samples, uint2{band.z, band.w}, sum[1]);
        };
#pragma unroll
        for (int vector = 0; vector < 8; vector += 2) {
            const uint4 words = ldmatrix_trans(in_shared(stage + (read ^ vector * VECTOR_BYTES)));
            add_to(sums[vector], words.x, words.y);
            add_to(sums[vector + 1], words.z, words.w);
        }
    }

    uint4 sums[8][2] = {};
};

// A tile of 16 rows by 8 RUNS pixels. With lane = 4g + t, a lane has rows g and g + 8 of the t-th
// run of 2 RUNS pixels.
template <int CHANNELS, int RUNS> struct TileSums {
    uint4 sums[CHANNELS][RUNS] = {};

    // `columns` has the sums down of the pass's first pixel, and a channel's lie `next` after the
    // last one's. A lane whose pixel the pass lacks reads zeros.
    __device__ void add(const uint8_t *set, const Table &table, int tile, Stretch pass, int step,
                        int columns, int next, int zeros) {
        using Band = std::conditional_t<RUNS == 1, uint2, uint4>;
        const int lane = (int)(threadIdx.x % WARP);
        const Span window = window_of(set, table, tile);
        const int skipped = max(pass.begin - window.first, 0) / CHUNK;
        const int end = min(window.first + window.count, pass.end) - pass.begin;
        const Band *bands = (const Band *)(set + table.weights) +
                            ((size_t)tile * table.chunks + skipped) * WARP + lane;
#pragma unroll 1
        for (int chunk = window.first + skipped * CHUNK - pass.begin; chunk < end;
             chunk += CHUNK, bands += WARP) {
            const Band band = __ldg(bands);
            const int pixel = chunk + lane % 8 + lane / CHUNK * 8;
            const bool has = pixel >= 0 && pixel < end;
#pragma unroll
            for (int c = 0; c < CHANNELS; c++) {
                const uint4 samples = ldmatrix_trans(
                    in_shared(has ? columns + (pixel * step + c * next) * VECTOR_BYTES : zeros));
                sums[c][0] = mma_fp16(samples, uint2{band.x, band.y}, sums[c][0]);
                if constexpr (RUNS == 2) {
                    sums[c][1] = mma_fp16(samples, uint2{band.z, band.w}, sums[c][1]);
                }
            }
        }
    }

    __device__ float value(int channel, int half, int pixel) const {
        const uint4 words = sums[channel][pixel / 2];
        const uint2 row = half == 0 ? uint2{words.x, words.y} : uint2{words.z, words.w};
        return __uint_as_float(pixel % 2 == 0 ? row.x : row.y) * PER_SUM;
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

    __device__ void store(int row, uint8_t *to, int bytes, bool in_vectors) const {
        const int lane = (int)(threadIdx.x % WARP);
        const uint8_t *from = rows + row * pitch;
        if (in_vectors) {
#pragma unroll 2
            for (int at = lane * VECTOR_BYTES; at < bytes; at += WARP * VECTOR_BYTES) {
                *(uint4 *)(to + at) = *(const uint4 *)(from + at);
            }
            return;
        }
        const int head = min(-misalignment_of(to) & (VECTOR_BYTES - 1), bytes);
        const int tail = head + (bytes - head) / VECTOR_BYTES * VECTOR_BYTES;
#pragma unroll 1
        for (int at = head + lane * VECTOR_BYTES; at < tail; at += WARP * VECTOR_BYTES) {
            *(uint4 *)(to + at) = read_unaligned(from, at);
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

// A strip's windows and bands come to L1 while its pixels are on their way.
PIX_DEVICE void prefetch_tiles(const uint8_t *set, const Table &table, int first, int count) {
    constexpr int MOST_BYTES = 24 << 10;
    const int each = table.chunks * table.runs * WARP * (int)sizeof(uint2);
    const uint8_t *bands = set + table.weights + (size_t)first * each;
#pragma unroll 1
    for (int at = (int)threadIdx.x * SECTOR_BYTES; at < min(count * each, MOST_BYTES);
         at += (int)blockDim.x * SECTOR_BYTES) {
        prefetch_byte(bands + at);
    }
    prefetch_byte((const int2 *)(set + table.windows) + first + min((int)threadIdx.x, count - 1));
}

// With several passes, a strip may have no more tiles than the block has warps. Where the code of
// an older card would spill for a second block, it gets the registers instead.
template <int CHANNELS, bool NV12, int RUNS>
static __global__ void __launch_bounds__(MOST_RESIZE_WARPS *WARP,
                                         CODE >= (CHANNELS == 1 ? 90 : 80) ? 2 : 1)
    resize_by_products(int first_block, const ResizeJob job, const TensorShape shape) {
    if constexpr (HAS_TENSOR_CORES) {
        extern __shared__ uint4 resize_memory[];
        const int zeros = kept((int)__cvta_generic_to_shared(resize_memory));
        const int start = zeros + WARP_BYTES;
        uint8_t *memory = in_shared(start);
        const int apart = shape.warps * STAGE_BYTES;
        const Staging staging = {memory + SUMS_STAGES * apart, shape.out_pitch};
        const int row_tile = first_block + (int)blockIdx.y;
        const int first_tile = (int)blockIdx.x * shape.tiles;
        const int tiles = min(shape.tiles, job.across[0].groups - first_tile);
        const int step = job.planes == 1 ? CHANNELS : 1;
        const uint8_t *set = job.set();
        const auto stretch = [&](int kind, int pass) {
            const Span last = window_of(set, job.across[kind], first_tile + tiles - 1);
            const int begin =
                window_of(set, job.across[kind], first_tile).first + pass * shape.pass_pixels[kind];
            const int end = begin + shape.pass_pixels[kind];
            const int byte = begin * (step + kind);
            const int past = ((int)(uintptr_t)(kind == 0 ? job.in.data : job.uv.data) + byte) &
                             (shape.align[kind] - 1);
            return Stretch{begin, min(end, last.first + last.count), byte - past,
                           end >= last.first + last.count};
        };
        if (threadIdx.x == 0) {
            resize_memory[0] = {};
        }
        prefetch_tiles(set, job.across[0], first_tile, tiles);
        if constexpr (NV12) {
            prefetch_tiles(set, job.across[1], first_tile, tiles);
        }
#pragma unroll 1
        for (int pass = 0, more = 1; more != 0; pass++) {
            const int warp = (int)(thread_anew() / WARP);
            const int lane = (int)(threadIdx.x % WARP);
            const int plane = CHANNELS == 1
                                  ? 0
                                  : (warp >= shape.plane_warps) + (warp >= 2 * shape.plane_warps) +
                                        (warp >= 3 * shape.plane_warps);
            const bool is_uv = NV12 && plane != 0;
            const Table &down = is_uv ? job.down[1] : job.down[0];
            const Span rows = window_of(set, down, row_tile);
            const Stretch first = stretch(0, pass);
            const Stretch second = NV12 ? stretch(1, pass) : first;
            const Stretch own = is_uv ? second : first;
            const int end_byte = own.begin < own.end ? own.end * (is_uv ? 2 : step) : INT_MIN;
            const int first_byte = own.first_byte + (warp - plane * shape.plane_warps) * WARP_BYTES;
            if (first_byte < end_byte) {
                const int at = first_byte + lane % 8 * VECTOR_BYTES;
                ColumnSums columns;
                columns.add(job.plane(plane), rows,
                            (const uint4 *)(set + down.weights) +
                                (size_t)row_tile * down.chunks * WARP,
                            at, at < end_byte, (is_uv ? shape.align[1] : shape.align[0]) > 1,
                            start + warp * STAGE_BYTES, apart);
                columns.write(memory + warp * STAGE_BYTES, apart);
            }
            __syncthreads();
            more = !first.is_last || !second.is_last;
            const int thread = (int)thread_anew();
            const int half = start + thread / 8 % 2 * apart;
            const int next = job.planes == 1 ? 1 : shape.plane_warps * WARP_BYTES;
#pragma unroll 1
            for (int nth = thread / WARP; nth < tiles; nth += shape.warps) {
                Tile<CHANNELS, NV12, RUNS> tile;
                auto *waiting = (decltype(tile) *)(memory + shape.tiles_at) + thread;
                if (pass > 0) {
                    tile = *waiting;
                }
                tile.first.add(set, job.across[0], first_tile + nth, first, step,
                               half + (first.begin * step - first.first_byte) * VECTOR_BYTES, next,
                               zeros);
                if constexpr (NV12) {
                    tile.chroma.add(set, job.across[1], first_tile + nth, second, 2,
                                    half + (next + 2 * second.begin - second.first_byte) *
                                               VECTOR_BYTES,
                                    1, zeros);
                }
                if (more != 0) {
                    *waiting = tile;
                } else {
                    tile.finish(job, staging, nth * 8 * RUNS);
                }
            }
            __syncthreads();
        }
        const int left = (int)blockIdx.x * job.tile_pixels;
        const int top = row_tile * job.tile_rows;
        const int bytes = min(job.tile_pixels, job.out.width - left) * shape.out_pixel_bytes;
        const int rows = min(job.tile_rows, job.out.height - top);
#pragma unroll 1
        for (int c = 0; c < (job.out_planar ? CHANNELS : 1); c++) {
            uint8_t *to = job.result(c, top) + left * shape.out_pixel_bytes;
#pragma unroll 1
            for (int row = (int)(thread_anew() / WARP); row < rows; row += shape.warps) {
                staging.store(c * CHUNK + row, to + (ptrdiff_t)row * job.out.pitch, bytes,
                              shape.out_vectors);
            }
        }
    }
}

} // namespace pix
