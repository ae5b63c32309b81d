// Makes variants of functions in a file that was not written for pixbench.
// scripts/pixbench/kernel includes this before that file, with a PB_CALL for each, and defines
// their two functions after it. It sets:
//   PB_CALL_IN, PB_CALL_OUT             the types of a sample in C
//   PB_CALL_IN_TYPE, PB_CALL_OUT_TYPE   the same as pb_type
#pragma once

#include "kernels/launch.cuh"

// Not const, as few who write a first kernel take pointers so.
#define PB_CALL_PARAMETERS                                                                         \
    dim3 pb_blocks, dim3 pb_threads, const pb_setting *pb_params, PB_CALL_IN *in,                  \
        PB_CALL_OUT *out, unsigned *aux, int width, int height, int out_width, int out_height,     \
        int channels, int radius, float *mask, float *host_mask, size_t in_pitch,                  \
        size_t out_pitch, cudaStream_t stream

using pb_called = void (*)(PB_CALL_PARAMETERS);

// DIMENSIONS are those of a __global__ function's grid; 0: the call launches by itself. UNTOLD is a
// set such as PB_UNTOLD_RADIUS.
template <int DIMENSIONS, unsigned UNTOLD, pb_called SETUP, pb_called LAUNCH> struct pb_call {
    // What has a thread for each pixel.
    static pb_image covered(const pb_job *job) {
        return job->out.order == PB_TABLE ? job->in : job->out;
    }

    static void call(pb_called function, const pb_job *job, pb_image in, pb_image out) {
        const pb_image image = covered(job);
        dim3 threads = pb_block(job);
        dim3 blocks;
        if (DIMENSIONS == 1) {
            threads = dim3(job->block_x * job->block_y);
            blocks = dim3(((unsigned)image.width * image.height - 1) / threads.x + 1);
        } else if (DIMENSIONS == 2) {
            blocks = dim3(pb_ceil_div(image.width, job->block_x),
                          pb_ceil_div(image.height, job->block_y));
        }
        function(blocks, threads, job->params, (PB_CALL_IN *)in.data, (PB_CALL_OUT *)out.data,
                 (unsigned *)job->aux.data, in.width, in.height, out.width, out.height, in.channels,
                 job->radius, (float *)job->mask, (float *)job->host_mask, in.pitch, out.pitch,
                 job->stream);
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

    static const char *setup(pb_job *job) {
        call(SETUP, job, job->in, job->out);
        return nullptr;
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
};

// A host function may use the default stream, and end the program when a capture makes that fail.
#define PB_CALL(n, its_op, its_name, dimensions, its_untold)                                       \
    static void pb_call_setup_##n(PB_CALL_PARAMETERS);                                             \
    static void pb_call_launch_##n(PB_CALL_PARAMETERS);                                            \
    using pb_call_##n = pb_call<dimensions, its_untold, pb_call_setup_##n, pb_call_launch_##n>;    \
    PB_VARIANT_NAMED(pb_called_##n, .op = (its_op), .name = (its_name),                            \
                     .idea = "your file, as it was written", .takes_block = (dimensions) > 0,      \
                     .refuses = pb_call_##n::refuses, .setup = pb_call_##n::setup,                 \
                     .launch = pb_call_##n::launch, .untold = (its_untold),                        \
                     .uncaptured = (dimensions) == 0)
