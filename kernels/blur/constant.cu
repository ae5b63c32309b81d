// `shared`, with its coefficients in constant memory. A box has no mask worth storing: its only
// coefficient is one over the window's pixel count. A table of reciprocals turns the division, for
// which a GPU has no instruction, into two multiplications. Away from the edges a whole warp wants
// the same entry, and the constant cache broadcasts it. The saving is per pixel, not per tap.
#include "kernels/blur/window.cuh"
#include "kernels/common/scratch.cuh"

constexpr int MAX_SIDE = 2 * PB_MAX_BLUR_RADIUS + 1;

// Entry d is 2^SHIFT / d rounded up. It overshoots by less than 1, so a product with n is off by
// less than n / 2^SHIFT, and rounds down to n / d while n * d < 2^SHIFT.
constexpr int SHIFT = 41;
static_assert(255ULL * MAX_SIDE * MAX_SIDE * MAX_SIDE < 1ULL << SHIFT);
static __constant__ uint64_t reciprocals[MAX_SIDE + 1];

static __device__ __forceinline__ unsigned divide(unsigned sum, int count) {
    return (unsigned)(sum * reciprocals[count] >> SHIFT);
}

template <int CHANNELS>
static __global__ PB_ANY_BLOCK void blur_constant(pb_image in, pb_image out, int radius) {
    extern __shared__ uint8_t tile[];
    pb_load_tile<CHANNELS, PB_BORDER_ZERO>(tile, in, radius);
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x >= out.width || y >= out.height) {
        return;
    }
    unsigned sum[CHANNELS] = {};
    add_window(sum, tile, radius);
    const int columns = pb_window_count(x, radius, out.width);
    const int rows = pb_window_count(y, radius, out.height);
    for (int c = 0; c < CHANNELS; c++) {
        pb_row_u8(out, y)[x * CHANNELS + c] = (uint8_t)divide(divide(sum[c], rows), columns);
    }
}

static const char *setup(pb_job *job) {
    uint64_t table[MAX_SIDE + 1] = {};
    for (int count = 1; count <= MAX_SIDE; count++) {
        table[count] = ((1ULL << SHIFT) + count - 1) / count;
    }
    PB_TRY(pb_upload_constant(job, reciprocals, table, sizeof table));
    return pb_allow_shared(PB_FOR_CHANNELS(blur_constant, job->in), pb_tile_bytes(job));
}

static const char *launch(const pb_job *job) {
    const auto kernel = PB_FOR_CHANNELS(blur_constant, job->in);
    kernel<<<pb_grid(job), pb_block(job), pb_tile_bytes(job), job->stream>>>(job->in, job->out,
                                                                             job->radius);
    return nullptr;
}

PB_VARIANT(.op = "blur", .name = "constant",
           .idea = "shared, dividing by reciprocals kept in constant memory", .role = PB_LADDER,
           .rung = 4, .takes_block = true, .refuses = pb_tile_refuses, .setup = setup,
           .launch = launch, .halo = pb_tile_halo, .follows = PB_ANY_LAYOUT)
