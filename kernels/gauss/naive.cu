// The textbook Gaussian blur: a thread for each pixel weighs its whole window in one pass, straight
// from global memory. Each of the (2r+1)^2 taps clamps its column, loads a weight and a pixel,
// converts the pixel to floats and multiplies.
#include "kernels/common/formats.cuh"
#include "kernels/gauss/weights.cuh"

// REPEATS: the border is `replicate`, which needs only a clamp.
template <int CHANNELS, bool REPEATS>
static __global__ PB_ANY_BLOCK void gauss_naive(pb_image in, pb_image out, const float *weights,
                                                int radius, pb_border border) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    const auto source = [=](int at, int extent) {
        return REPEATS ? pb_nearest_inside(at, extent) : pb_source(at, extent, border);
    };
    float sum[CHANNELS] = {};
    for (int j = 0; j <= 2 * radius; j++) {
        const int row = source(y + j - radius, in.height);
        float row_sum[CHANNELS] = {};
        for (int i = 0; i <= 2 * radius; i++) {
            const int column = source(x + i - radius, in.width);
            const uint8_t *pixel = pb_row_u8(in, row) + column * CHANNELS;
            for (int c = 0; c < CHANNELS && (REPEATS || (row >= 0 && column >= 0)); c++) {
                row_sum[c] += weights[i] * pixel[c];
            }
        }
        for (int c = 0; c < CHANNELS; c++) {
            sum[c] += weights[j] * row_sum[c];
        }
    }
    store_pixel<uint8_t>(out, x, y, sum);
}

static const char *setup(pb_job *job) {
    return upload_weights(job, &job->state);
}

template <int CHANNELS> static void launch_each(const pb_job *job) {
    const pb_border border = job->choices.border;
    const auto kernel =
        border == PB_BORDER_REPLICATE ? gauss_naive<CHANNELS, true> : gauss_naive<CHANNELS, false>;
    pb_for_each_image(job, [&](pb_image in, pb_image out) {
        kernel<<<pb_grid(job), pb_block(job), 0, job->stream>>>(in, out, (const float *)job->state,
                                                                job->radius, border);
    });
}

struct BellWindow {
    const float *weights;

    __device__ float weight(int j, int i) const {
        return weights[j] * weights[i];
    }
    __device__ static float finish(double sum, int /*count*/) {
        return (float)sum;
    }
};

static const char *launch(const pb_job *job) {
    if (!pb_has_plain_format(job, PB_U8) || job->choices.last_sigma > 0) {
        const ptrdiff_t apart = job->choices.last_sigma > 0 ? 2 * job->radius + 1 : 0;
        pb_launch_any_window(
            job, [&](int nth) { return BellWindow{(const float *)job->state + nth * apart}; });
        return nullptr;
    }
    PB_FOR_CHANNELS(launch_each, job->in)(job);
    return nullptr;
}

PB_VARIANT(.op = "gauss", .name = "naive",
           .idea = "one thread a pixel, the whole window read from global memory in one pass",
           .role = PB_LADDER, .rung = 1, .takes_block = true, .setup = setup, .launch = launch,
           .teardown = pb_free_state, .follows = PB_EVERY_CASE)
