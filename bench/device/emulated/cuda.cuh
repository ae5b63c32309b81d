// What nvcc provides without an include, for a host compiler. It comes before every CUDA file, and
// scripts/pixbench/kernel/translate.py then rewrites what macros cannot. Types and declarations are
// the toolkit's own.
#pragma once

#include <cuda_runtime.h>

// Files from Visual Studio's template include this header, which would declare threadIdx again.
#define __DEVICE_LAUNCH_PARAMETERS_H__

#undef __shared__
#undef __forceinline__
#undef __launch_bounds__
#undef __grid_constant__
#undef __noinline__
#define __shared__ __shared__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__
#define __noinline__
#define __CUDA_ARCH__ PB_EMULATED_ARCH

#include "bench/device/emulated/intrinsics.cuh"
#include "bench/device/emulated/ptx.cuh"

namespace emulated {

// Checks the launch against the card's limits, and runs it to its end. `kernel` may be nullptr.
cudaError_t launch_grid(const cudaLaunchConfig_t &config, const void *kernel,
                        void (*thread)(const void *), const void *context);

template <typename Thread>
cudaError_t launch(const cudaLaunchConfig_t &config, const void *kernel, const Thread &thread) {
    return launch_grid(config, kernel, [](const void *it) { (*(const Thread *)it)(); }, &thread);
}

template <typename Kernel> const void *address_of(int /*unused*/, Kernel *kernel) {
    return (const void *)kernel;
}

// kernel<<<...>>>(arguments) becomes Chevrons(...)(address, call, arguments). A template whose
// arguments are deduced has no address.
struct Chevrons {
    cudaLaunchConfig_t config;

    Chevrons(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = nullptr)
        : config{grid, block, shared_bytes, stream, nullptr, 0} {}

    template <typename Address, typename Call, typename... Arguments>
    void operator()(Address address, Call call, Arguments... arguments) const {
        const void *kernel = nullptr;
        if constexpr (std::is_invocable_v<Address, int>) {
            kernel = address(0);
        }
        (void)launch(config, kernel, [&] { call(arguments...); });
    }
};

template <typename... Parameters, typename... Arguments>
cudaError_t launch_ex(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                      Arguments &&...arguments) {
    return launch(*config, (const void *)kernel, [&] { kernel(arguments...); });
}

} // namespace emulated

#define cudaLaunchKernelEx emulated::launch_ex

// The toolkit has these overloads only for nvcc.
template <typename Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *built, Kernel *kernel) {
    return cudaFuncGetAttributes(built, (const void *)kernel);
}

template <typename Kernel>
cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
