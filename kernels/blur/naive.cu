// The textbook box blur: a thread for each pixel adds up its window straight from global memory.
// Neighbouring threads read nearly the same bytes, so the caches spare DRAM, but every one of the
// (2r+1)^2 taps still costs a bounds test, a load and an addition.
#include "kernels/common/formats.cuh"

// CHOSEN: the border or the rounding is not the usual one, which the textbook form need not ask.
template <int CHANNELS, bool CHOSEN>
static __global__ PB_ANY_BLOCK void blur_naive(pb_image in, pb_image out, int radius,
                                               pb_choices choices) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= in.width || y >= in.height) {
        return;
    }
    unsigned sum[CHANNELS] = {};
    unsigned count = 0;
    const uint8_t *pixels = pb_row_u8(in, y - radius);
    for (int j = -radius; j <= radius; j++, pixels += in.pitch) {
        const int row = CHOSEN ? pb_source(y + j, in.height, choices.border) : y + j;
        pixels = CHOSEN ? pb_row_u8(in, row) : pixels;
        for (int i = -radius; i <= radius; i++) {
            const int column = CHOSEN ? pb_source(x + i, in.width, choices.border) : x + i;
            if (row >= 0 && row < in.height && column >= 0 && column < in.width) {
                for (int c = 0; c < CHANNELS; c++) {
                    sum[c] += pixels[column * CHANNELS + c];
                }
                count++;
            }
        }
    }
    count =
        CHOSEN && choices.border != PB_BORDER_CLIP ? (2 * radius + 1) * (2 * radius + 1) : count;
    const unsigned half = CHOSEN && choices.rounding == PB_ROUND_NEAREST ? count / 2 : 0;
    for (int c = 0; c < CHANNELS; c++) {
        pb_row_u8(out, y)[x * CHANNELS + c] = (uint8_t)((sum[c] + half) / count);
    }
}

template <int CHANNELS> static void launch_each(const pb_job *job) {
    const bool usual =
        job->choices.border == PB_BORDER_CLIP && job->choices.rounding == PB_ROUND_DOWN;
    const auto kernel = usual ? blur_naive<CHANNELS, false> : blur_naive<CHANNELS, true>;
    pb_for_each_image(job, [&](pb_image in, pb_image out) {
        kernel<<<pb_grid(job), pb_block(job), 0, job->stream>>>(in, out, job->radius, job->choices);
    });
}

struct BoxWindow {
    int whole; // taps that every mean is of. 0: those inside.
    bool of_bytes, rounds_down;

    __device__ static float weight(int /*j*/, int /*i*/) {
        return 1;
    }
    __device__ float finish(double sum, int count) const {
        const double mean = sum / (whole > 0 ? whole : count);
        return (float)(of_bytes ? floor(rounds_down ? mean : mean + 0.5) : mean);
    }
};

static const char *launch(const pb_job *job) {
    if (!pb_has_plain_format(job, PB_U8)) {
        const int side = job->choices.border == PB_BORDER_CLIP ? 0 : 2 * job->radius + 1;
        const bool down = job->choices.rounding == PB_ROUND_DOWN;
        pb_launch_any_window(
            job, [&](int) { return BoxWindow{side * side, job->in.type == PB_U8, down}; });
        return nullptr;
    }
    PB_FOR_CHANNELS(launch_each, job->in)(job);
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "naive",
           .idea = "one thread a pixel, every tap read from global memory", .role = PB_LADDER,
           .rung = 1, .takes_block = true, .launch = launch, .follows = PB_EVERY_CASE)
