#include "ref/noise.h"

enum { RUN = 512 };

static void jitter_row(pb_image image, int y, double reach, double top) {
    const int samples = pb_row_samples(image);
    double values[RUN];
    for (int first = 0; first < samples; first += RUN) {
        const int count = samples - first < RUN ? samples - first : RUN;
        const uint64_t index = ~((uint64_t)y * (uint64_t)samples + (unsigned)first);
        void *run = pb_row_u8(image, y) + (size_t)first * pb_sample_bytes(image.type);
        pb_types[image.type].load(run, values, count);
        for (int i = 0; i < count; i++) {
            const double share = (int32_t)pb_noise(index - (unsigned)i) * 0x1p-31;
            const double moved = values[i] + share * reach;
            values[i] = moved < 0 ? 0 : moved > top ? top : moved;
        }
        pb_types[image.type].store(values, run, count);
    }
}

void pb_jitter(pb_image image, double reach, double top) {
#pragma omp parallel for if (pb_image_bytes(image) > 1 << 20)
    for (int y = 0; y < (int)pb_row_count(image); y++) {
        jitter_row(image, y, reach, top);
    }
}

/* Right kernels may round the edge between two levels either way, so no value comes near it. */
void pb_jitter_levels(pb_image image) {
    const double white = pb_types[image.type].full_scale;
    if (white != UINT8_MAX) {
        pb_jitter(image, 0.49 * white / UINT8_MAX, white);
    }
}
