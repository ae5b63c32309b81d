// `shared`, with the three weights in constant memory, where the host can change them between
// launches. A whole warp reads the same weight, so it costs about as much as a literal.
#include "kernels/common/scratch.cuh"
#include "kernels/gray/tile.cuh"
#include "ref/gray.h"

static __constant__ unsigned weights[3];

static __global__ void gray_constant(pb_image in, pb_image out) {
    extern __shared__ uint8_t tile[];
    const uint8_t *rgb = stage_pixel(in, tile);
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x < in.width && y < in.height) {
        const unsigned sum = weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];
        pb_row_u8(out, y)[x] = (uint8_t)(sum / PB_LUMA_TOTAL);
    }
}

static const char *setup(pb_job *job) {
    static const unsigned bt601[] = {PB_LUMA_RED, PB_LUMA_GREEN, PB_LUMA_BLUE};
    return pb_upload_constant(job, weights, bt601, sizeof bt601);
}

static const char *launch(const pb_job *job) {
    gray_constant<<<pb_grid(job), pb_block(job), tile_bytes(job), job->stream>>>(job->in, job->out);
    return nullptr;
}

PB_VARIANT(.op = "gray", .name = "constant", .idea = "shared, with the weights in constant memory",
           .role = PB_LADDER, .rung = 4, .takes_block = true, .setup = setup, .launch = launch)
