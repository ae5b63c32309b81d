// A pitched image seen through the texture unit: bilinear filtering, edge pixels repeated.
//
// The filter's weights have 8 fractional bits. There is no format of 3 channels, so such an image
// is first widened to 4, which is work on the pixels and is timed with the rest.
#pragma once

#include "kernels/common/scratch.cuh"

// Zeroed, it holds nothing and may be destroyed.
struct pb_texture {
    cudaTextureObject_t object;
    pb_image own; // its texels, unless they are the caller's image
};

constexpr __host__ __device__ int pb_texel_channels(int channels) {
    return channels == 3 ? 4 : channels;
}

// For pb_variant.refuses: whether a texture can cover this 8-bit or float image.
static inline const char *pb_texture_refuses(pb_image image) {
    int device = 0;
    int width = 0;
    int height = 0;
    int pitch = 0;
    PB_CUDA(cudaGetDevice(&device));
    PB_CUDA(cudaDeviceGetAttribute(&width, cudaDevAttrMaxTexture2DLinearWidth, device));
    PB_CUDA(cudaDeviceGetAttribute(&height, cudaDevAttrMaxTexture2DLinearHeight, device));
    PB_CUDA(cudaDeviceGetAttribute(&pitch, cudaDevAttrMaxTexture2DLinearPitch, device));
    image.channels = pb_texel_channels(image.channels);
    if (image.width > width || image.height > height || pb_aligned_pitch(image) > (size_t)pitch) {
        return "the image is larger than the card's largest texture";
    }
    // Beyond this a float coordinate has fewer fractional bits than the filter's weights.
    return image.width > 1 << 16 ? "the image is too wide for float texture coordinates" : nullptr;
}

static inline const char *pb_texture_bind(pb_texture *texture, pb_image texels) {
    const int bits = 8 * (int)pb_sample_bytes(texels.type);
    const int more_bits = texels.channels == 1 ? 0 : bits;
    const bool bytes = texels.type == PB_U8;
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D.devPtr = texels.data;
    resource.res.pitch2D.desc = {bits, more_bits, more_bits, more_bits,
                                 bytes ? cudaChannelFormatKindUnsigned
                                       : cudaChannelFormatKindFloat};
    resource.res.pitch2D.width = (size_t)texels.width;
    resource.res.pitch2D.height = (size_t)texels.height;
    resource.res.pitch2D.pitchInBytes = texels.pitch;
    cudaTextureDesc sampler = {};
    sampler.addressMode[0] = cudaAddressModeClamp;
    sampler.addressMode[1] = cudaAddressModeClamp;
    sampler.filterMode = cudaFilterModeLinear;
    sampler.readMode = bytes ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    PB_CUDA(cudaCreateTextureObject(&texture->object, &resource, &sampler, nullptr));
    return nullptr;
}

// For setup: a texture with texels of its own, for a kernel to fill through texture->own.
static inline const char *pb_texture_alloc(pb_texture *texture, pb_image shape) {
    texture->own = shape;
    texture->own.channels = pb_texel_channels(shape.channels);
    PB_TRY(pb_scratch_alloc(&texture->own));
    return pb_texture_bind(texture, texture->own);
}

// For setup: a texture of an 8-bit image. Every launch then starts with pb_texture_update.
static inline const char *pb_texture_create(pb_texture *texture, pb_image image) {
    return image.channels == 3 ? pb_texture_alloc(texture, image) : pb_texture_bind(texture, image);
}

// For teardown.
static inline const char *pb_texture_destroy(const pb_texture *texture) {
    const cudaError_t status =
        texture->object != 0 ? cudaDestroyTextureObject(texture->object) : cudaSuccess;
    PB_CUDA(cudaFree(texture->own.data));
    PB_CUDA(status);
    return nullptr;
}

// Four pixels a thread: three words in, four out. The last four of a row may take in its padding.
static __global__ void pb_widen(pb_image rgb, pb_image rgba) {
    const int quad = pb_thread_x();
    const int y = pb_thread_y();
    if (4 * quad >= rgb.width || y >= rgb.height) {
        return;
    }
    const int last = (3 * rgb.width - 1) / 4;
    const uint32_t *row = pb_row_u32(rgb, y);
    const uint32_t a = row[min(3 * quad, last)];
    const uint32_t b = row[min(3 * quad + 1, last)];
    const uint32_t c = row[min(3 * quad + 2, last)];
    ((uint4 *)pb_row_u8(rgba, y))[quad] =
        make_uint4(a, a >> 24 | b << 8, b >> 16 | c << 16, c >> 8);
}

// For launch: brings a texture from pb_texture_create up to date with job->in.
static inline void pb_texture_update(const pb_texture *texture, const pb_job *job) {
    if (job->in.channels == 3) {
        const dim3 block(64, 4);
        const dim3 grid = pb_folded_grid(pb_ceil_div(job->in.width, 4 * (int)block.x),
                                         pb_ceil_div(job->in.height, (int)block.y));
        pb_widen<<<grid, block, 0, job->stream>>>(job->in, texture->own);
    }
}

// Adds `weight` times the image at (x, y) to `sum`. Pixel centres lie at whole numbers, and 8-bit
// texels read as 0 to 1.
template <int CHANNELS>
static __device__ __forceinline__ void pb_texture_add(float (&sum)[CHANNELS],
                                                      cudaTextureObject_t texture, float x, float y,
                                                      float weight) {
    if constexpr (CHANNELS == 1) {
        sum[0] += weight * tex2D<float>(texture, x + 0.5F, y + 0.5F);
    } else {
        const float4 texel = tex2D<float4>(texture, x + 0.5F, y + 0.5F);
        const float samples[] = {texel.x, texel.y, texel.z, texel.w};
        for (int c = 0; c < CHANNELS; c++) {
            sum[c] += weight * samples[c];
        }
    }
}
