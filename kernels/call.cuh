// Makes variants of functions in a file that was not written for pixbench.
// scripts/pixbench/kernel includes this before that file, with a PB_CALL for each, and defines
// their two functions after it. It sets:
//   PB_CALL_IN, PB_CALL_OUT             the types of a sample in C
//   PB_CALL_IN_TYPE, PB_CALL_OUT_TYPE   the same as pb_type
#pragma once

#include "kernels/launch.cuh"
#include "ref/gauss.h"

#include <string.h>

// Not const, as few who write a first kernel take pointers so.
#define PB_CALL_PARAMETERS                                                                         \
    dim3 pb_blocks, dim3 pb_threads, size_t pb_shared, const pb_setting *pb_params,                \
        PB_CALL_IN *in, PB_CALL_OUT *out, unsigned *aux, int width, int height, int out_width,     \
        int out_height, int channels, int radius, float sigma, float *mask, float *host_mask,      \
        float *taps, float *host_taps, float *scratch, size_t in_pitch, size_t out_pitch,          \
        cudaStream_t stream

using pb_called = void (*)(PB_CALL_PARAMETERS);

// What only some calls name, or need.
enum { PB_NEEDS_WEIGHTS = 1, PB_NEEDS_SCRATCH = 2, PB_NEEDS_SHARED = 4 };

// The grids that kernels are written for. Any but the first is taken only if it alone reaches the
// end of the result.
enum { PB_BY_PIXELS, PB_BY_SAMPLES, PB_BY_INNER_TILES, PB_BY_COLUMNS, PB_GRIDS };

struct pb_call_state {
    float *host_weights, *weights; // the taps, and then the mask
    float *scratch;
    int grid;
};

// DIMENSIONS are those of a __global__ function's grid; 0: the call launches by itself. UNTOLD is a
// set such as PB_UNTOLD_RADIUS.
template <int DIMENSIONS, unsigned UNTOLD, unsigned NEEDS, pb_called SETUP, pb_called LAUNCH>
struct pb_call {
    // Zeros follow the taps and the mask, so that a __constant__ array of any size can be filled.
    static constexpr size_t SPARE_FLOATS = 1 << 14;

    static pb_call_state &state(const pb_job *job) {
        return *(pb_call_state *)job->state;
    }

    // What has a thread for each pixel.
    static pb_image covered(const pb_job *job) {
        return job->out.order == PB_TABLE ? job->in : job->out;
    }

    static dim3 blocks(const pb_job *job, int grid) {
        const pb_image image = covered(job);
        const int each = grid == PB_BY_SAMPLES ? image.channels : 1;
        const int halo = grid == PB_BY_INNER_TILES ? 2 * job->radius : 0;
        if (DIMENSIONS == 1) {
            return dim3(((size_t)image.width * image.height * each - 1) /
                            (job->block_x * job->block_y) +
                        1);
        }
        const bool swapped = grid == PB_BY_COLUMNS;
        const auto count = [halo](int extent, int block) {
            return pb_ceil_div(extent, block > halo ? block - halo : block);
        };
        return dim3(count((swapped ? image.height : image.width) * each, job->block_x),
                    count(swapped ? image.width : image.height, job->block_y), each);
    }

    static void call(pb_called function, const pb_job *job, pb_image in, pb_image out) {
        constexpr size_t MOST_SHARED = 32 << 10; // beside what the kernel declares
        const pb_call_state &own = state(job);
        const size_t tile = (pb_tile_pixels(job) * in.channels + 1024) * sizeof(float);
        const auto mask_in = [](float *weights) {
            return weights != nullptr ? weights + SPARE_FLOATS : nullptr;
        };
        const double sigma = job->choices.sigma > 0 ? job->choices.sigma : job->radius / 3.0;
        function(DIMENSIONS > 0 ? blocks(job, own.grid) : dim3(),
                 DIMENSIONS == 1 ? dim3(job->block_x * job->block_y) : pb_block(job),
                 (NEEDS & PB_NEEDS_SHARED) == 0 ? 0
                 : tile < MOST_SHARED           ? tile
                                                : MOST_SHARED,
                 job->params, (PB_CALL_IN *)in.data, (PB_CALL_OUT *)out.data,
                 (unsigned *)job->aux.data, in.width, in.height, out.width, out.height, in.channels,
                 job->radius, (float)sigma,
                 job->mask != nullptr ? (float *)job->mask : mask_in(own.weights),
                 mask_in(own.host_weights), own.weights, own.host_weights, own.scratch, in.pitch,
                 out.pitch, job->stream);
    }

    static const char *refuses(const pb_job *job) {
        constexpr int USUAL_BLOCK_ROWS = 16;
        const int rows = DIMENSIONS == 2 ? job->block_y : USUAL_BLOCK_ROWS;
        if (job->in.type != PB_CALL_IN_TYPE || job->out.type != PB_CALL_OUT_TYPE) {
            return "its call was compiled for the types of the first case";
        }
        if ((UNTOLD & PB_UNTOLD_PITCH) != 0 && job->choices.layout != PB_PACKED) {
            return "its call names no pitch, so its rows must be packed";
        }
        return DIMENSIONS != 1 && pb_ceil_div(covered(job).height, rows) > PB_MAX_GRID_Y
                   ? "a plain grid holds only 65,535 blocks down"
                   : nullptr;
    }

    // Those of the Gaussian, or else of a box, unless the operation has a mask of its own.
    static const char *make_weights(const pb_job *job, bool gaussian) {
        pb_call_state &own = state(job);
        const size_t side = 2 * job->radius + 1;
        const size_t count = 2 * SPARE_FLOATS + side * side;
        float *taps = own.host_weights = new float[count]();
        for (size_t i = 0; i < side; i++) {
            taps[i] = 1 / (float)side;
        }
        if (gaussian) {
            pb_gauss_weights_for(job->in.type, job->radius, job->choices, taps);
        }
        for (size_t i = 0; i < side * side; i++) {
            taps[SPARE_FLOATS + i] =
                job->host_mask != nullptr ? job->host_mask[i] : taps[i / side] * taps[i % side];
        }
        PB_CUDA(cudaMalloc(&own.weights, count * sizeof(float)));
        PB_CUDA(cudaMemcpyAsync(own.weights, taps, count * sizeof(float), cudaMemcpyHostToDevice,
                                job->stream));
        return nullptr;
    }

    // A result may happen to equal one filling, but not two.
    static const char *writes_last_sample(const pb_job *job, bool *writes) {
        const pb_image out = pb_nth_image(job->out, 0);
        uint8_t *last = pb_row_u8(out, (int)pb_row_count(out) - 1) + pb_row_bytes(out) - 1;
        for (uint8_t filling = 0x5a, found = 0; filling <= 0x5b && !*writes; filling++) {
            PB_CUDA(cudaMemsetAsync(last, filling, 1, job->stream));
            call(LAUNCH, job, pb_nth_image(job->in, 0), out);
            PB_CUDA(cudaMemcpyAsync(&found, last, 1, cudaMemcpyDeviceToHost, job->stream));
            PB_CUDA(cudaStreamSynchronize(job->stream));
            *writes = found != filling;
        }
        return nullptr;
    }

    static const char *choose_grid(const pb_job *job) {
        bool writes = DIMENSIONS == 0 || job->out.order == PB_TABLE;
        for (int grid = PB_BY_PIXELS;
             grid < (DIMENSIONS == 1 ? PB_BY_INNER_TILES : PB_GRIDS) && !writes; grid++) {
            state(job).grid = grid;
            PB_TRY(blocks(job, grid).y <= PB_MAX_GRID_Y ? writes_last_sample(job, &writes)
                                                        : nullptr);
        }
        state(job).grid = writes ? state(job).grid : PB_BY_PIXELS;
        return nullptr;
    }

    static const char *setup(pb_job *job, const char *op) {
        job->state = new pb_call_state();
        const size_t samples = (size_t)job->in.width * job->in.height * job->in.channels;
        PB_TRY((NEEDS & PB_NEEDS_WEIGHTS) != 0 ? make_weights(job, strcmp(op, "gauss") == 0)
                                               : nullptr);
        if ((NEEDS & PB_NEEDS_SCRATCH) != 0) {
            PB_CUDA(cudaMalloc(&state(job).scratch, 4 * sizeof(float) * samples));
        }
        call(SETUP, job, job->in, job->out);
        return choose_grid(job);
    }

    // A kernel that adds to a table expects it cleared, and that is part of the work.
    static const char *launch(const pb_job *job) {
        if (DIMENSIONS > 0 && job->out.order == PB_TABLE) {
            for (int row = 0; row < (int)pb_row_count(job->out); row++) {
                PB_CUDA(cudaMemsetAsync(pb_row_u8(job->out, row), 0, pb_row_bytes(job->out),
                                        job->stream));
            }
        }
        pb_for_each_image(job, [job](pb_image in, pb_image out) { call(LAUNCH, job, in, out); });
        return nullptr;
    }

    static const char *teardown(pb_job *job) {
        cudaFree(state(job).weights);
        cudaFree(state(job).scratch);
        delete[] state(job).host_weights;
        delete &state(job);
        return nullptr;
    }

    static const char *way_name(const pb_job *job, int way) {
        const char *const names[PB_GRIDS] = {nullptr, "a thread for each sample",
                                             "a grid by the block less its halo",
                                             "a grid whose x goes down the image"};
        return way == 0 ? names[state(job).grid] : nullptr;
    }
};

// A host function may use the default stream, and end the program when a capture makes that fail.
#define PB_CALL(n, its_op, its_name, dimensions, its_untold, needs)                                \
    static void pb_call_setup_##n(PB_CALL_PARAMETERS);                                             \
    static void pb_call_launch_##n(PB_CALL_PARAMETERS);                                            \
    using pb_call_##n =                                                                            \
        pb_call<dimensions, its_untold, needs, pb_call_setup_##n, pb_call_launch_##n>;             \
    static const char *pb_call_prepare_##n(pb_job *job) {                                          \
        return pb_call_##n::setup(job, its_op);                                                    \
    }                                                                                              \
    PB_VARIANT_NAMED(pb_called_##n, .op = (its_op), .name = (its_name),                            \
                     .idea = "your file, as it was written", .takes_block = (dimensions) > 0,      \
                     .refuses = pb_call_##n::refuses, .setup = pb_call_prepare_##n,                \
                     .launch = pb_call_##n::launch, .teardown = pb_call_##n::teardown,             \
                     .way_name = pb_call_##n::way_name, .untold = (its_untold),                    \
                     .uncaptured = (dimensions) == 0)
