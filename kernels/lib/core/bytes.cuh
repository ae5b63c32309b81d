// Moving a row's bytes in words and vectors, from its first byte to its last and no further.
#pragma once

#include "base.cuh"

namespace pix {

// Byte INDEX of four words, as one word.
template <int INDEX = 0>
PIX_DEVICE uint32_t pack_bytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    constexpr uint32_t PAIR = 0x40 + 0x11 * INDEX;
    return __byte_perm(__byte_perm(a, b, PAIR), __byte_perm(c, d, PAIR), 0x5410);
}

// How many of the 16 bytes at `offset` lie in a row. None, if they start before it.
PIX_DEVICE int bytes_inside(int offset, int row_bytes) {
    return offset < 0 ? 0 : min(max(row_bytes - offset, 0), VECTOR_BYTES);
}

// Loads the first `bytes` of 16 aligned bytes, with zeros for the rest.
PIX_DEVICE uint4 load_first(const uint8_t *from, int bytes) {
    if (bytes >= VECTOR_BYTES) {
        return __ldg((const uint4 *)from);
    }
    uint4 words = {};
#pragma unroll 1
    for (int i = bytes - 1; i >= 0; i--) {
        words = {words.x << 8 | __ldg(from + i), __funnelshift_l(words.x, words.y, 8),
                 __funnelshift_l(words.y, words.z, 8), __funnelshift_l(words.z, words.w, 8)};
    }
    return words;
}

// Stores the first `bytes` bytes of a vector at an aligned address. Any count is allowed.
PIX_DEVICE void store_first(uint8_t *to, uint2 words, int bytes) {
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

PIX_DEVICE void store_first(uint8_t *to, uint4 words, int bytes) {
    if (bytes >= 16) {
        *(uint4 *)to = words;
    } else if (bytes > 0) {
        if (bytes >= 8) {
            *(uint2 *)to = {words.x, words.y};
        }
        store_first(to + (bytes & 8),
                    bytes >= 8 ? uint2{words.z, words.w} : uint2{words.x, words.y}, bytes & 7);
    }
}

// Consecutive bytes in registers.
template <int COUNT> struct Words {
    uint32_t words[COUNT];

    __device__ unsigned byte(int i) const {
        return __byte_perm(words[i / 4], 0, 0x4440 + i % 4);
    }

    __device__ uint4 vector(int v) const {
        return {words[4 * v], words[4 * v + 1], words[4 * v + 2], words[4 * v + 3]};
    }

    __device__ void set(int v, uint4 vector) {
        set(2 * v, uint2{vector.x, vector.y});
        set(2 * v + 1, uint2{vector.z, vector.w});
    }

    __device__ void set(int p, uint2 pair) {
        words[2 * p] = pair.x;
        words[2 * p + 1] = pair.y;
    }

    // All but two words' worth of the bytes, from byte `misalignment` % 8 on.
    __device__ auto from(int misalignment) const {
        const auto word = [&](int w) { return (misalignment & 4) != 0 ? words[w + 1] : words[w]; };
        Words<COUNT - 2> rest;
#pragma unroll
        for (int w = 0; w < COUNT - 2; w++) {
            rest.words[w] = __funnelshift_r(word(w), word(w + 1), 8 * misalignment);
        }
        return rest;
    }
};

// The 16 bytes at any offset in aligned shared memory. It reads up to 8 bytes past them.
PIX_DEVICE uint4 read_unaligned(const uint8_t *aligned, int offset) {
    Words<6> around;
#pragma unroll
    for (int p = 0; p < 3; p++) {
        around.set(p, ((const uint2 *)(aligned + (offset & ~7)))[p]);
    }
    return around.from(offset).vector(0);
}

// Lanes store their bytes end to end, at any address, in aligned pairs of words. `bytes` is what is
// left of the row from `to`. The whole warp calls this: `first` and `last` mark the ends of the
// lanes that take part, and the others have no bytes.
template <int COUNT>
PIX_DEVICE void store_joined(uint8_t *to, Words<COUNT> own, int bytes, bool first, bool last) {
    Words<COUNT + 2> longer;
#pragma unroll
    for (int w = 0; w < COUNT + 2; w++) {
        longer.words[w] =
            w < COUNT ? own.words[w] : __shfl_down_sync(ALL_LANES, own.words[w % 2], 1);
    }
    const int head = -misalignment_of(to) & 7;
    const Words<COUNT> body = longer.from(head);
    const int left = (last ? min(bytes, 4 * COUNT) : bytes) - head;
    uint2 tail = {body.words[0], body.words[1]};
#pragma unroll
    for (int w = 0; w < COUNT; w += 2) {
        if (4 * w + 8 <= left) {
            *(uint2 *)(to + head + 4 * w) = tail;
            tail = {body.words[(w + 2) % COUNT], body.words[(w + 3) % COUNT]};
        }
    }
    if (left > 0 && left < 4 * COUNT) {
        store_first(to + head + (left & ~7), tail, left & 7);
    }
    if (first) {
#pragma unroll
        for (int i = 0; i < 7; i++) {
            if (i < min(head, bytes)) {
                to[i] = (uint8_t)own.byte(i);
            }
        }
    }
}

// Words whose byte i is byte INDEX of word_at(i).
template <int COUNT, int INDEX = 0, typename WordAt>
PIX_DEVICE Words<COUNT> gather(WordAt word_at) {
    Words<COUNT> all;
#pragma unroll
    for (int w = 0; w < COUNT; w++) {
        all.words[w] = pack_bytes<INDEX>(word_at(4 * w), word_at(4 * w + 1), word_at(4 * w + 2),
                                         word_at(4 * w + 3));
    }
    return all;
}

} // namespace pix
