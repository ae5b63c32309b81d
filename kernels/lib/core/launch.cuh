// Loading and launching kernels, with errors returned instead of left in the runtime.
#pragma once

#include "base.cuh"
#include "status.cuh"

#include <algorithm>
#include <utility>

namespace pix {

// The limit on shared memory belongs to the kernel and not to a plan, so it is always the card's
// most.
template <typename Kernel, typename... Others>
Status load_kernels(Kernel *kernel, Others *...others) {
    cudaFuncAttributes built = {};
    int device = 0;
    int most = 0;
    PIX_TRY(cudaFuncGetAttributes(&built, kernel));
    PIX_TRY(cudaGetDevice(&device));
    PIX_TRY(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
    if constexpr (sizeof...(others) > 0) {
        PIX_TRY(load_kernels(others...));
    }
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                most - (int)built.sharedSizeBytes);
}

struct Launch {
    dim3 grid, block;
    cudaStream_t stream;
    size_t shared_bytes = 0;
};

// No kernel starts before the last one has ended. A programmatic dependent launch would save 1 to
// 4 µs, but with driver 580 it hangs the card if its stream is destroyed while it is still queued.
template <typename... Parameters, typename... Arguments>
Status launch(void (*kernel)(Parameters...), const Launch &how, Arguments &&...arguments) {
    const cudaLaunchConfig_t config = {how.grid, how.block, how.shared_bytes, how.stream};
    return cudaLaunchKernelEx(&config, kernel, std::forward<Arguments>(arguments)...);
}

// For a grid that may be taller than CUDA allows. The kernel's first parameter is added to
// blockIdx.y.
template <typename Kernel, typename... Arguments>
Status launch_tall(Kernel *kernel, Launch how, const Arguments &...arguments) {
    constexpr unsigned MOST = 65535;
    const unsigned down = how.grid.y;
    for (unsigned first = 0; first < down; first += MOST) {
        how.grid.y = std::min(down - first, MOST);
        PIX_TRY(launch(kernel, how, (int)first, arguments...));
    }
    return {};
}

} // namespace pix
