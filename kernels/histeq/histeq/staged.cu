// The five stages one after another, each the fastest variant of its operation that is ours. The
// float planes between them make it move 42 bytes for each pixel, of which 9 are compulsory.
#include "kernels/common/scratch.cuh"
#include "ref/histeq.h"
#include "ref/hsv.h"

#include <stdlib.h>

// A grey image has a value and nothing else, so its two conversions only change the type.
static __global__ void grey_to_value(pb_image in, pb_image out) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x < in.width && y < in.height) {
        pb_row_f32(out, y)[x] = (float)pb_row_u8(in, y)[x] / 255;
    }
}

static __global__ void value_to_grey(pb_image in, pb_image out) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x < in.width && y < in.height) {
        pb_row_u8(out, y)[x] = pb_value_level(pb_row_f32(in, y)[x]);
    }
}

static const char *convert_grey(const pb_job *job) {
    const auto kernel = job->in.type == PB_U8 ? grey_to_value : value_to_grey;
    kernel<<<pb_grid(job), pb_block(job), 0, job->stream>>>(job->in, job->out);
    return nullptr;
}

constexpr int STAGES = 5;

struct stage {
    const pb_variant *variant;
    pb_job job;
};

struct chain {
    pb_image planes, tables; // tables: the counts, then the ranks
    stage stages[STAGES];
    int begun;
};

static const char *add_stage(const pb_job *job, const pb_variant *variant, pb_image in,
                             pb_image aux, pb_image out) {
    if (variant == nullptr) {
        return "a stage is missing from this build";
    }
    auto *state = (chain *)job->state;
    stage *next = &state->stages[state->begun++];
    *next = {variant, *job};
    next->job.in = in;
    next->job.aux = aux;
    next->job.out = out;
    next->job.block_x = 64;
    next->job.block_y = 4;
    next->job.state = nullptr;
    return variant->setup != nullptr ? variant->setup(&next->job) : nullptr;
}

static const char *add_stages(const pb_job *job) {
    static const pb_variant grey = {.launch = convert_grey};
    const auto *state = (const chain *)job->state;
    const bool colour = job->in.channels == 3;
    const pb_image planes = state->planes;
    const pb_image values = colour ? pb_plane(planes, PB_VALUE) : planes;
    const pb_image counts = pb_plane(state->tables, 0);
    const pb_image ranks = pb_plane(state->tables, 1);
    const pb_variant *split = colour ? pb_find_variant("rgb2hsv", "tuned") : &grey;
    const pb_variant *join = colour ? pb_find_variant("hsv2rgb", "tuned") : &grey;
    PB_TRY(add_stage(job, split, job->in, {}, planes));
    PB_TRY(add_stage(job, pb_find_variant("histogram", "tuned"), values, {}, counts));
    PB_TRY(add_stage(job, pb_find_variant("cdf", "shuffle"), counts, {}, ranks));
    PB_TRY(add_stage(job, pb_find_variant("equalize", "shared"), values, ranks, values));
    return add_stage(job, join, planes, {}, job->out);
}

static const char *setup(pb_job *job) {
    auto *state = (chain *)calloc(1, sizeof(chain));
    job->state = state;
    if (state == nullptr) {
        return "out of memory";
    }
    state->planes = pb_hsv_shape(job->in);
    state->tables = pb_packed({.width = PB_BINS,
                               .height = 1,
                               .channels = 1,
                               .type = PB_U32,
                               .order = PB_TABLE,
                               .batch = 2});
    PB_TRY(pb_scratch_alloc(&state->planes));
    PB_TRY(pb_scratch_alloc(&state->tables));
    return add_stages(job);
}

static const char *launch(const pb_job *job) {
    for (const stage &next : ((const chain *)job->state)->stages) {
        pb_job own = next.job;
        own.stream = job->stream;
        PB_TRY(next.variant->launch(&own));
    }
    return nullptr;
}

static const char *teardown(pb_job *job) {
    auto *state = (chain *)job->state;
    if (state == nullptr) {
        return nullptr;
    }
    const char *failure = nullptr;
    for (stage *next = state->stages; next < state->stages + state->begun; next++) {
        if (next->variant->teardown != nullptr) {
            const char *message = next->variant->teardown(&next->job);
            failure = failure != nullptr ? failure : message;
        }
    }
    const cudaError_t planes = cudaFree(state->planes.data);
    const cudaError_t tables = cudaFree(state->tables.data);
    free(state);
    PB_CUDA(planes);
    PB_CUDA(tables);
    return failure;
}

PB_VARIANT(.op = "histeq", .name = "staged", .idea = "the five stages, one launch each",
           .role = PB_LADDER, .rung = 10, .setup = setup, .launch = launch, .teardown = teardown,
           .follows = PB_ANY_LAYOUT)
