// Which images the texture unit can filter finely enough.
#pragma once

#include "kernels/common/texture.cuh"

// Beyond this, a float coordinate's rounding adds to that of the filter's 8-bit weights.
constexpr int MAX_FILTERED_SIDE = 1 << 14;

static inline const char *filter_refuses(const pb_job *job) {
    if (job->in.width > MAX_FILTERED_SIDE || job->in.height > MAX_FILTERED_SIDE) {
        return "float texture coordinates are too coarse beyond 16,384 pixels a side";
    }
    return pb_texture_refuses(job->in);
}
