// Moving a row's bytes in words and vectors, up to its last byte and no further.
#pragma once

#include "kernels/launch.cuh"

// The low bytes of four words, as one word.
static __device__ __forceinline__ uint32_t pb_pack_bytes(uint32_t a, uint32_t b, uint32_t c,
                                                         uint32_t d) {
    return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

// How many of the 16 bytes at `offset`, a multiple of 16, lie in a row.
static __device__ __forceinline__ int pb_bytes_inside(int offset, int row_bytes) {
    return offset < 0 ? 0 : min(max(row_bytes - offset, 0), 16);
}

// Stores the first `bytes` bytes of a vector at an aligned address. Any count is allowed.
static __device__ __forceinline__ void pb_store_first(uint8_t *to, uint2 words, int bytes) {
    if (bytes >= 8) {
        *(uint2 *)to = words;
    } else if (bytes > 0) {
        const uint32_t rest = bytes >= 4 ? words.y : words.x;
        if (bytes >= 4) {
            *(uint32_t *)to = words.x;
        }
        if ((bytes & 2) != 0) {
            *(uint16_t *)(to + (bytes & 4)) = (uint16_t)rest;
        }
        if ((bytes & 1) != 0) {
            to[bytes - 1] = (uint8_t)(rest >> 8 * (bytes & 2));
        }
    }
}

static __device__ __forceinline__ void pb_store_first(uint8_t *to, uint4 words, int bytes) {
    if (bytes >= 16) {
        *(uint4 *)to = words;
    } else if (bytes > 0) {
        if (bytes >= 8) {
            *(uint2 *)to = {words.x, words.y};
        }
        pb_store_first(to + (bytes & 8),
                       bytes >= 8 ? uint2{words.z, words.w} : uint2{words.x, words.y}, bytes & 7);
    }
}
