// The host's side of kernels/common/tensor/banded.cuh: the two bands, and how the image is cut into
// strips.
//
// Weights supplies:
//   across(distance)          the byte that weighs a pixel so far to the side, within the radius
//   down(a, b, c, d)          the operand that weighs Filter::narrow's rows at these distances
//   scale                     passed on to the Filter
#pragma once

#include "kernels/common/tensor/banded.cuh"

#include <limits.h>
#include <stdlib.h>

struct BandedPlan {
    void (*enqueue)(const BandedPlan &plan, cudaStream_t stream); // NULL: not for this case
    StripJob job;
    void *bands;
    dim3 grid;
    double halo;
};

template <typename R, typename Weights>
static uint32_t across_word(const Weights &weights, int radius, int column, int first) {
    uint32_t word = 0;
    for (int i = 0; i < 4; i++) {
        const int bytes_away = abs(first + i - R::HALO - column);
        if (bytes_away % R::CHANNELS == 0 && bytes_away <= radius * R::CHANNELS) {
            word |= (uint32_t)weights.across(bytes_away / R::CHANNELS) << 8 * i;
        }
    }
    return word;
}

template <typename R, typename Weights>
static void fill_bands(Bands<R> *bands, const Weights &weights, int radius) {
    for (int lane = 0; lane < PB_WARP; lane++) {
        const int g = lane / 4;
        const int t = lane % 4;
        for (int i = 0; i < 2 * R::CHUNKS; i++) {
            const auto word = [&](int m, int offset) {
                return across_word<R>(weights, radius, band_column(i % 2, m),
                                      i / 2 * WARP_BYTES + 4 * t + offset);
            };
            bands->across[i / 2][i % 2][lane] = {word(g, 0), word(g + 8, 0), word(g, 16),
                                                 word(g + 8, 16)};
        }
        for (int slot = 0; slot < R::SLOTS; slot++) {
            const auto operand = [&](int row) {
                const int away = slot * STEP_ROWS + 2 * t - radius - row;
                return weights.down(abs(away), abs(away + 1), abs(away + 8), abs(away + 9));
            };
            const uint2 upper = operand(g);
            const uint2 lower = operand(g + 8);
            bands->down[slot][lane] = {upper.x, lower.x, upper.y, lower.y};
        }
    }
}

template <typename R, typename Filter>
static void enqueue_banded(const BandedPlan &plan, cudaStream_t stream) {
    banded_filter<R, Filter><<<plan.grid, R::WIDTH, sizeof(Tiles<R, Filter>), stream>>>(
        plan.job, (const Bands<R> *)plan.bands);
}

// Tall strips start less often, and short ones fill the last wave of blocks better.
static inline int strip_rows(int height, int across, int resident_blocks, int starting_steps) {
    const int all_steps = pb_ceil_div(height, STEP_ROWS);
    int best = all_steps;
    long long least = LLONG_MAX;
    for (int down = 1; down <= all_steps && down <= resident_blocks; down++) {
        const int steps = pb_ceil_div(all_steps, down);
        const long long waves = ((long long)across * down + resident_blocks - 1) / resident_blocks;
        if (waves * (steps + starting_steps) < least) {
            least = waves * (steps + starting_steps);
            best = steps;
        }
    }
    return best * STEP_ROWS;
}

// Leaves the plan as it is unless R suits the case, and the code that the card runs has the kernel.
template <typename Filter, typename R, typename Weights>
static const char *plan_reach(const pb_job *job, const Weights &weights, BandedPlan *plan) {
    if (job->in.channels != R::CHANNELS || job->radius < R::LEAST || job->radius > R::MOST) {
        return nullptr;
    }
    const auto kernel = banded_filter<R, Filter>;
    constexpr size_t SHARED = sizeof(Tiles<R, Filter>);
    cudaFuncAttributes built;
    PB_CUDA(cudaFuncGetAttributes(&built, kernel));
    if (built.ptxVersion < PB_TENSOR_CORE_ARCH || SHARED > job->card.shared_bytes) {
        return nullptr;
    }
    int blocks = 0;
    PB_TRY(pb_allow_shared(kernel, SHARED));
    PB_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, R::WIDTH, SHARED));
    const int columns = pb_ceil_div((int)pb_row_bytes(job->in), R::WIDTH);
    const int resident = blocks * job->card.multiprocessors;
    const auto rows_for = [&](int across) {
        return strip_rows(job->in.height, across, resident, R::SLOTS + 1);
    };
    // Halving the strips at the edges pays only when they are tall.
    const int edges = Filter::REPEATS_EDGES ? 2 : pb_row_bytes(job->in) % 16 != 0 ? 1 : 0;
    const bool halve = columns >= edges && rows_for(columns + edges) >= 8 * STEP_ROWS;
    const int across = halve ? columns + edges : columns;
    const int rows = rows_for(across);
    plan->enqueue = enqueue_banded<R, Filter>;
    plan->job = {job->in, job->out, job->radius, rows, weights.scale, 0};
    plan->grid = pb_folded_grid(across, pb_ceil_div(job->in.height, rows));
    const bool one_wave = (long long)across * pb_ceil_div(job->in.height, rows) <= resident;
    if (one_wave && pb_image_bytes(job->in) > job->card.l2_bytes) {
        plan->job.prefetch_bytes = (uint32_t)(job->in.pitch / columns * STEP_ROWS);
    }
    plan->halo = (1 + 2.0 * R::HALO / R::WIDTH) * (1 + 2.0 * job->radius / rows) - 1;

    Bands<R> bands;
    fill_bands(&bands, weights, job->radius);
    PB_CUDA(cudaMalloc(&plan->bands, sizeof bands));
    PB_CUDA(cudaMemcpy(plan->bands, &bands, sizeof bands, cudaMemcpyHostToDevice));
    return nullptr;
}

// Plans with the one of the Reaches that suits the case, if any. cudaFree(plan->bands) undoes it.
template <typename Filter, typename... Reaches, typename Weights>
static const char *plan_banded(const pb_job *job, const Weights &weights, BandedPlan *plan) {
    const char *cause = nullptr;
    ((cause = cause != nullptr ? cause : plan_reach<Filter, Reaches>(job, weights, plan)), ...);
    return cause;
}
