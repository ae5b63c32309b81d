// Success, or a failure with its cause.
#pragma once

#include "../pixbench.h"

#include <cuda_runtime.h>

namespace pix {

struct [[nodiscard]] Status {
    pix_status code = PIX_OK;
    const char *message = nullptr;

    Status() = default;
    Status(pix_status failure, const char *cause) : code(failure), message(cause) {}

    // The runtime is told that the error is taken care of, so the caller does not meet it again.
    Status(cudaError_t error) {
        if (error != cudaSuccess) {
            code = error == cudaErrorMemoryAllocation ? PIX_OUT_OF_MEMORY : PIX_CUDA_ERROR;
            message = cudaGetErrorString(error);
            (void)cudaGetLastError();
        }
    }
};

} // namespace pix

// Returns the failure of a call that gives a Status or a cudaError_t.
#define PIX_TRY(...)                                                                               \
    do {                                                                                           \
        const pix::Status tried = (__VA_ARGS__);                                                   \
        if (tried.code != PIX_OK) {                                                                \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)
