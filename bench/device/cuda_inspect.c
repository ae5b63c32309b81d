/* Captures a launch into a graph and reads its kernels' resources from there, so that no variant
 * has to describe itself. */
#include "bench/device/cuda.h"
#include "bench/device/occupancy.h"

enum { MAX_NODES = 64 };

static double volume(dim3 extent) {
    return (double)extent.x * extent.y * extent.z;
}

static const char *read_sm(pb_sm *sm) {
    int card = 0;
    PB_CUDA(cudaGetDevice(&card));
    PB_CUDA(cudaDeviceGetAttribute(&sm->threads, cudaDevAttrMaxThreadsPerMultiProcessor, card));
    PB_CUDA(cudaDeviceGetAttribute(&sm->blocks, cudaDevAttrMaxBlocksPerMultiprocessor, card));
    PB_CUDA(cudaDeviceGetAttribute(&sm->registers, cudaDevAttrMaxRegistersPerMultiprocessor, card));
    PB_CUDA(cudaDeviceGetAttribute(&sm->shared_bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor,
                                   card));
    PB_CUDA(
        cudaDeviceGetAttribute(&sm->reserved_bytes, cudaDevAttrReservedSharedMemoryPerBlock, card));
    return NULL;
}

static const char *read_resources(const struct cudaKernelNodeParams *kernel,
                                  pb_launch_facts *facts) {
    const int threads = (int)volume(kernel->blockDim);
    struct cudaFuncAttributes attributes;
    pb_sm sm = {0};
    PB_CUDA(cudaFuncGetAttributes(&attributes, kernel->func));
    PB_TRY(read_sm(&sm));
    PB_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&facts->blocks, kernel->func, threads,
                                                          kernel->sharedMemBytes));
    facts->grid = volume(kernel->gridDim);
    facts->registers = attributes.numRegs;
    facts->shared_bytes = attributes.sharedSizeBytes + kernel->sharedMemBytes;
    pb_explain_occupancy(&sm, threads, facts);
    return NULL;
}

static const char *read_graph(cudaGraph_t graph, bool ours, pb_launch_facts *facts) {
    cudaGraphNode_t nodes[MAX_NODES];
    size_t count = MAX_NODES;
    struct cudaKernelNodeParams largest = {0};
    PB_CUDA(cudaGraphGetNodes(graph, nodes, &count));
    for (size_t i = 0; i < count && i < MAX_NODES; i++) {
        enum cudaGraphNodeType type;
        PB_CUDA(cudaGraphNodeGetType(nodes[i], &type));
        facts->kernels += type == cudaGraphNodeTypeKernel;
        if (type == cudaGraphNodeTypeKernel && ours) {
            struct cudaKernelNodeParams kernel;
            PB_CUDA(cudaGraphKernelNodeGetParams(nodes[i], &kernel));
            if (volume(kernel.gridDim) * volume(kernel.blockDim) >=
                volume(largest.gridDim) * volume(largest.blockDim)) {
                largest = kernel;
            }
        }
    }
    if (largest.func) {
        (void)read_resources(&largest, facts); /* Without them the count of kernels still holds. */
    }
    return NULL;
}

/* The default stream cannot be captured, so the launch is given the context's own. */
pb_launch_facts pb_device_inspect(const pb_variant *variant, const pb_job *job) {
    pb_job captured = *job;
    captured.stream = pb_context_stream();
    pb_launch_facts facts = {0};
    cudaGraph_t graph = NULL;
    if (cudaStreamBeginCapture(captured.stream, cudaStreamCaptureModeRelaxed) == cudaSuccess) {
        const bool launched = variant->launch(&captured) == NULL;
        if (cudaStreamEndCapture(captured.stream, &graph) == cudaSuccess) {
            /* A library's kernels belong to its own copy of the runtime, which ours cannot ask. */
            const bool read = launched && !read_graph(graph, variant->role != PB_PEER, &facts);
            if (cudaGraphDestroy(graph) != cudaSuccess || !read) {
                facts = (pb_launch_facts){0};
            }
        }
    }
    (void)cudaGetLastError(); /* A launch that cannot be captured has done nothing wrong. */
    return facts;
}
