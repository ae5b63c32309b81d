// Runs a grid on one thread of the processor. Blocks run in turn, and each CUDA thread is a fibre
// that runs until it has to wait for others.
#pragma once

#include <cuda_runtime_api.h>
#include <stdint.h>

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace emulated {

constexpr size_t MOST_SHARED_BYTES = 228 << 10;
// What memory holds before it is written: as a byte no usual level, and as a float 1.7e38.
constexpr int GARBAGE = 0x7e;

// Calls thread(context) for each thread. A fault ends it early.
void run_grid(const cudaLaunchConfig_t &config, void (*thread)(const void *), const void *context);

// The first fault of any kernel, which lasts, as it does in a CUDA context.
extern cudaError_t fault;
[[noreturn]] void trap(cudaError_t cause);

int lane();

// Waits for the block, and returns how many of its threads passed `true`.
int sync_block(bool vote);

// Waits for the lanes of `mask`. `together` then runs once, on their `own` by lane, with nullptr
// for a lane that takes no part.
using Collective = void(void *const *own);
void sync_warp(unsigned mask, Collective *together, void *own);

// cp.async: the destination holds garbage from now until the thread waits for the copy.
void start_copy(void *to, const void *bytes, int count);
void commit_copies();
void wait_for_copies(int pending_groups);

// What `extern __shared__` names. Only the bytes that a launch asks for can be touched.
extern uint8_t dynamic_shared[MOST_SHARED_BYTES];

// Follows each __shared__ variable, and has it start every block as garbage.
struct Shared {
    Shared(const volatile void *variable, size_t bytes);
};

} // namespace emulated
