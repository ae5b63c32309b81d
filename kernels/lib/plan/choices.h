// Which of the methods on offer a plan may take.
#pragma once

#include "../method.cuh"

namespace pix {

// With fewer on a multiprocessor, there are too few to hide the latency of memory.
constexpr int LEAST_WARPS = 8;

struct Choices {
    Offers aligned;                 // for rows that all start on a vector: the estimate is first
    std::shared_ptr<Method> skewed; // for the other rows, unless the choice takes those too
    std::string remark;             // why the card goes without a kernel that others would get
};

// Calls no CUDA function.
Choices choices_for(const Task &task);

// Times the choices on buffers of its own, and gives the index of the fastest.
Status time_choices(const Task &task, size_t *fastest);

} // namespace pix
