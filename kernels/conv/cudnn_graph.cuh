// cuDNN's graph API in a form short enough to read: descriptors that are freed together, each made
// from a list of attributes.
#pragma once

#include "kernels/launch.cuh"

#include <cudnn.h>
#include <initializer_list>
#include <stdio.h>
#include <string.h>
#include <vector>

// NULL for success. Valid until the next failure.
static inline const char *cudnn_message(cudnnStatus_t status, const char *call) {
    if (status == CUDNN_STATUS_SUCCESS) {
        return nullptr;
    }
#if CUDNN_MAJOR >= 9
    if (status == CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH) {
#else
    if (status == CUDNN_STATUS_ARCH_MISMATCH) {
#endif
        return PB_SKIP "this cuDNN does not support the card";
    }
    static char message[160];
    (void)snprintf(message, sizeof message, "%.*s failed with %s (CUDNN_LOGLEVEL_DBG=2 says more)",
                   (int)strcspn(call, "("), call, cudnnGetErrorString(status));
    return message;
}

// Returns a message from the calling function when a cuDNN call fails.
#define PB_CUDNN(call) PB_TRY(cudnn_message(call, #call))

using descriptor = cudnnBackendDescriptor_t;

struct attribute {
    cudnnBackendAttributeName_t name;
    cudnnBackendAttributeType_t type;
    const void *values;
    int64_t count = 1;
};

class descriptor_pool {
  public:
    ~descriptor_pool() {
        for (; !all.empty(); all.pop_back()) {
            (void)cudnnBackendDestroyDescriptor(all.back());
        }
    }

    // An empty descriptor, for cuDNN to fill.
    const char *create(cudnnBackendDescriptorType_t type, descriptor *made) {
        PB_CUDNN(cudnnBackendCreateDescriptor(type, made));
        all.push_back(*made);
        return nullptr;
    }

    const char *build(cudnnBackendDescriptorType_t type, descriptor *made,
                      std::initializer_list<attribute> attributes) {
        PB_TRY(create(type, made));
        for (const attribute &a : attributes) {
            PB_CUDNN(cudnnBackendSetAttribute(*made, a.name, a.type, a.count, a.values));
        }
        PB_CUDNN(cudnnBackendFinalize(*made));
        return nullptr;
    }

  private:
    std::vector<descriptor> all;
};
