// `separable` through the texture unit. A fetch between two pixels returns their blend, so a fetch
// placed by the ratio of two neighbouring weights, and scaled by their sum, does the work of both
// taps: r+1 fetches a pass instead of 2r+1 loads. The unit also repeats the edge and converts bytes
// to floats for nothing.
#include "kernels/common/texture.cuh"
#include "kernels/gauss/weights.cuh"

#include <math.h>

struct fetch {
    float offset, weight;
};

static __constant__ fetch fetches[PB_MAX_GAUSS_RADIUS + 1];

struct textures {
    pb_texture in, between;
};

// The unit blends in steps of 1/256. The nearest step moves a pass's result by under half a level,
// so that both passes together keep the tolerance.
static fetch pair_taps(int offset, float first, float second) {
    const float blend = roundf(256 * second / (first + second)) / 256;
    return {(float)offset + blend, first + second};
}

// The row pass writes floats from 0 to 255, and the column pass bytes.
template <int CHANNELS, bool DOWN, typename To>
static __global__ PB_ANY_BLOCK void gauss_linear(cudaTextureObject_t in, pb_image out, int radius) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= out.width || y >= out.height) {
        return;
    }
    float sum[CHANNELS] = {};
    for (int i = 0; i <= radius; i++) {
        const fetch at = fetches[i];
        pb_texture_add(sum, in, DOWN ? x : x + at.offset, DOWN ? y + at.offset : y, at.weight);
    }
    for (int c = 0; c < CHANNELS; c++) {
        sum[c] *= DOWN ? 1 : 255;
    }
    store_pixel<To>(out, x, y, sum);
}

static const char *refuses(const pb_job *job) {
    return pb_texture_refuses(pb_between_passes(job, PB_F32));
}

static const char *setup(pb_job *job) {
    textures *state = new textures();
    job->state = state;
    const int radius = job->radius;
    const std::vector<float> weights = gauss_weights(job);
    fetch table[PB_MAX_GAUSS_RADIUS + 1] = {};
    for (int i = 0; i <= radius; i++) {
        table[i] = pair_taps(2 * i - radius, weights[2 * i], i < radius ? weights[2 * i + 1] : 0);
    }
    PB_TRY(pb_texture_create(&state->in, job->in));
    PB_TRY(pb_texture_alloc(&state->between,
                            pb_shape(PB_F32, job->in.width, job->in.height, job->in.channels)));
    return pb_upload_constant(job, fetches, table, sizeof table);
}

template <int CHANNELS> static void blur(const pb_job *job) {
    const textures *state = (const textures *)job->state;
    const auto rows = gauss_linear<pb_texel_channels(CHANNELS), false, float>;
    const auto columns = gauss_linear<CHANNELS, true, uint8_t>;
    pb_texture_update(&state->in, job);
    rows<<<pb_grid(job), pb_block(job), 0, job->stream>>>(state->in.object, state->between.own,
                                                          job->radius);
    columns<<<pb_grid(job), pb_block(job), 0, job->stream>>>(state->between.object, job->out,
                                                             job->radius);
}

static const char *launch(const pb_job *job) {
    PB_FOR_CHANNELS(blur, job->in)(job);
    return nullptr;
}

static const char *teardown(pb_job *job) {
    const textures *state = (const textures *)job->state;
    const char *in = pb_texture_destroy(&state->in);
    const char *between = pb_texture_destroy(&state->between);
    delete state;
    return in != nullptr ? in : between;
}

PB_VARIANT(.op = "gauss", .name = "linear",
           .idea = "separable, with two taps in each bilinear texture fetch", .role = PB_LADDER,
           .rung = 8, .takes_block = true, .refuses = refuses, .setup = setup, .launch = launch,
           .teardown = teardown)
