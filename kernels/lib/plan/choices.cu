#include "choices.h"

namespace pix {

static void add_offers(const Task &task, Offers &offers) {
    // In the order of pix_op.
    static Offerer *const offerers[] = {offer_blur,   offer_gauss,     offer_conv,
                                        offer_gray,   offer_histogram, offer_histeq,
                                        offer_radial, offer_hsv,       offer_hsv};
    offerers[task.op - PIX_BLUR](task, offers);
}

std::set<Loader *> loaders_for(Task task) {
    std::set<Loader *> loaders;
    Offers offers;
    offers.loaders = &loaders;
    for (task.radius = 0; task.radius <= pix_max_radius(task.op); task.radius++) {
        add_offers(task, offers);
    }
    return loaders;
}

const char *obstacle(const Card &card, const Method &method) {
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

static std::string kernel_of(const Method &method) {
    return method.name.substr(0, method.name.find(';'));
}

// Of the offers for one kind of rows, those that the card runs well. Where that leaves another
// kernel in front, `why` says so.
static Offers usable(const Card &card, const Offers &offers, Method::Takes unwanted,
                     std::string *why) {
    Offers kept;
    const Method *usual = nullptr;
    for (const auto &method : offers) {
        if (method->takes != unwanted && (kept.empty() || !method->last_resort)) {
            usual = usual != nullptr ? usual : method.get();
            if (obstacle(card, *method) == nullptr) {
                kept.push_back(method);
            }
        }
    }
    if (!kept.empty() && kernel_of(*kept[0]) != kernel_of(*usual)) {
        *why = obstacle(card, *usual);
    }
    return kept;
}

Choices choices_for(const Task &task) {
    Offers offers;
    add_offers(task, offers);
    Choices choices;
    std::string skewed_remark;
    choices.aligned = usable(task.card, offers, Method::SKEWED_ROWS, &choices.remark);
    const Offers skewed = usable(task.card, offers, Method::ALIGNED_ROWS, &skewed_remark);
    choices.skewed = skewed.empty() ? nullptr : skewed[0];
    if (choices.remark.empty() && !skewed_remark.empty()) {
        choices.remark = "for unaligned rows, " + skewed_remark;
    }
    if (choices.remark.empty() && choices.skewed && choices.skewed->on_tensor_cores &&
        task.card.has_older_code()) {
        choices.remark = "the library was built for an older card, and has faster kernels for this "
                         "one";
    }
    return choices;
}

} // namespace pix
