// What the steps of the ladder share: the windows and weights of both axes, on the card.
#pragma once

#include "kernels/common/formats.cuh"
#include "kernels/common/scratch.cuh"
#include "ref/resize.h"

#include <vector>

// Result i weighs pixel windows[i].first + tap by weights[tap * results + i]. So neighbouring
// threads read neighbouring weights.
struct Windows {
    pb_span *windows;
    float *weights;
    int results;

    __device__ float weight(int result, int tap) const {
        return weights[(ptrdiff_t)tap * results + result];
    }
};

struct ResizeState {
    Windows across, down;
    pb_image between; // for a variant with two passes
};

static inline const ResizeState &state_of(const pb_job *job) {
    return *(const ResizeState *)job->state;
}

static inline const char *upload_windows(const pb_job *job, int from, int to, Windows *axis) {
    pb_resampling exact;
    const bool made = pb_resampling_make(&exact, job->params, from, to);
    const std::vector<pb_span> windows(exact.windows, exact.windows + (made ? to : 0));
    std::vector<float> weights(windows.size() * exact.taps);
    for (size_t i = 0; i < weights.size(); i++) {
        weights[i] = (float)exact.weights[i % to * exact.taps + i / to];
    }
    pb_resampling_free(&exact);
    axis->results = to;
    PB_TRY(made ? nullptr : "out of memory");
    PB_CUDA(cudaMalloc(&axis->windows, sizeof(pb_span) * to));
    PB_CUDA(cudaMalloc(&axis->weights, sizeof(float) * weights.size()));
    PB_TRY(pb_upload(job, axis->windows, windows.data(), sizeof(pb_span) * to));
    return pb_upload(job, axis->weights, weights.data(), sizeof(float) * weights.size());
}

static inline const char *setup_windows(pb_job *job) {
    auto *state = new ResizeState();
    job->state = state;
    PB_TRY(upload_windows(job, job->in.width, job->out.width, &state->across));
    return upload_windows(job, job->in.height, job->out.height, &state->down);
}

static inline const char *free_windows(pb_job *job) {
    const auto *state = (const ResizeState *)job->state;
    for (const Windows &axis : {state->across, state->down}) {
        cudaFree(axis.windows);
        cudaFree(axis.weights);
    }
    cudaFree(state->between.data);
    delete state;
    return nullptr;
}

// For pb_variant.refuses.
static inline const char *only_resizes(const pb_job *job) {
    const bool converts = job->in.type != job->out.type || job->in.order != job->out.order ||
                          pb_value(job->params, "mean") != nullptr ||
                          pb_value(job->params, "std") != nullptr;
    return converts || pb_value(job->params, "boxes") != nullptr
               ? "it neither converts nor takes boxes"
               : nullptr;
}

constexpr unsigned RESIZE_CHOICES = PB_ANY_LIKE | PB_ANY_LAYOUT | PB_ANY_BATCH;
