// The CUDA runtime on the host's memory. All work is done by the time that its call returns, so
// streams and events order nothing. A function that is missing here does not link.
#include "bench/device/emulated/cuda.cuh"
#include "kernels/errors.h"

#include <algorithm>
#include <cuda.h>
#include <map>

namespace emulated {
namespace {

constexpr int KB = 1024;
// So few that on a small image a block still takes several steps, as it does on a large one.
constexpr int MULTIPROCESSORS = 2;
constexpr size_t MEMORY_BYTES = size_t{4} << 30;

struct Card {
    const char *name;
    int capability, shared_kb, threads; // the last two of a multiprocessor

    int reserved_bytes() const { return capability >= 80 ? KB : 0; }
    int most_shared_bytes() const { return shared_kb * KB - reserved_bytes(); }
};

// Those that run the code which this build has.
constexpr Card CARDS[] = {
#if PB_EMULATED_ARCH == 800
    {"emulated A100", 80, 164, 2048},
#else
    {"emulated Tesla T4", 75, 64, 1024},
    {"emulated GTX 1660", 75, 64, 1024},
#endif
};

struct Allocation {
    size_t bytes;
    cudaMemoryType type;
};

struct Texture {
    cudaResourceDesc resource;
    cudaTextureDesc sampler;
};

int device;
cudaError_t last_error;
std::map<const char *, Allocation, std::greater<>> allocations;
std::map<const void *, size_t> allowed_shared_bytes;

cudaError_t fail(cudaError_t error) { return last_error = error; }

template <typename T, typename Value> cudaError_t give(T *to, Value value) {
    *to = (T)value;
    return cudaSuccess;
}

// A stream, an event or the like, which only has to differ from every other.
template <typename Handle> cudaError_t give_handle(Handle *to) {
    static uintptr_t last = 16;
    return give(to, ++last);
}

// Of exactly this size, so that AddressSanitizer sees the first byte past it.
cudaError_t allocate(void **memory, size_t bytes, cudaMemoryType type) {
    if (bytes > MEMORY_BYTES || posix_memalign(memory, 512, bytes) != 0) {
        return fail(cudaErrorMemoryAllocation);
    }
    memset(*memory, GARBAGE, type == cudaMemoryTypeDevice ? bytes : 0);
    allocations[(char *)*memory] = {bytes, type};
    return cudaSuccess;
}

cudaError_t release(void *memory) {
    if (memory != nullptr && allocations.erase((char *)memory) == 0) {
        return fail(cudaErrorInvalidValue);
    }
    free(memory);
    return fault;
}

template <typename Row> cudaError_t each_row(size_t rows, Row row) {
    for (size_t y = 0; y < rows && fault == cudaSuccess; y++) {
        row(y);
    }
    return fault;
}

CUresult context_id(CUcontext /*current*/, unsigned long long *id) {
    *id = device;
    return CUDA_SUCCESS;
}

cudaError_t find_in_driver(const char *name, void **function) {
    return strcmp(name, "cuCtxGetId") == 0 ? give(function, context_id)
                                           : fail(cudaErrorInvalidValue);
}

float texel(const Texture &texture, int x, int y, int channel) {
    const auto &image = texture.resource.res.pitch2D;
    const int channels = image.desc.y == 0 ? 1 : image.desc.z == 0 ? 2 : 4;
    const uint8_t *row =
        (uint8_t *)image.devPtr + std::clamp(y, 0, (int)image.height - 1) * image.pitchInBytes;
    const int at = std::clamp(x, 0, (int)image.width - 1) * channels + channel % channels;
    const float full = texture.sampler.readMode == cudaReadModeNormalizedFloat ? 255 : 1;
    return image.desc.x == 8 ? (float)row[at] / full : ((const float *)row)[at];
}

} // namespace

// A linear filter's weights have 8 fractional bits.
float4 sample_texture(cudaTextureObject_t object, float x, float y) {
    const Texture &texture = *(const Texture *)object;
    const auto in_256ths = [&](double at) {
        return texture.sampler.filterMode == cudaFilterModeLinear ? (int)lround(256 * (at - 0.5))
                                                                  : 256 * (int)floor(at);
    };
    const int across = in_256ths(x);
    const int down = in_256ths(y);
    const auto mix = [](float a, float b, int at) { return a + (b - a) * (float)(at & 255) / 256; };
    const auto channel = [&](int c) {
        const auto row = [&](int at) {
            return mix(texel(texture, across >> 8, at, c), texel(texture, (across >> 8) + 1, at, c),
                       across);
        };
        return mix(row(down >> 8), row((down >> 8) + 1), down);
    };
    return {channel(0), channel(1), channel(2), channel(3)};
}

cudaError_t launch_grid(const cudaLaunchConfig_t &config, const void *kernel,
                        void (*thread)(const void *), const void *context) {
    const dim3 grid = config.gridDim;
    const dim3 block = config.blockDim;
    const size_t threads = (size_t)block.x * block.y * block.z;
    if (threads == 0 || threads > 1024 || block.z > 64 || std::min({grid.x, grid.y, grid.z}) == 0 ||
        grid.x > INT_MAX || std::max(grid.y, grid.z) > 65535) {
        return fail(cudaErrorInvalidConfiguration);
    }
    const size_t allowed = kernel != nullptr
                               ? allowed_shared_bytes.emplace(kernel, 48 * KB).first->second
                               : CARDS[device].most_shared_bytes();
    if (config.dynamicSmemBytes > allowed) {
        return fail(cudaErrorInvalidValue);
    }
    run_grid(config, thread, context);
    return fault;
}

} // namespace emulated

using namespace emulated;

const char *cudaGetErrorString(cudaError_t error) {
    static const std::map<cudaError_t, const char *> texts = {
        {cudaSuccess, "no error"},
        {cudaErrorInvalidValue, "invalid argument"},
        {cudaErrorMemoryAllocation, "out of memory"},
        {cudaErrorInvalidConfiguration, "invalid configuration argument"},
        {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
        {cudaErrorIllegalInstruction, "an illegal instruction was encountered"},
        {cudaErrorMisalignedAddress, "misaligned address"},
        {cudaErrorStreamCaptureUnsupported, PB_SKIP "graphs are not emulated"},
        {cudaErrorInvalidTexture, PB_SKIP "this kind of texture is not emulated"}};
    return texts.count(error) != 0 ? texts.at(error) : "unspecified launch failure";
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *facts, int index) {
    const Card &card = CARDS[index];
    *facts = {};
    snprintf(facts->name, sizeof facts->name, "%s", card.name);
    facts->major = card.capability / 10;
    facts->minor = card.capability % 10;
    facts->multiProcessorCount = MULTIPROCESSORS;
    facts->warpSize = warpSize;
    facts->maxThreadsPerBlock = 1024;
    facts->maxThreadsPerMultiProcessor = card.threads;
    facts->sharedMemPerBlock = (size_t)48 * KB;
    facts->sharedMemPerBlockOptin = card.most_shared_bytes();
    facts->sharedMemPerMultiprocessor = (size_t)card.shared_kb * KB;
    facts->l2CacheSize = 4 * KB * KB;
    facts->totalGlobalMem = MEMORY_BYTES;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int index) {
    const Card &card = CARDS[index];
    const std::map<cudaDeviceAttr, int> known = {
        {cudaDevAttrComputeCapabilityMajor, card.capability / 10},
        {cudaDevAttrComputeCapabilityMinor, card.capability % 10},
        {cudaDevAttrMultiProcessorCount, MULTIPROCESSORS},
        {cudaDevAttrMaxThreadsPerBlock, 1024},
        {cudaDevAttrMaxThreadsPerMultiProcessor, card.threads},
        {cudaDevAttrMaxSharedMemoryPerBlock, 48 * KB},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, card.most_shared_bytes()},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, card.shared_kb * KB},
        {cudaDevAttrReservedSharedMemoryPerBlock, card.reserved_bytes()},
        {cudaDevAttrMaxTexture2DLinearWidth, 131072},
        {cudaDevAttrMaxTexture2DLinearHeight, 65000},
        {cudaDevAttrMaxTexture2DLinearPitch, 2097120},
        {cudaDevAttrMemoryPoolsSupported, 1},
        {cudaDevAttrClockRate, 0},
        {cudaDevAttrKernelExecTimeout, 0}};
    return known.count(attribute) != 0 ? give(value, known.at(attribute))
                                       : fail(cudaErrorInvalidValue);
}

// Registers and static shared memory are unknown, and count as none.
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *built, const void * /*kernel*/) {
    *built = {};
    built->maxThreadsPerBlock = 1024;
    built->ptxVersion = built->binaryVersion = PB_EMULATED_ARCH / 10;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) {
        return cudaSuccess;
    }
    return value <= CARDS[device].most_shared_bytes() ? give(&allowed_shared_bytes[kernel], value)
                                                      : fail(cudaErrorInvalidValue);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *,
                                                                   int threads, size_t bytes,
                                                                   unsigned) {
    const Card &card = CARDS[device];
    const int each = std::max((int)bytes + card.reserved_bytes(), 1);
    return give(blocks, std::min(card.threads / threads, card.shared_kb * KB / each));
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *facts, const void *pointer) {
    const auto found = allocations.lower_bound((const char *)pointer);
    const bool inside = found != allocations.end() && pointer < found->first + found->second.bytes;
    *facts = {};
    facts->type = inside ? found->second.type : cudaMemoryTypeUnregistered;
    facts->device = device;
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampler, const cudaResourceViewDesc *) {
    const auto &image = resource->res.pitch2D;
    if (resource->resType != cudaResourceTypePitch2D || sampler->normalizedCoords != 0 ||
        image.desc.x != (image.desc.f == cudaChannelFormatKindFloat ? 32 : 8) ||
        std::max(sampler->addressMode[0], sampler->addressMode[1]) > cudaAddressModeClamp) {
        return fail(cudaErrorInvalidTexture);
    }
    return (uintptr_t)image.devPtr % 512 == 0 && image.pitchInBytes % 32 == 0
               ? give(object, new Texture{*resource, *sampler})
               : fail(cudaErrorInvalidValue);
}

#define PB_STUB(declaration, ...)                                                                  \
    cudaError_t declaration { return __VA_ARGS__; }

PB_STUB(cudaGetLastError(), fault != cudaSuccess ? fault : replace(&last_error, cudaSuccess))
PB_STUB(cudaPeekAtLastError(), fault != cudaSuccess ? fault : last_error)
PB_STUB(cudaGetDeviceCount(int *count), give(count, std::size(CARDS)))
PB_STUB(cudaGetDevice(int *index), give(index, device))
PB_STUB(cudaSetDevice(int index),
        (size_t)index < std::size(CARDS) ? give(&device, index) : fail(cudaErrorInvalidValue))
PB_STUB(cudaDeviceSynchronize(), fault)
PB_STUB(cudaDriverGetVersion(int *version), give(version, CUDART_VERSION))
PB_STUB(cudaDeviceGetPCIBusId(char *id, int, int), give(id, '\0'))
PB_STUB(cudaDeviceGetStreamPriorityRange(int *least, int *most), least ? *least = 0 : 0,
        most ? give(most, 0) : cudaSuccess)
PB_STUB(cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads,
                                                      size_t bytes),
        cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, bytes, 0))

PB_STUB(cudaMalloc(void **memory, size_t bytes), allocate(memory, bytes, cudaMemoryTypeDevice))
PB_STUB(cudaMallocAsync(void **memory, size_t bytes, cudaStream_t), cudaMalloc(memory, bytes))
PB_STUB(cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t, cudaStream_t),
        cudaMalloc(memory, bytes))
PB_STUB(cudaMallocPitch(void **memory, size_t *pitch, size_t bytes, size_t rows),
        *pitch = (bytes + 511) / 512 * 512, cudaMalloc(memory, rows *(*pitch)))
PB_STUB(cudaMallocHost(void **memory, size_t bytes), allocate(memory, bytes, cudaMemoryTypeHost))
PB_STUB(cudaHostAlloc(void **memory, size_t bytes, unsigned), cudaMallocHost(memory, bytes))
PB_STUB(cudaFree(void *memory), release(memory))
PB_STUB(cudaFreeAsync(void *memory, cudaStream_t), release(memory))
PB_STUB(cudaFreeHost(void *memory), release(memory))
PB_STUB(cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *), give_handle(pool))
PB_STUB(cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *), cudaSuccess)

PB_STUB(cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                     size_t rows, cudaMemcpyKind),
        each_row(rows, [=](size_t y) {
            memmove((char *)to + y * to_pitch, (const char *)from + y * from_pitch, bytes);
        }))
PB_STUB(cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                          size_t bytes, size_t rows, cudaMemcpyKind kind, cudaStream_t),
        cudaMemcpy2D(to, to_pitch, from, from_pitch, bytes, rows, kind))
PB_STUB(cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind),
        cudaMemcpy2D(to, 0, from, 0, bytes, 1, kind))
PB_STUB(cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                        cudaStream_t),
        cudaMemcpy(to, from, bytes, kind))
PB_STUB(cudaMemcpyToSymbol(const void *to, const void *from, size_t bytes, size_t offset,
                           cudaMemcpyKind kind),
        cudaMemcpy((char *)to + offset, from, bytes, kind))
PB_STUB(cudaMemcpyToSymbolAsync(const void *to, const void *from, size_t bytes, size_t offset,
                                cudaMemcpyKind kind, cudaStream_t),
        cudaMemcpyToSymbol(to, from, bytes, offset, kind))
PB_STUB(cudaMemset2DAsync(void *to, size_t pitch, int value, size_t bytes, size_t rows,
                          cudaStream_t),
        each_row(rows, [=](size_t y) { memset((char *)to + y * pitch, value, bytes); }))
PB_STUB(cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream),
        cudaMemset2DAsync(to, 0, value, bytes, 1, stream))
PB_STUB(cudaMemset(void *to, int value, size_t bytes), cudaMemsetAsync(to, value, bytes, nullptr))

PB_STUB(cudaStreamCreate(cudaStream_t *stream), give_handle(stream))
PB_STUB(cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned), give_handle(stream))
PB_STUB(cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned, int), give_handle(stream))
PB_STUB(cudaStreamGetId(cudaStream_t stream, unsigned long long *id), give(id, stream))
PB_STUB(cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned), fault)
PB_STUB(cudaStreamSynchronize(cudaStream_t), fault)
PB_STUB(cudaStreamDestroy(cudaStream_t), cudaSuccess)
PB_STUB(cudaEventCreate(cudaEvent_t *event), give_handle(event))
PB_STUB(cudaEventCreateWithFlags(cudaEvent_t *event, unsigned), give_handle(event))
PB_STUB(cudaEventRecord(cudaEvent_t, cudaStream_t), fault)
PB_STUB(cudaEventQuery(cudaEvent_t), fault)
PB_STUB(cudaEventSynchronize(cudaEvent_t), fault)
PB_STUB(cudaEventElapsedTime(float *ms, cudaEvent_t, cudaEvent_t), give(ms, NAN))
PB_STUB(cudaEventDestroy(cudaEvent_t), cudaSuccess)
PB_STUB(cudaDestroyTextureObject(cudaTextureObject_t object), delete (Texture *)object, cudaSuccess)

// No capture ever begins, so nothing that takes a graph is ever called.
#define PB_NO_GRAPHS fail(cudaErrorStreamCaptureUnsupported)
PB_STUB(cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus *status),
        give(status, cudaStreamCaptureStatusNone))
PB_STUB(cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *), cudaSuccess)
#if CUDART_VERSION >= 13000
PB_STUB(cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                 unsigned long long *, cudaGraph_t *, const cudaGraphNode_t **,
                                 const cudaGraphEdgeData **, size_t *),
        cudaStreamIsCapturing(stream, status))
#else
PB_STUB(cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                 unsigned long long *, cudaGraph_t *, const cudaGraphNode_t **,
                                 size_t *),
        cudaStreamIsCapturing(stream, status))
#endif
PB_STUB(cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode), PB_NO_GRAPHS)
PB_STUB(cudaStreamEndCapture(cudaStream_t, cudaGraph_t *), PB_NO_GRAPHS)
PB_STUB(cudaUserObjectCreate(cudaUserObject_t *, void *, cudaHostFn_t, unsigned, unsigned),
        PB_NO_GRAPHS)
PB_STUB(cudaUserObjectRelease(cudaUserObject_t, unsigned), PB_NO_GRAPHS)
PB_STUB(cudaGraphRetainUserObject(cudaGraph_t, cudaUserObject_t, unsigned, unsigned), PB_NO_GRAPHS)
PB_STUB(cudaGraphGetNodes(cudaGraph_t, cudaGraphNode_t *, size_t *), PB_NO_GRAPHS)
PB_STUB(cudaGraphNodeGetType(cudaGraphNode_t, cudaGraphNodeType *), PB_NO_GRAPHS)
PB_STUB(cudaGraphKernelNodeGetParams(cudaGraphNode_t, cudaKernelNodeParams *), PB_NO_GRAPHS)
PB_STUB(cudaGraphMemAllocNodeGetParams(cudaGraphNode_t, cudaMemAllocNodeParams *), PB_NO_GRAPHS)
PB_STUB(cudaGraphInstantiateWithFlags(cudaGraphExec_t *, cudaGraph_t, unsigned long long),
        PB_NO_GRAPHS)
PB_STUB(cudaGraphLaunch(cudaGraphExec_t, cudaStream_t), PB_NO_GRAPHS)
PB_STUB(cudaGraphExecDestroy(cudaGraphExec_t), PB_NO_GRAPHS)
PB_STUB(cudaGraphDestroy(cudaGraph_t), PB_NO_GRAPHS)

#if CUDART_VERSION >= 12050
PB_STUB(cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned,
                                         unsigned long long, cudaDriverEntryPointQueryResult *),
        find_in_driver(name, function))
#else
PB_STUB(cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long,
                                cudaDriverEntryPointQueryResult *),
        find_in_driver(name, function))
#endif

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

// The linker puts this in the place of the sampler's function, through which every time comes.
extern "C" const char *__wrap_pb_device_time() { return "it gives no times; add --check"; }
