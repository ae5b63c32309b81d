// Two units share a pixel's samples. The integer units take the first of them, a column of pixels
// at a time (column.cuh). In colour that is only as fast as the texture unit, so on a long ray the
// texture unit takes the rest, and warps in either phase keep both busy.
//
// Budget for a sample of 4 channels: in integers, 2 loads that mostly hit L1, 8 dot products and
// about 14 more instructions; filtered, 8 instructions and a fetch, which on an H100 takes the time
// of 32.
#pragma once

#include "../core/bytes.cuh"
#include "column.cuh"

namespace pix {

constexpr int COLUMN_ROWS = 8;
constexpr int RADIAL_WARPS = 4; // one below the other
// Registers enough for a sample's loads to be in flight together. sm_120 needs a few more.
constexpr int LEAST_RADIAL_BLOCKS = 5;
constexpr int RADIAL_BLOCKS = CODE >= 120 ? LEAST_RADIAL_BLOCKS : 6;
// Beyond this, a float coordinate's rounding adds to that of the filter's 8-bit weights.
constexpr int MOST_FILTERED_SIDE = 1 << 14;

struct RadialJob {
    Image in, out;
    const cudaTextureObject_t *textures; // of each image of `in`
    int summed, samples;                 // a pixel's samples in integers, and in all
    float scale;
};

// `parts` 400ths of a pixel from the centre of pixel `at`, to the nearest 256th. The filter's
// weights hold that exactly, so a filtered sample is rounded no further than a summed one.
PIX_DEVICE float snap(int at, float parts) {
    constexpr float SHIFT = 2 * MOST_FILTERED_SIDE; // from here up, a float's last bit is 1/256
    return fmaf(parts, 0.5F / RADIAL_STEPS, (float)at + SHIFT) - (SHIFT - 0.5F);
}

template <int ROWS, int CHANNELS>
PIX_DEVICE void filter_column(float (&sums)[ROWS][CHANNELS], const RadialJob &job, int x, int top) {
    const cudaTextureObject_t texture = job.textures[blockIdx.z];
#pragma unroll 1
    for (int k = job.summed; k < job.samples; k++) {
        const float across = snap(x, (float)(k * (job.in.width - 1 - 2 * x)));
        const auto down = (float)(k * (job.in.height - 1 - 2 * top));
        const auto stride = (float)(2 * (RADIAL_STEPS - k));
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            const float4 texel =
                tex2D<float4>(texture, across, snap(top, fmaf((float)i, stride, down)));
            const float samples[] = {texel.x, texel.y, texel.z, texel.w};
#pragma unroll
            for (int c = 0; c < CHANNELS; c++) {
                sums[i][c] += 255 * SAMPLE_WEIGHT * samples[c];
            }
        }
    }
}

// Adding 2^23 leaves the nearest whole number in the low byte.
template <int CHANNELS>
PIX_DEVICE void store_mean(uint8_t *at, const float (&sums)[CHANNELS], float scale, bool as_word) {
    const auto mean = [&](int c) {
        return __float_as_uint(fmaf(sums[c % CHANNELS], scale, 0x1p23F));
    };
    if (CHANNELS == 4 && as_word) {
        *(uint32_t *)at = gather<1>(mean).words[0];
        return;
    }
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        at[c] = (uint8_t)mean(c);
    }
}

// FILTERS: `in` is a copy with 4 bytes for each pixel.
template <int CHANNELS, Rows ROWS_ARE, bool FILTERS>
static __global__ void __launch_bounds__(RADIAL_WARPS *WARP, RADIAL_BLOCKS)
    radial_blur(int first_block, const RadialJob job) {
    constexpr int ROWS = ROWS_ARE == ANY ? 1 : COLUMN_ROWS;
    constexpr int BYTES = FILTERS ? 4 : CHANNELS;
    const Image in = job.in[blockIdx.z];
    const int x = (int)(blockIdx.x * WARP + threadIdx.x);
    const int first = ((first_block + (int)blockIdx.y) * RADIAL_WARPS + (int)threadIdx.y) * ROWS;
    if (x >= in.width || first >= in.height) {
        return;
    }
    // The last rows of the image overlap those before them.
    const int top = min(first, in.height - ROWS);
    uint32_t whole[ROWS][CHANNELS];
    // Samples move toward the centre, so only these columns come near the ends of a row.
    if (ROWS_ARE == UNALIGNED && (x < 2 || x >= in.width - 2)) {
        sum_column<TapColumn<BYTES, ANY>>(whole, in, x, top, job.summed);
    } else {
        sum_column<TapColumn<BYTES, ROWS_ARE>>(whole, in, x, top, job.summed);
    }
    float sums[ROWS][CHANNELS];
#pragma unroll
    for (int i = 0; i < ROWS * CHANNELS; i++) {
        sums[i / CHANNELS][i % CHANNELS] = (float)whole[i / CHANNELS][i % CHANNELS];
    }
    if constexpr (FILTERS) {
        filter_column(sums, job, x, top);
    }
    uint8_t *to = job.out[blockIdx.z].row(first) + x * CHANNELS;
    const bool as_words = ROWS_ARE == ALIGNED && (!FILTERS || job.out.is_aligned(4));
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        if (i >= first - top) {
            store_mean(to, sums[i], job.scale, as_words);
            to += job.out.pitch;
        }
    }
}

} // namespace pix
