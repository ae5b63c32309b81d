/* The card's memory, and the host's pinned memory. */
#include "bench/device/cuda.h"
#include "bench/device/kernels.h"

static void *checksum; /* on the device */
static cudaError_t failed_free;

const char *pb_memory_open(void) {
    failed_free = cudaSuccess;
    return pb_device_alloc(&checksum, sizeof(uint64_t));
}

const char *pb_memory_close(void) {
    PB_CUDA(cudaFree(checksum));
    PB_CUDA(failed_free);
    return NULL;
}

const char *pb_device_alloc(void **memory, size_t bytes) {
    PB_CUDA(cudaMalloc(memory, bytes));
    return NULL;
}

const char *pb_pinned_alloc(void **memory, size_t bytes) {
    PB_CUDA(cudaMallocHost(memory, bytes));
    return NULL;
}

static void note_free(cudaError_t status) {
    failed_free = failed_free == cudaSuccess ? status : failed_free;
}

void pb_device_free(void *memory) {
    if (memory) {
        note_free(cudaFree(memory));
    }
}

void pb_pinned_free(void *memory) {
    if (memory) {
        note_free(cudaFreeHost(memory));
    }
}

const char *pb_device_copy(void *to, const void *from, size_t bytes) {
    PB_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, pb_context_stream()));
    PB_CUDA(cudaStreamSynchronize(pb_context_stream()));
    return NULL;
}

const char *pb_device_decoy(void *memory, size_t bytes, pb_type type) {
    pb_enqueue_decoy(memory, bytes, type, pb_context_stream());
    return pb_device_finish();
}

const char *pb_device_checksum(const void *memory, size_t bytes, uint64_t *sum) {
    PB_CUDA(cudaMemsetAsync(checksum, 0, sizeof *sum, pb_context_stream()));
    pb_enqueue_checksum(memory, bytes, checksum, pb_context_stream());
    PB_CUDA(cudaGetLastError());
    return pb_device_copy(sum, checksum, sizeof *sum);
}
