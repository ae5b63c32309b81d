// Two units share a pixel's samples. The integer units take the first of them, a column of pixels
// at a time (column.cuh). In colour that is only as fast as the texture unit, so on a long ray the
// texture unit takes the rest, and warps in either phase keep both busy.
//
// Budget for a sample of 4 channels: in integers, 2 loads that mostly hit L1, 8 dot products and
// about 14 more instructions; filtered, 8 instructions and a fetch, which on an H100 takes the time
// of 32.
#include "kernels/common/bytes.cuh"
#include "kernels/radial/column.cuh"
#include "kernels/radial/filter.cuh"

constexpr int TALL = 8;
constexpr int BLOCK_X = 32;
constexpr int BLOCK_Y = 4;
// Registers enough for a sample's loads to be in flight together. sm_120 needs a few more.
#if __CUDA_ARCH__ >= 1200
constexpr int BLOCKS_PER_SM = 5;
#else
constexpr int BLOCKS_PER_SM = 6;
#endif
// A shorter ray does not repay the widening of 3 channels to 4.
constexpr int LEAST_FILTERED_RADIUS = 6;
constexpr int FILTERED_PERCENT = 50;

// Of a pixel's samples, how many are summed in integers, and how many there are.
struct shares {
    int summed, samples;
};

static pb_texture texture;

// `parts` 400ths of a pixel from pixel `at`, to the nearest 256th. The filter's weights hold that
// exactly, so a filtered sample is rounded no further than a summed one.
static __device__ __forceinline__ float snap(int at, float parts) {
    constexpr float SHIFT = 2 * MAX_FILTERED_SIDE; // from here up, a float's last bit is 1/256
    return fmaf(parts, 0.5F / PB_RADIAL_STEPS, (float)at + SHIFT) - SHIFT;
}

template <int ROWS, int CHANNELS>
static __device__ __forceinline__ void filter_column(float (&sums)[ROWS][CHANNELS],
                                                     cudaTextureObject_t filter, pb_image in, int x,
                                                     int top, shares work) {
#pragma unroll 1
    for (int k = work.summed; k < work.samples; k++) {
        const float across = snap(x, (float)(k * (in.width - 1 - 2 * x)));
        const auto down = (float)(k * (in.height - 1 - 2 * top));
        const auto stride = (float)(2 * (PB_RADIAL_STEPS - k));
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            pb_texture_add(sums[i], filter, across, snap(top, fmaf((float)i, stride, down)),
                           255 * SAMPLE_WEIGHT);
        }
    }
}

// Adding 2^23 leaves the nearest whole number in the low byte.
template <int CHANNELS>
static __device__ __forceinline__ void store_mean(uint8_t *at, const float (&sums)[CHANNELS],
                                                  float scale) {
    uint32_t means[CHANNELS];
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        means[c] = __float_as_uint(fmaf(sums[c], scale, 0x1p23F));
    }
    if constexpr (CHANNELS == 4) {
        *(uint32_t *)at = pb_pack_bytes(means[0], means[1], means[2], means[3]);
    } else {
#pragma unroll
        for (int c = 0; c < CHANNELS; c++) {
            at[c] = (uint8_t)means[c];
        }
    }
}

template <int CHANNELS, int ROWS, bool FILTERS>
static __global__ void __launch_bounds__(BLOCK_X *BLOCK_Y, BLOCKS_PER_SM)
    radial_tuned(pb_image in, cudaTextureObject_t filter, pb_image out, shares work, float scale) {
    const int x = pb_thread_x();
    const int first = pb_thread_y() * ROWS;
    if (x >= in.width || first >= in.height) {
        return;
    }
    // The last rows of the image overlap those before them.
    const int top = min(first, in.height - ROWS);
    uint32_t whole[ROWS][CHANNELS];
    sum_column<FILTERS ? pb_texel_channels(CHANNELS) : CHANNELS>(whole, in, x, top, work.summed);
    float sums[ROWS][CHANNELS];
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
#pragma unroll
        for (int c = 0; c < CHANNELS; c++) {
            sums[i][c] = (float)whole[i][c];
        }
    }
    if constexpr (FILTERS) {
        filter_column(sums, filter, in, x, top, work);
    }
    uint8_t *to = pb_row_u8(out, first) + x * CHANNELS;
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        if (i >= first - top) {
            store_mean(to, sums[i], scale);
            to += out.pitch;
        }
    }
}

template <int CHANNELS, int ROWS, bool FILTERS>
static void launch_columns(const pb_job *job, pb_image in) {
    const dim3 grid =
        pb_folded_grid(pb_ceil_div(in.width, BLOCK_X), pb_ceil_div(in.height, BLOCK_Y * ROWS));
    const int samples = 2 * job->radius + 1;
    const shares work = {FILTERS ? samples - samples * FILTERED_PERCENT / 100 : samples, samples};
    radial_tuned<CHANNELS, ROWS, FILTERS><<<grid, dim3(BLOCK_X, BLOCK_Y), 0, job->stream>>>(
        in, texture.object, job->out, work, 1 / (float)(samples * SAMPLE_WEIGHT));
}

template <int CHANNELS> static void launch_summed(const pb_job *job) {
    const auto columns = job->in.height >= TALL ? launch_columns<CHANNELS, TALL, false>
                                                : launch_columns<CHANNELS, 1, false>;
    columns(job, job->in);
}

// One channel is limited by its loads, which the texture unit would not relieve.
static const char *setup(pb_job *job) {
    texture = {};
    const bool filters = job->in.channels > 1 && job->radius >= LEAST_FILTERED_RADIUS &&
                         job->in.height >= TALL && filter_refuses(job) == nullptr;
    return filters ? pb_texture_create(&texture, job->in) : nullptr;
}

static const char *launch(const pb_job *job) {
    if (texture.object == 0) {
        PB_FOR_CHANNELS(launch_summed, job->in)(job);
    } else if (job->in.channels == 3) {
        pb_texture_update(&texture, job);
        launch_columns<3, TALL, true>(job, texture.own);
    } else {
        launch_columns<4, TALL, true>(job, job->in);
    }
    return nullptr;
}

static const char *teardown(pb_job *) {
    return pb_texture_destroy(&texture);
}

PB_VARIANT(.op = "radial", .name = "tuned",
           .idea =
               "columns of pixels by integer dot products, beside the texture unit on long rays",
           .role = PB_TUNED, .setup = setup, .launch = launch, .teardown = teardown)
