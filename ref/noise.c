#include "ref/noise.h"

void pb_jitter(pb_image image, float reach, float top) {
    const int samples = image.width * image.channels;
#pragma omp parallel for if (pb_image_bytes(image) > 1 << 20)
    for (int y = 0; y < (int)pb_row_count(image); y++) {
        float *row = pb_row_f32(image, y);
        const uint64_t first = ~((uint64_t)y * (uint64_t)samples);
        for (int i = 0; i < samples; i++) {
            const float share = (float)(int32_t)pb_noise(first - (unsigned)i) * 0x1p-31F;
            const float moved = row[i] + share * reach;
            row[i] = moved < 0 ? 0 : moved > top ? top : moved;
        }
    }
}

/* Right kernels may round the edge between two levels either way, so no value comes near it. */
void pb_jitter_levels(pb_image image) {
    pb_jitter(image, 0.49F / 255, 1);
}
