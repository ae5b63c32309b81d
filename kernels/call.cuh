// Makes a variant of a function in a file that was not written for pixbench.
// scripts/pixbench/kernel includes this before that file, and defines the two functions below after
// it. It sets:
//   PB_CALL_OP, PB_CALL_NAME     strings
//   PB_CALL_IN, PB_CALL_OUT      the types of a sample
//   PB_CALL_UNTOLD               a set such as PB_UNTOLD_RADIUS
//   PB_CALL_DIMENSIONS           of a __global__ function's grid; 0: the call launches by itself
#pragma once

#include "kernels/launch.cuh"

// Not const, as few who write a first kernel take pointers so.
#define PB_CALL_PARAMETERS                                                                         \
    dim3 pb_blocks, dim3 pb_threads, PB_CALL_IN *in, PB_CALL_OUT *out, unsigned *aux, int width,   \
        int height, int channels, int radius, float *mask, float *host_mask, size_t in_pitch,      \
        size_t out_pitch, cudaStream_t stream

static void pb_call_setup(PB_CALL_PARAMETERS);
static void pb_call_launch(PB_CALL_PARAMETERS);

namespace pb_call {

static dim3 threads(const pb_job *job) {
    return PB_CALL_DIMENSIONS == 1 ? dim3(job->block_x * job->block_y) : pb_block(job);
}

static dim3 blocks(const pb_job *job) {
    if (PB_CALL_DIMENSIONS == 1) {
        return {((unsigned)job->in.width * job->in.height - 1) / threads(job).x + 1};
    }
    return PB_CALL_DIMENSIONS == 2 ? dim3(pb_ceil_div(job->in.width, job->block_x),
                                          pb_ceil_div(job->in.height, job->block_y))
                                   : dim3();
}

static void call(void (*function)(PB_CALL_PARAMETERS), const pb_job *job, pb_image in,
                 pb_image out) {
    function(blocks(job), threads(job), (PB_CALL_IN *)in.data, (PB_CALL_OUT *)out.data,
             (unsigned *)job->aux.data, in.width, in.height, max(in.channels, out.channels),
             job->radius, (float *)job->mask, (float *)job->host_mask, in.pitch, out.pitch,
             job->stream);
}

static const char *refuses(const pb_job *job) {
    constexpr int USUAL_BLOCK_ROWS = 16;
    const int rows = PB_CALL_DIMENSIONS == 2 ? job->block_y : USUAL_BLOCK_ROWS;
    if ((PB_CALL_UNTOLD & PB_UNTOLD_PITCH) != 0 && job->choices.layout != PB_PACKED) {
        return "its call names no pitch, so its rows must be packed";
    }
    return PB_CALL_DIMENSIONS != 1 && pb_ceil_div(job->in.height, rows) > PB_MAX_GRID_Y
               ? "a plain grid holds only 65,535 blocks down"
               : nullptr;
}

static const char *setup(pb_job *job) {
    call(pb_call_setup, job, job->in, job->out);
    return nullptr;
}

// A kernel that counts expects its bins cleared, and that is part of the work.
static const char *launch(const pb_job *job) {
    if (PB_CALL_DIMENSIONS > 0 && job->out.type == PB_U32) {
        PB_CUDA(cudaMemsetAsync(job->out.data, 0, job->out.pitch * pb_row_count(job->out),
                                job->stream));
    }
    if (job->choices.batch > 1) {
        pb_for_each_image(job,
                          [job](pb_image in, pb_image out) { call(pb_call_launch, job, in, out); });
    } else {
        call(pb_call_launch, job, job->in, job->out);
    }
    return nullptr;
}

// A host function may use the default stream, and end the program when a capture makes that fail.
PB_VARIANT(.op = PB_CALL_OP, .name = PB_CALL_NAME, .idea = "your file, as it was written",
           .takes_block = PB_CALL_DIMENSIONS > 0, .refuses = refuses, .setup = setup,
           .launch = launch, .untold = PB_CALL_UNTOLD, .uncaptured = PB_CALL_DIMENSIONS == 0)

} // namespace pb_call
