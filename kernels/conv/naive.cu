// The textbook convolution: a thread for each pixel reads its window and the mask straight from
// global memory. The caches spare DRAM, but every tap costs a bounds test and four loads for three
// multiply-adds.
#include "kernels/common/formats.cuh"

// ZEROS: the border is `zero`, which needs only a bounds test.
template <int CHANNELS, bool ZEROS>
static __global__ PB_ANY_BLOCK void conv_naive(pb_image in, pb_image out, const float *mask,
                                               int radius, pb_choices choices) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    const int side = 2 * radius + 1;
    float sum[CHANNELS] = {};
    for (int j = 0; j < side; j++) {
        const int row =
            ZEROS ? y + j - radius : pb_source(y + j - radius, in.height, choices.border);
        float row_sum[CHANNELS] = {};
        for (int i = 0; i < side; i++) {
            const int column =
                ZEROS ? x + i - radius : pb_source(x + i - radius, in.width, choices.border);
            if (row >= 0 && row < in.height && column >= 0 && column < in.width) {
                const float *pixel = pb_row_f32(in, row) + column * CHANNELS;
                for (int c = 0; c < CHANNELS; c++) {
                    row_sum[c] += pixel[c] * mask[j * side + i];
                }
            }
        }
        for (int c = 0; c < CHANNELS; c++) {
            sum[c] += row_sum[c];
        }
    }
    for (int c = 0; c < CHANNELS; c++) {
        pb_row_f32(out, y)[x * CHANNELS + c] =
            choices.clamp == PB_CLAMP_ON ? __saturatef(sum[c]) : sum[c];
    }
}

template <int CHANNELS> static void launch_each(const pb_job *job) {
    const auto kernel = job->choices.border == PB_BORDER_ZERO ? conv_naive<CHANNELS, true>
                                                              : conv_naive<CHANNELS, false>;
    pb_for_each_image(job, [&](pb_image in, pb_image out) {
        kernel<<<pb_grid(job), pb_block(job), 0, job->stream>>>(in, out, job->mask, job->radius,
                                                                job->choices);
    });
}

struct MaskWindow {
    const float *mask;
    int side;
    bool clamps;

    __device__ float weight(int j, int i) const {
        return mask[j * side + i];
    }
    __device__ float finish(double sum, int /*count*/) const {
        return clamps ? __saturatef((float)sum) : (float)sum;
    }
};

static const char *launch(const pb_job *job) {
    if (!pb_has_plain_format(job, PB_F32)) {
        pb_launch_any_window(job, [&](int) {
            return MaskWindow{job->mask, 2 * job->radius + 1, job->choices.clamp == PB_CLAMP_ON};
        });
        return nullptr;
    }
    PB_FOR_CHANNELS(launch_each, job->in)(job);
    return nullptr;
}

PB_VARIANT(.op = "conv", .name = "naive",
           .idea = "one thread a pixel, the window and the mask read from global memory",
           .role = PB_LADDER, .rung = 1, .takes_block = true, .launch = launch,
           .follows = PB_EVERY_CASE)
