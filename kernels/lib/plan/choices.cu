#include "choices.h"

namespace pix {

static Offers offers_for(const Task &task) {
    // In the order of pix_op.
    static Offerer *const offerers[] = {offer_blur,   offer_gauss,     offer_conv,
                                        offer_gray,   offer_histogram, offer_histeq,
                                        offer_radial, offer_hsv,       offer_hsv};
    Offers offers;
    offerers[task.op - PIX_BLUR](task, offers);
    return offers;
}

// Why a card cannot run a method well. NULL: it can.
static const char *obstacle(const Card &card, const Method &method) {
    if (method.on_tensor_cores && !card.has_tensor_cores) {
        return "this card has no tensor cores that the library can use";
    }
    if (method.on_tensor_cores && card.code < TENSOR_CORE_ARCH) {
        return "the library was built for an older card, without tensor cores";
    }
    return card.blocks(method.block) * method.block.threads < LEAST_WARPS * WARP
               ? "the usual kernel needs more shared memory than this card has"
               : nullptr;
}

Choices choices_for(const Task &task) {
    Choices choices;
    for (const auto &method : offers_for(task)) {
        const bool aligned = method->takes != Method::SKEWED_ROWS &&
                             (choices.aligned.empty() || !method->last_resort);
        const bool skewed = method->takes != Method::ALIGNED_ROWS && !choices.skewed;
        if (const char *why = obstacle(task.card, *method)) {
            const bool missed = (aligned && choices.aligned.empty()) || skewed;
            choices.remark = missed && *choices.remark == '\0' ? why : choices.remark;
            continue;
        }
        if (aligned) {
            choices.aligned.push_back(method);
        }
        if (skewed) {
            choices.skewed = method;
        }
    }
    return choices;
}

} // namespace pix
