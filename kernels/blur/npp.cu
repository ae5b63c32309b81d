// NPP's general filters with equal weights, and the three functions that it has for boxes.
#include "kernels/common/npp_filter.cuh"

static const char *box(const pb_job *job) {
    PB_NPP(npp_call(PB_NPP_FOR_CHANNELS(nppiFilterBoxBorder_8u, job->in), job, job->in, job->out,
                    npp_window(job), npp_centre(job)));
    return nullptr;
}

static const char *low_pass(const pb_job *job) {
    PB_NPP(npp_call(PB_NPP_FOR_CHANNELS(nppiFilterLowPassBorder_8u, job->in), job, job->in,
                    job->out, job->radius == 1 ? NPP_MASK_SIZE_3_X_3 : NPP_MASK_SIZE_5_X_5));
    return nullptr;
}

static const char *box_advanced(const pb_job *job) {
    const auto box_border_advanced = PB_NPP_FOR_CHANNELS(nppiFilterBoxBorderAdvanced_8u, job->in);
    const NppiSize size = pb_npp_size(job->in);
    PB_NPP(box_border_advanced(pb_row_u8(job->in, 0), pb_npp_step(job->in), size, {0, 0},
                               pb_row_u8(job->out, 0), pb_npp_step(job->out), size, npp_window(job),
                               npp_centre(job), NPP_BORDER_REPLICATE, (Npp8u *)npp_of(job)->scratch,
                               npp_of(job)->context));
    return nullptr;
}

// Its buffer holds a 32-bit sum for each sample and a few bytes more, and an int holds that size.
static const char *offer_box_advanced(const pb_job *job, npp_filter *npp) {
    int bytes = 0;
    if (4 * pb_span_bytes(job->in) + 1024 > INT32_MAX) {
        return nullptr;
    }
    PB_NPP(nppiFilterBoxBorderAdvancedGetDeviceBufferSize(pb_npp_size(job->in), job->in.channels,
                                                          &bytes));
    PB_CUDA(cudaMalloc(&npp->scratch, bytes));
    npp->ways.push_back({"FilterBoxBorderAdvanced", box_advanced});
    return nullptr;
}

// The weights are a little too large, so that a mean that is a whole number is not rounded down to
// the one below. Two passes then stay within one level.
static const char *setup(pb_job *job) {
    const int taps = 2 * job->radius + 1;
    PB_TRY(npp_filter_setup(job, std::vector<float>(taps, 1.0005F / (float)taps)));
    auto *npp = (npp_filter *)job->state;
    if (job->radius <= PB_NPP_SMALL_RADIUS) {
        npp->ways.push_back({"FilterBoxBorder", box});
    }
    if (job->radius == 1 || job->radius == 2) {
        npp->ways.push_back({"FilterLowPassBorder", low_pass});
    }
    return offer_box_advanced(job, npp);
}

PB_VARIANT(.op = "blur", .name = "npp",
           .idea = "the fastest of NPP's box, low-pass, general, and row and column filters",
           .role = PB_PEER, .refuses = pb_npp_refuses, .setup = setup, .launch = npp_filter_launch,
           .teardown = npp_filter_teardown,
           .differs = {.note = "repeats edge pixels; rounds differently: within 1 level",
                       .tolerance = 1,
                       .border = true},
           .way_name = npp_filter_way_name, .follows = PB_ANY_LAYOUT,
           .own_border = PB_BORDER_REPLICATE)
