// Wide access for operations on single pixels. A strip is one warp's share of a row, in which each
// lane owns a run of neighbouring pixels and holds it in registers as words.
#pragma once

#include "kernels/common/bytes.cuh"

constexpr int PB_VECTOR = sizeof(uint4);

// For blocks that are one strip wide and `rows` high, where a lane's run is `run` pixels long.
static inline dim3 pb_strip_grid(pb_image image, int run, int rows) {
    return pb_folded_grid(pb_ceil_div(image.width, PB_WARP * run), pb_ceil_div(image.height, rows));
}

// The rest of a row from some byte on. Past the row's end `bytes` is zero or less.
struct pb_strip {
    uint8_t *start;
    int bytes;

    __device__ pb_strip from(int offset) const {
        return {start + offset, bytes - offset};
    }
};

// A strip of runs of WORDS words, by default that of the block's column. Below the image it is
// empty.
template <int WORDS>
static __device__ __forceinline__ pb_strip pb_strip_at(pb_image image, int y,
                                                       unsigned column = blockIdx.x) {
    const pb_strip row = {pb_row_u8(image, y), y < image.height ? (int)pb_row_bytes(image) : 0};
    return row.from((int)column * PB_WARP * 4 * WORDS);
}

// Blocks are PB_WARP by some number of warps.
static __device__ __forceinline__ int pb_lane() {
    return (int)threadIdx.x;
}

template <int WORDS> struct pb_run {
    uint32_t words[WORDS];

    __device__ unsigned byte(int i) const {
        return __byte_perm(words[i / 4], 0, 0x4440 + i % 4);
    }

    __device__ uint4 vector(int v) const {
        return make_uint4(words[4 * v], words[4 * v + 1], words[4 * v + 2], words[4 * v + 3]);
    }

    __device__ void set_vector(int v, uint4 value) {
        words[4 * v] = value.x;
        words[4 * v + 1] = value.y;
        words[4 * v + 2] = value.z;
        words[4 * v + 3] = value.w;
    }
};

// A streaming load lets its line leave L2 first, which makes room for the output.
enum pb_reuse { PB_KEEP, PB_STREAM };

// Reads a word or a vector, which may end in the row's padding. Past the row's end it gives zero.
template <typename T, pb_reuse REUSE> static __device__ __forceinline__ T pb_load(pb_strip at) {
    if (at.bytes <= 0) {
        return T{};
    }
    return REUSE == PB_STREAM ? __ldcs((const T *)at.start) : __ldg((const T *)at.start);
}

template <int WORDS, pb_reuse REUSE>
static __device__ __forceinline__ pb_run<WORDS> pb_load_words(pb_strip own) {
    pb_run<WORDS> run;
    if constexpr (WORDS % 4 == 0) {
#pragma unroll
        for (int v = 0; v < WORDS / 4; v++) {
            run.set_vector(v, pb_load<uint4, REUSE>(own.from(v * PB_VECTOR)));
        }
    } else {
#pragma unroll
        for (int w = 0; w < WORDS; w++) {
            run.words[w] = pb_load<uint32_t, REUSE>(own.from(w * 4));
        }
    }
    return run;
}

// This lane's run. Where it takes several loads they interleave across the warp, and L1 joins them.
template <int WORDS, pb_reuse REUSE>
static __device__ __forceinline__ pb_run<WORDS> pb_load_run(pb_strip strip) {
    return pb_load_words<WORDS, REUSE>(strip.from(pb_lane() * 4 * WORDS));
}

static __device__ __forceinline__ void pb_store(pb_strip at, uint4 value) {
    pb_store_first(at.start, value, at.bytes);
}

static __device__ __forceinline__ void pb_store_run(pb_strip strip, pb_run<4> run) {
    pb_store(strip.from(pb_lane() * PB_VECTOR), run.vector(0));
}

// A warp's own shared memory, as large as a strip.
template <int WORDS> union pb_stage {
    uint4 vectors[PB_WARP * WORDS / 4];
    uint32_t words[PB_WARP * WORDS];
};

// A lane's part of a strip, in vectors that are consecutive across the warp. No sector is asked for
// twice, which a streaming load could not afford.
template <int WORDS, pb_reuse REUSE>
static __device__ __forceinline__ pb_run<WORDS> pb_load_vectors(pb_strip strip) {
    pb_run<WORDS> part;
#pragma unroll
    for (int v = 0; v < WORDS / 4; v++) {
        part.set_vector(v,
                        pb_load<uint4, REUSE>(strip.from((v * PB_WARP + pb_lane()) * PB_VECTOR)));
    }
    return part;
}

// Trades the parts from pb_load_vectors for each lane's own run. The whole warp must call this.
template <int WORDS>
static __device__ __forceinline__ pb_run<WORDS> pb_own_run(pb_run<WORDS> part,
                                                           pb_stage<WORDS> &stage) {
#pragma unroll
    for (int v = 0; v < WORDS / 4; v++) {
        stage.vectors[v * PB_WARP + pb_lane()] = part.vector(v);
    }
    __syncwarp();
    pb_run<WORDS> run;
#pragma unroll
    for (int v = 0; v < WORDS / 4; v++) {
        run.set_vector(v, stage.vectors[pb_lane() * (WORDS / 4) + v]);
    }
    return run;
}

// Runs that are not one vector long would reach L2 as parts of sectors, so the lanes first trade
// them for consecutive vectors. The whole warp must call this.
template <int WORDS>
static __device__ __forceinline__ void pb_store_run(pb_strip strip, pb_run<WORDS> run,
                                                    pb_stage<WORDS> &stage) {
    constexpr int VECTORS = PB_WARP * WORDS / 4;
    if constexpr (WORDS % 4 == 0) {
#pragma unroll
        for (int v = 0; v < WORDS / 4; v++) {
            stage.vectors[pb_lane() * (WORDS / 4) + v] = run.vector(v);
        }
    } else {
#pragma unroll
        for (int w = 0; w < WORDS; w++) {
            stage.words[pb_lane() * WORDS + w] = run.words[w];
        }
    }
    __syncwarp();
#pragma unroll
    for (int first = 0; first < VECTORS; first += PB_WARP) {
        const int v = first + pb_lane();
        if (first + PB_WARP <= VECTORS || v < VECTORS) {
            pb_store(strip.from(v * PB_VECTOR), stage.vectors[v]);
        }
    }
    __syncwarp();
}
