#include "select.h"

namespace pix {

static void list_algorithms(const Task &task, Algorithms &algorithms) {
    // In the order of pix_op.
    static Lister *const listers[] = {list_blur,      list_gauss,  list_conv,   list_gray,
                                      list_histogram, list_histeq, list_radial, list_hsv,
                                      list_hsv,       list_resize};
    listers[task.op - PIX_BLUR](task, algorithms);
}

std::set<Loader *> loaders_for(Task task) {
    std::set<Loader *> loaders;
    Algorithms algorithms;
    algorithms.loaders = &loaders;
    for (task.radius = 0; task.radius <= pix_max_radius(task.op); task.radius++) {
        list_algorithms(task, algorithms);
    }
    return loaders;
}

const char *obstacle(const Card &card, const Algorithm &algorithm) {
    if (algorithm.on_tensor_cores && !card.has_tensor_cores) {
        return "this card has no tensor cores that the library can use";
    }
    if (algorithm.on_tensor_cores && card.code < TENSOR_CORE_ARCH) {
        return "the library was built for an older card, without tensor cores";
    }
    const Footprint block = algorithm.block;
    const int wanted =
        std::min(LEAST_WARPS * WARP, block.most_threads / block.threads * block.threads);
    return card.blocks(block) * block.threads < std::max(wanted, 1)
               ? "the usual kernel needs more shared memory than this card has"
               : nullptr;
}

static std::string kernel_of(const Algorithm &algorithm) {
    return algorithm.name.substr(0, algorithm.name.find(';'));
}

// Of the algorithms for one kind of rows, those that the card runs well. Where that leaves another
// kernel in front, `why` says so.
// Without fast INT8, kernels that use it come last.
static Algorithms usable(const Card &card, Algorithms algorithms, Algorithm::Takes rows,
                         std::string *why) {
    std::stable_partition(algorithms.begin(), algorithms.end(), [&](const auto &algorithm) {
        return card.has_fast_int8() || !algorithm->in_int8;
    });
    Algorithms kept;
    const Algorithm *usual = nullptr;
    for (const auto &algorithm : algorithms) {
        // Measuring can always find a way around INT8, for a card whose rate of it is not known.
        const bool wanted =
            kept.empty() || !algorithm->last_resort ||
            std::all_of(kept.begin(), kept.end(), [](const auto &one) { return one->in_int8; });
        if ((algorithm->takes == rows || algorithm->takes == Algorithm::ANY_ROWS) && wanted) {
            usual = usual != nullptr ? usual : algorithm.get();
            if (obstacle(card, *algorithm) == nullptr) {
                kept.push_back(algorithm);
            }
        }
    }
    if (!kept.empty() && kernel_of(*kept[0]) != kernel_of(*usual)) {
        *why = obstacle(card, *usual);
    }
    return kept;
}

Selection select_for(const Task &task) {
    Algorithms algorithms;
    list_algorithms(task, algorithms);
    Selection selection;
    std::string unaligned_remark;
    selection.aligned = usable(task.card, algorithms, Algorithm::ALIGNED_ROWS, &selection.remark);
    const Algorithms unaligned =
        usable(task.card, algorithms, Algorithm::UNALIGNED_ROWS, &unaligned_remark);
    selection.unaligned = unaligned.empty() ? nullptr : unaligned[0];
    std::copy_if(algorithms.begin(), algorithms.end(), std::back_inserter(selection.cropped),
                 [&](const auto &algorithm) {
                     return algorithm->takes == Algorithm::CROPPED_ROWS &&
                            obstacle(task.card, *algorithm) == nullptr;
                 });
    if (selection.remark.empty() && !unaligned_remark.empty()) {
        selection.remark = "for unaligned rows, " + unaligned_remark;
    }
    if (selection.remark.empty() && selection.unaligned && selection.unaligned->on_tensor_cores &&
        task.card.has_older_code()) {
        selection.remark =
            "the library was built for an older card, and has faster kernels for this "
            "one";
    }
    return selection;
}

// A B300, an H100, an A100, an RTX 4090, a T4 and a GTX 1660: one of each kind that gets other
// kernels.
constexpr Card KINDS_OF_CARD[] = {{103, 103, false, true, 148, 2048, 228 << 10, 126 << 20},
                                  {90, 90, true, true, 132, 2048, 228 << 10, 50 << 20},
                                  {80, 80, false, true, 108, 2048, 164 << 10, 40 << 20},
                                  {89, 89, false, true, 128, 1536, 100 << 10, 72 << 20},
                                  {75, 75, false, true, 40, 1024, 64 << 10, 4 << 20},
                                  {75, 75, false, false, 22, 1024, 64 << 10, 3 << 19}};

// A loader stands for its kernels.
static std::set<Loader *> kernels_at(Task &task, int radius) {
    std::set<Loader *> kernels;
    task.radius = radius;
    for (const Card &card : KINDS_OF_CARD) {
        task.card = card;
        const Selection selection = select_for(task);
        for (const auto &algorithm : selection.aligned) {
            kernels.insert(algorithm->loaders.begin(), algorithm->loaders.end());
        }
        if (selection.unaligned) {
            kernels.insert(selection.unaligned->loaders.begin(),
                           selection.unaligned->loaders.end());
        }
    }
    return kernels;
}

// Each kernel serves one range of radii, so the end can be found by doubling and then bisecting.
int last_radius(Task task) {
    int same = task.radius;
    int other = pix_max_radius(task.op) + 1;
    if (task.border == PIX_BORDER_VALID) {
        other = std::min(other, (std::min(task.width, task.height) + 1) / 2);
    }
    const std::set<Loader *> kernels = kernels_at(task, same);
    while (other - same > 1) {
        const int radius = std::min(2 * same + 1, (same + other) / 2);
        (kernels_at(task, radius) == kernels ? same : other) = radius;
    }
    return same;
}

} // namespace pix
