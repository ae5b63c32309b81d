// The driver's functions. They are found through the runtime, which is all that the library links.
#pragma once

#include "status.cuh"

#include <cuda.h>

namespace pix {

template <typename Function>
Status find_in_driver(const char *name, Function **function,
                      [[maybe_unused]] unsigned version = 12000) {
#if CUDART_VERSION >= 12050
    return cudaGetDriverEntryPointByVersion(name, (void **)function, version, cudaEnableDefault);
#else
    return cudaGetDriverEntryPoint(name, (void **)function, cudaEnableDefault);
#endif
}

// NULL where the thread has none, or the driver cannot tell.
inline CUcontext current_context() {
    static const auto get = [] {
        decltype(cuCtxGetCurrent) *found = nullptr;
        (void)find_in_driver("cuCtxGetCurrent", &found);
        return found;
    }();
    CUcontext context = nullptr;
    return get != nullptr && get(&context) == CUDA_SUCCESS ? context : nullptr;
}

// The runtime gives a thread a context only when it needs one itself, so a call that finds none is
// made again with the current device's.
template <typename Call> Status call_driver(Call call, const char *failure) {
    CUresult result = call();
    if (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_CONTEXT_IS_DESTROYED) {
        int device = 0;
        PIX_TRY(cudaGetDevice(&device));
        PIX_TRY(cudaSetDevice(device));
        result = call();
    }
    return result == CUDA_SUCCESS ? Status() : Status(PIX_CUDA_ERROR, failure);
}

} // namespace pix
