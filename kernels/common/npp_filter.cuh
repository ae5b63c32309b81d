// NPP's ways to filter bytes with the same weights across and down, for the peers of `blur` and
// `gauss`. All of them repeat the edge pixels and round down. Which is the fastest changes with the
// radius and the channels, by a factor of up to ten, so the harness races them.
#pragma once

#include "kernels/common/npp.cuh"

#include <math.h>
#include <nppi_data_exchange_and_initialization.h>
#include <nppi_filtering_functions.h>
#include <vector>

// A single call reads the whole window for each pixel, and is tried only up to this radius.
constexpr int PB_NPP_SMALL_RADIUS = 3;
constexpr int PB_NPP_WEIGHT_SCALE = 1 << 22;

struct npp_way {
    const char *name;
    const char *(*launch)(const pb_job *job);
};

struct npp_filter {
    NppStreamContext context;
    std::vector<npp_way> ways;
    pb_image between, transposed; // two images, with rows for columns
    void *between_memory, *taps, *whole_taps, *window, *scratch;
};

static inline const npp_filter *npp_of(const pb_job *job) {
    return (const npp_filter *)job->state;
}

// NPP's filters with a border all start with the same arguments.
template <typename Filter, typename... Rest>
static NppStatus npp_call(Filter *filter, const pb_job *job, pb_image from, pb_image to,
                          Rest... rest) {
    const NppiSize size = pb_npp_size(from);
    return filter(pb_row_u8(from, 0), pb_npp_step(from), size, {0, 0}, pb_row_u8(to, 0),
                  pb_npp_step(to), size, rest..., NPP_BORDER_REPLICATE, npp_of(job)->context);
}

static inline NppiSize npp_window(const pb_job *job) {
    return {2 * job->radius + 1, 2 * job->radius + 1};
}

static inline NppiPoint npp_centre(const pb_job *job) {
    return {job->radius, job->radius};
}

static inline const char *npp_whole_window(const pb_job *job) {
    PB_NPP(npp_call(PB_NPP_FOR_CHANNELS(nppiFilterBorder32f_8u, job->in), job, job->in, job->out,
                    (const float *)npp_of(job)->window, npp_window(job), npp_centre(job)));
    return nullptr;
}

static inline const char *npp_gauss_advanced(const pb_job *job) {
    PB_NPP(npp_call(PB_NPP_FOR_CHANNELS(nppiFilterGaussAdvancedBorder_8u, job->in), job, job->in,
                    job->out, 2 * job->radius + 1, (const float *)npp_of(job)->taps));
    return nullptr;
}

// `width` pixels of `channels` bytes, from byte `first` of each row.
static inline pb_image npp_regrouped(pb_image image, int first, int width, int channels) {
    image.data = pb_row_u8(image, 0) + first;
    image.width = width;
    image.channels = channels;
    return image;
}

// Columns do not mix, so the bytes of a row may go through as pixels of any number of channels.
// NPP's kernels for one are the fastest up to 7 taps, and those for four beyond.
template <int CHANNELS> static const char *npp_down(const pb_job *job, pb_image from, pb_image to) {
    const int bytes = (int)pb_row_bytes(from);
    const int rest = bytes % CHANNELS;
    const int parts[][3] = {{0, bytes / CHANNELS, CHANNELS}, {bytes - rest, rest, 1}};
    for (const auto &[first, width, channels] : parts) {
        const pb_image part = npp_regrouped(from, first, width, channels);
        if (width > 0) {
            PB_NPP(npp_call(PB_NPP_FOR_CHANNELS(nppiFilterColumnBorder32f_8u, part), job, part,
                            npp_regrouped(to, first, width, channels),
                            (const float *)npp_of(job)->taps, 2 * job->radius + 1, job->radius));
        }
    }
    return nullptr;
}

static inline const char *npp_across(const pb_job *job) {
    const npp_filter *npp = npp_of(job);
    PB_NPP(npp_call(PB_NPP_FOR_CHANNELS(nppiFilterRowBorder32f_8u, job->in), job, job->in,
                    npp->between, (const float *)npp->taps, 2 * job->radius + 1, job->radius));
    return nullptr;
}

static inline const char *npp_across_in_integers(const pb_job *job) {
    const npp_filter *npp = npp_of(job);
    PB_NPP(npp_call(PB_NPP_FOR_CHANNELS(nppiFilterRowBorder_8u, job->in), job, job->in,
                    npp->between, (const Npp32s *)npp->whole_taps, 2 * job->radius + 1, job->radius,
                    PB_NPP_WEIGHT_SCALE));
    return nullptr;
}

static inline const char *npp_transpose(const pb_job *job, pb_image from, pb_image to) {
    PB_NPP(nppiTranspose_8u_C1R_Ctx(pb_row_u8(from, 0), pb_npp_step(from), pb_row_u8(to, 0),
                                    pb_npp_step(to), pb_npp_size(from), npp_of(job)->context));
    return nullptr;
}

// For grey, the column filter of four channels is so much faster than the row filter that it can
// pay for two transposes.
static inline const char *npp_across_transposed(const pb_job *job) {
    const npp_filter *npp = npp_of(job);
    PB_TRY(npp_transpose(job, job->in, pb_plane(npp->transposed, 0)));
    PB_TRY(npp_down<4>(job, pb_plane(npp->transposed, 0), pb_plane(npp->transposed, 1)));
    return npp_transpose(job, pb_plane(npp->transposed, 1), npp->between);
}

template <const char *(*ACROSS)(const pb_job *), int CHANNELS>
static const char *npp_two_passes(const pb_job *job) {
    PB_TRY(ACROSS(job));
    return npp_down<CHANNELS>(job, npp_of(job)->between, job->out);
}

template <typename Value>
static const char *npp_upload(const pb_job *job, void **to, const std::vector<Value> &values) {
    PB_CUDA(cudaMalloc(to, values.size() * sizeof(Value)));
    return pb_upload(job, *to, values.data(), values.size() * sizeof(Value));
}

static inline const char *npp_offer_single_calls(const pb_job *job, npp_filter *npp,
                                                 const std::vector<float> &taps) {
    std::vector<float> window;
    for (const float down : taps) {
        for (const float across : taps) {
            window.push_back(down * across);
        }
    }
    npp->ways.push_back({"FilterBorder32f", npp_whole_window});
    // In NPP 13.0 its kernel for 5 taps of 1 channel gets a quarter of the pixels wrong.
    if (job->radius != 2 || job->in.channels != 1) {
        npp->ways.push_back({"FilterGaussAdvancedBorder", npp_gauss_advanced});
    }
    return npp_upload(job, &npp->window, window);
}

// Beyond a few rows, and while the transposed image is within NPP's grids too.
static inline const char *npp_offer_transposes(const pb_job *job, npp_filter *npp) {
    npp->transposed = pb_shape(PB_U8, job->in.height, job->in.width, 1);
    if (job->in.height < PB_PITCH_ALIGN || job->in.width > PB_MAX_GRID_Y ||
        pb_span_bytes(npp->transposed) > INT32_MAX) {
        return nullptr;
    }
    npp->transposed.planes = npp->transposed.batch = 2;
    npp->ways.push_back(
        {"columns of 4 twice, with transposes", npp_two_passes<npp_across_transposed, 4>});
    return pb_scratch_alloc(&npp->transposed);
}

// At a multiple of 3, like the job's images, which saves a launch on 3 channels.
static inline const char *npp_alloc_between(npp_filter *npp) {
    constexpr size_t STEP = 3 * PB_PITCH_ALIGN;
    npp->between.pitch = pb_aligned_pitch(npp->between);
    PB_CUDA(cudaMalloc(&npp->between_memory, pb_span_bytes(npp->between) + STEP));
    auto *start = (uint8_t *)npp->between_memory;
    npp->between.data = start + (STEP - (uintptr_t)start % STEP) % STEP;
    return nullptr;
}

// For setup. The peer may add ways of its own, and scratch space for them.
static inline const char *npp_filter_setup(pb_job *job, const std::vector<float> &taps) {
    auto *npp = new npp_filter();
    job->state = npp;
    npp->between = pb_shape(PB_U8, job->in.width, job->in.height, job->in.channels);
    // NPP takes pixels of 4 bytes only in rows that start on a word.
    const bool words = ((uintptr_t)job->out.data | job->out.pitch) % 4 == 0;
    const bool small = job->radius <= PB_NPP_SMALL_RADIUS;
    if (words) {
        npp->ways = {{"float rows, columns of 4", npp_two_passes<npp_across, 4>},
                     {"integer rows, columns of 4", npp_two_passes<npp_across_in_integers, 4>}};
    }
    if (small || !words) {
        npp->ways.push_back({"float rows, columns of 1", npp_two_passes<npp_across, 1>});
        npp->ways.push_back(
            {"integer rows, columns of 1", npp_two_passes<npp_across_in_integers, 1>});
    }
    std::vector<Npp32s> whole_taps;
    whole_taps.reserve(taps.size());
    for (const float tap : taps) {
        whole_taps.push_back((Npp32s)ceilf(tap * PB_NPP_WEIGHT_SCALE));
    }
    PB_TRY(pb_npp_context(job, &npp->context));
    PB_TRY(npp_alloc_between(npp));
    PB_TRY(npp_upload(job, &npp->taps, taps));
    PB_TRY(npp_upload(job, &npp->whole_taps, whole_taps));
    if (!small) {
        return words && job->in.channels == 1 ? npp_offer_transposes(job, npp) : nullptr;
    }
    return job->radius > 0 ? npp_offer_single_calls(job, npp, taps) : nullptr;
}

static inline const char *npp_filter_launch(const pb_job *job) {
    return npp_of(job)->ways[job->way].launch(job);
}

static inline const char *npp_filter_way_name(const pb_job *job, int way) {
    return (size_t)way < npp_of(job)->ways.size() ? npp_of(job)->ways[way].name : nullptr;
}

static inline const char *npp_filter_teardown(pb_job *job) {
    const npp_filter *npp = npp_of(job);
    cudaError_t status = cudaSuccess;
    for (void *memory : {npp->between_memory, npp->transposed.data, npp->taps, npp->whole_taps,
                         npp->window, npp->scratch}) {
        const cudaError_t freed = cudaFree(memory);
        status = status == cudaSuccess ? freed : status;
    }
    delete npp;
    PB_CUDA(status);
    return nullptr;
}
