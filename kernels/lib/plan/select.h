// Which of the listed algorithms a plan may take.
#pragma once

#include "../algorithm.cuh"

namespace pix {

// With fewer on a multiprocessor, there are too few to hide the latency of memory.
constexpr int LEAST_WARPS = 8;

struct Selection {
    Algorithms aligned; // for rows that all start on a vector: the estimate is first
    // For the other rows, unless the chosen one takes those too. A run takes the first that
    // accepts.
    Algorithms cropped;
    std::shared_ptr<Algorithm> unaligned;
    std::string remark; // why the card goes without a kernel that others would get
};

// Why a card cannot run an algorithm well. NULL: it can.
const char *obstacle(const Card &card, const Algorithm &algorithm);

// Calls no CUDA function.
Selection select_for(const Task &task);

// Loading a kernel waits for the whole card. So the first plan loads those of every radius, and a
// new radius or sigma then costs no wait.
std::set<Loader *> loaders_for(Task task);

// As pix_last_radius.
int last_radius(Task task);

// Times the algorithms on buffers of its own, and gives the index of the fastest.
Status time_algorithms(const Task &task, Context &context, size_t *fastest);

} // namespace pix
