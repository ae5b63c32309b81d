// A wide blur removes the fine detail anyway, so it can be done on a smaller image: shrink with the
// texture unit, blur with a narrow Gaussian, and enlarge with the texture unit again. The factor
// grows with the radius, so a wider blur costs less. The result is approximate, because detail
// finer than the small image's pixels folds into it as it shrinks.
//
// The small image has a margin of one pixel all round, which lies wholly outside the image. It
// holds the image's repeated edge, which the outermost averages would not.
#include "kernels/common/texture.cuh"
#include "kernels/gauss/passes.cuh"

#include <math.h>

constexpr int MIN_RADIUS = 8;

struct images {
    pb_texture in, small;
    pb_image between;
};

// The power of two that leaves a radius of 4 to 8 small pixels.
static int shrink_factor(int radius) {
    int factor = 2;
    while (radius >= 8 * factor) {
        factor *= 2;
    }
    return factor;
}

// Shrinking and enlarging blur too: their variances add up to a quarter of a small pixel squared.
static double small_sigma(int radius) {
    const double sigma = radius / 3.0 / shrink_factor(radius);
    return sqrt(sigma * sigma - 0.25);
}

static int small_radius(int radius) {
    return pb_ceil_div(radius, shrink_factor(radius));
}

static pb_image small_shape(const pb_job *job) {
    const int factor = shrink_factor(job->radius);
    return pb_shape(PB_F32, pb_ceil_div(job->in.width, factor) + 2,
                    pb_ceil_div(job->in.height, factor) + 2, pb_texel_channels(job->in.channels));
}

// The mean of factor^2 pixels, from 0 to 255. A fetch where four pixels meet averages them.
template <int CHANNELS>
static __global__ PB_ANY_BLOCK void gauss_shrink(cudaTextureObject_t in, pb_image small,
                                                 int factor) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= small.width || y >= small.height) {
        return;
    }
    const float weight = 255.0F * 4 / (factor * factor);
    float sum[CHANNELS] = {};
    for (int row = (y - 1) * factor; row < y * factor; row += 2) {
        for (int column = (x - 1) * factor; column < x * factor; column += 2) {
            pb_texture_add(sum, in, column + 0.5F, row + 0.5F, weight);
        }
    }
    store_pixel<float>(small, x, y, sum);
}

template <int CHANNELS>
static __global__ PB_ANY_BLOCK void gauss_enlarge(cudaTextureObject_t small, pb_image out,
                                                  float scale) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= out.width || y >= out.height) {
        return;
    }
    // From a pixel's centre to the small image's: half a pixel back, and one on for the margin.
    float pixel[CHANNELS] = {};
    pb_texture_add(pixel, small, (x + 0.5F) * scale + 0.5F, (y + 0.5F) * scale + 0.5F, 1);
    store_pixel<uint8_t>(out, x, y, pixel);
}

static const char *refuses(const pb_job *job) {
    return job->radius < MIN_RADIUS
               ? "below radius 8 the blur keeps detail that shrinking would lose"
               : pb_texture_refuses(job->in);
}

static const char *setup(pb_job *job) {
    images *state = new images();
    job->state = state;
    float weights[PB_MAX_GAUSS_TAPS] = {};
    pb_gauss_weights(small_radius(job->radius), {.sigma = small_sigma(job->radius)}, weights);
    state->between = small_shape(job);
    PB_TRY(pb_scratch_alloc(&state->between));
    PB_TRY(pb_texture_alloc(&state->small, small_shape(job)));
    PB_TRY(pb_texture_create(&state->in, job->in));
    return pb_upload_constant(job, pass_weights, weights, sizeof weights);
}

template <int CHANNELS> static void blur(const pb_job *job) {
    constexpr int TEXEL = pb_texel_channels(CHANNELS);
    const images *state = (const images *)job->state;
    const pb_image small = state->small.own;
    const int factor = shrink_factor(job->radius);
    pb_texture_update(&state->in, job);
    gauss_shrink<TEXEL><<<pb_grid_over(job, small), pb_block(job), 0, job->stream>>>(
        state->in.object, small, factor);
    launch_passes<TEXEL, float>(job, small, state->between, small, small_radius(job->radius));
    gauss_enlarge<CHANNELS><<<pb_grid(job), pb_block(job), 0, job->stream>>>(
        state->small.object, job->out, 1.0F / factor);
}

static const char *launch(const pb_job *job) {
    PB_FOR_CHANNELS(blur, job->in)(job);
    return nullptr;
}

static const char *teardown(pb_job *job) {
    const images *state = (const images *)job->state;
    const char *in = pb_texture_destroy(&state->in);
    const char *small = pb_texture_destroy(&state->small);
    const cudaError_t between = cudaFree(state->between.data);
    delete state;
    PB_CUDA(between);
    return in != nullptr ? in : small;
}

PB_VARIANT(.op = "gauss", .name = "downsample",
           .idea = "approximate: shrink with the texture unit, blur, and enlarge",
           .role = PB_LADDER, .rung = 9, .takes_block = true, .refuses = refuses, .setup = setup,
           .launch = launch, .teardown = teardown,
           .differs = {.note = "approximate: at least 30 dB", .min_psnr = 30})
