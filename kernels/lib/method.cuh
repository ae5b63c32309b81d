// A method is one way to run an operation, made ready for one description on one card.
#pragma once

#include "arguments.h"
#include "core/image.cuh"
#include "core/launch.cuh"

#include <memory>
#include <vector>

namespace pix {

struct Card {
    int device, multiprocessors, shared_bytes, l2_bytes;
};

// A description that pix_define has passed. `weights` is valid only while the plan is made.
struct Task : pix_desc {
    Card card;
};

// What prepare has set does not change, so that any thread may enqueue.
class Method {
  public:
    const char *name = nullptr; // stays NULL where prepare finds that the method does not suit
    double halo = 0;
    size_t scratch_bytes = 0;

    Method() = default;
    Method(const Method &) = delete;
    Method &operator=(const Method &) = delete;
    virtual ~Method();

    virtual Status prepare(const Task &task) = 0;
    virtual Status enqueue(Image in, Image out, cudaStream_t stream) const = 0;

  protected:
    // Device memory that lives as long as the method: a table for runs to read,
    template <typename T> Status upload(const T **table, const T *from, size_t count) {
        return allocate((void **)table, count * sizeof(T), from);
    }
    // and scratch space for them to write, which starts as zeros.
    template <typename T> Status reserve(T **scratch, size_t count) {
        scratch_bytes += count * sizeof(T);
        return allocate((void **)scratch, count * sizeof(T), nullptr);
    }

  private:
    Status allocate(void **memory, size_t bytes, const void *contents);
    std::vector<void *> owned;
};

using Chosen = std::unique_ptr<Method>;

// Unless a method has been chosen already, tries this one.
template <typename Candidate> Status consider(const Task &task, Chosen &chosen) {
    if (!chosen) {
        Chosen candidate = std::make_unique<Candidate>();
        PIX_TRY(candidate->prepare(task));
        if (candidate->name != nullptr) {
            chosen = std::move(candidate);
        }
    }
    return {};
}

// The same for the instance that has the task's 1, 3 or 4 channels.
template <template <int> class Candidate> Status consider(const Task &task, Chosen &chosen) {
    return task.channels == 1   ? consider<Candidate<1>>(task, chosen)
           : task.channels == 3 ? consider<Candidate<3>>(task, chosen)
                                : consider<Candidate<4>>(task, chosen);
}

using Planner = Status(const Task &task, Chosen &chosen);

// A plan may meet any buffers: one method for rows that all start on a vector, and one for the
// rest.
template <Planner *ALIGNED, Planner *OTHERS> class ByAlignment : public Method {
  public:
    Status prepare(const Task &task) override {
        PIX_TRY(ALIGNED(task, aligned));
        PIX_TRY(aligned ? OTHERS(task, others) : Status());
        if (others) {
            name = aligned->name;
            halo = aligned->halo;
            scratch_bytes = aligned->scratch_bytes + others->scratch_bytes;
        }
        return {};
    }

    Status enqueue(Image in, Image out, cudaStream_t stream) const override {
        return (in.is_aligned() && out.is_aligned() ? aligned : others)->enqueue(in, out, stream);
    }

  private:
    Chosen aligned, others;
};

// Each considers the methods of one source file.
Status plan_blur(const Task &task, Chosen &chosen);
Status plan_banded_blur(const Task &task, Chosen &chosen);
Status plan_scanned_blur(const Task &task, Chosen &chosen);
Status plan_banded_gauss(const Task &task, Chosen &chosen);
Status plan_gauss(const Task &task, Chosen &chosen);
Status plan_conv(const Task &task, Chosen &chosen);
Status plan_gray(const Task &task, Chosen &chosen);
Status plan_histogram(const Task &task, Chosen &chosen);
Status plan_histeq(const Task &task, Chosen &chosen);
Status plan_hsv(const Task &task, Chosen &chosen);
Status plan_radial(const Task &task, Chosen &chosen);

} // namespace pix
