// An algorithm is a kernel or two, with their launch shapes, for one description on one card.
#pragma once

#include "arguments.h"
#include "core/image.cuh"
#include "core/launch.cuh"
#include "core/ptx.cuh"
#include "plan/card.h"
#include "plan/resources.h"

#include <memory>
#include <string>
#include <vector>

namespace pix {

// A description that pix_define has passed. `weights` is valid only while the plan is made.
struct Task : pix_desc {
    Card card;
    int planes = 1; // images of the batch that are one image of the caller's

    // Checks a description. To a filter, planes become images of one channel.
    const char *define(const pix_desc *desc) {
        const char *wrong = pix_define(desc, this);
        if (wrong == nullptr && order == PIX_CHW && op != PIX_RESIZE &&
            pix_output_of(this).images == batch * channels) {
            planes = std::exchange(channels, 1);
            batch *= planes;
            order = PIX_HWC;
        }
        return wrong;
    }

    // What the operation's algorithms derive from the description. It is costly, so they share it.
    template <typename Weights> std::shared_ptr<const Weights> shared_weights() const {
        if (!derived || ((const Weights *)derived.get())->radius != radius) {
            derived = std::make_shared<const Weights>(*this);
        }
        return std::static_pointer_cast<const Weights>(derived);
    }
    mutable std::shared_ptr<const void> derived;
};

struct Run : Queue {
    uint8_t *scratch = nullptr; // at a multiple of TEXTURE_ALIGN, with any contents
    const void *each = nullptr; // the values of each image, on the device
    Image uv = {};
};

// What a plan knows of an algorithm when it chooses.
struct Traits {
    // Aligned rows all start on a vector, and those of a crop equally far from one.
    enum Takes { ANY_ROWS, ALIGNED_ROWS, CROPPED_ROWS, UNALIGNED_ROWS };

    // The kernel, and after a semicolon its shape. Empty: it does not suit the description.
    std::string name;
    Footprint block; // of its main kernel
    Takes takes = ANY_ROWS;
    bool on_tensor_cores = false, in_int8 = false;
    bool last_resort = false; // so much slower than those before it that it is not worth timing
    double cost = 0;          // in any unit, among the shapes of one kernel
    std::set<Loader *> loaders;
};

// Its constructor takes the Task and fills in the traits, without a call to CUDA. Only an algorithm
// that is chosen or timed is prepared. After that any thread may enqueue. Each kind also has a
// `static Status load()`, which loads all the kernels that it may launch.
class Algorithm : public Traits {
  public:
    // These are known once it is prepared.
    double halo = 0;
    size_t scratch_bytes = 0;

    Algorithm() = default;
    Algorithm(const Algorithm &) = delete;
    Algorithm &operator=(const Algorithm &) = delete;
    virtual ~Algorithm() = default;

    virtual bool accepts(Image in, Image out) const {
        return takes != ALIGNED_ROWS || (in.is_aligned() && out.is_aligned());
    }
    // The same kernel and shape, cut up for a crop, if it can take one.
    virtual std::shared_ptr<Algorithm> for_crops(const Task & /*task*/) const {
        return nullptr;
    }
    virtual Status prepare(const Task & /*task*/, Resources & /*tables*/) {
        return {};
    }
    virtual Status enqueue(Image in, Image out, const Run &run) const = 0;
};

// The algorithms that suit a description, the likely fastest first.
struct Algorithms : std::vector<std::shared_ptr<Algorithm>> {
    std::set<Loader *> *loaders = nullptr; // if set, add_algorithm only adds its loader here
};

template <typename Candidate, typename... Shape>
void add_algorithm(const Task &task, Algorithms &algorithms, Shape... shape) {
    if (algorithms.loaders != nullptr) {
        algorithms.loaders->insert(Candidate::load);
        return;
    }
    auto candidate = std::make_shared<Candidate>(task, shape...);
    candidate->loaders.insert(Candidate::load);
    if (!candidate->name.empty()) {
        algorithms.push_back(std::move(candidate));
    }
}

// The same for the instance that has the task's 1, 3 or 4 channels.
template <template <int> class Candidate, typename... Shape>
void add_algorithm(const Task &task, Algorithms &algorithms, Shape... shape) {
    (task.channels == 1   ? add_algorithm<Candidate<1>, Shape...>
     : task.channels == 3 ? add_algorithm<Candidate<3>, Shape...>
                          : add_algorithm<Candidate<4>, Shape...>)(task, algorithms, shape...);
}

inline bool is_beyond_l2(const Task &task) {
    return (double)task.width * task.height * task.channels * task.batch > task.card.l2_bytes;
}

// Of the two kernels in tensor/: wgmma takes longer to start, and repays that with wide bands, or
// on a large image unless mma is at the memory's limit already. Its narrower strips also suit a
// batch of narrow images.
inline bool wgmma_leads(const Task &task) {
    return task.radius > 16 || (task.batch > 1 && task.width * task.channels <= 128) ||
           (is_beyond_l2(task) && (task.radius > 8 || task.channels == 3));
}

// Each adds the algorithms of one source file.
using Lister = void(const Task &task, Algorithms &algorithms);
Lister list_blur, list_banded_blur, list_warpgroup_blur, list_scanned_blur;
Lister list_gauss, list_banded_gauss, list_warpgroup_gauss, list_transposing_gauss;
Lister list_separable, list_two_passes, list_small;
Lister list_conv, list_tensor_conv;
Lister list_gray, list_histogram, list_histeq, list_hsv, list_radial, list_resize;

// Lists the algorithms of `list_inner` so that they take 16-bit floats and the border `valid`.
void list_staged(const Task &task, Algorithms &algorithms, Lister *list_inner);

} // namespace pix
