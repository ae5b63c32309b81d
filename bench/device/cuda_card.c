/* Finding a card, opening it, and its memory. */
#include "bench/device/cuda.h"
#include "bench/device/kernels.h"

#include <stdio.h>
#include <unistd.h>

static cudaStream_t stream;
static void *checksum; /* on the device */
static cudaError_t failed_free;

static bool kernel_driver_is_loaded(void) {
    return access("/dev/nvidiactl", F_OK) == 0;
}

static pb_gpu_state explain_no_card(cudaError_t status, pb_error *why) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess) {
        driver = 0;
    }
    if (status == cudaErrorNoDevice) {
        pb_fail(why, "no GPU: the NVIDIA driver shows none (CUDA_VISIBLE_DEVICES can hide them)");
        return PB_GPU_ABSENT;
    }
    const bool no_library =
        status == cudaErrorStubLibrary || (status == cudaErrorInsufficientDriver && driver == 0);
    if (no_library && !kernel_driver_is_loaded()) {
        pb_fail(why, "no GPU: this machine has no NVIDIA driver");
        return PB_GPU_ABSENT;
    }
    if (no_library) {
        pb_fail(why,
                "the NVIDIA kernel driver is loaded, but its libcuda.so.1 is missing or is the "
                "toolkit's stub: check LD_LIBRARY_PATH, or reinstall the driver");
    } else if (status == cudaErrorInsufficientDriver) {
        pb_fail(
            why,
            "the NVIDIA driver supports CUDA %d.%d, too old for this build's CUDA %d.%d: update "
            "the driver, or rebuild with CUDA_HOME set to an older toolkit",
            driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    } else {
        pb_fail(why,
                "the NVIDIA driver does not work (%s): see what nvidia-smi says; after a driver "
                "update the machine needs a restart",
                cudaGetErrorString(status));
    }
    return PB_GPU_BROKEN;
}

pb_gpu_state pb_device_count(int *count, pb_error *why) {
    const cudaError_t status = cudaGetDeviceCount(count);
    if (status == cudaSuccess && *count > 0) {
        return PB_GPU_PRESENT;
    }
    *count = 0;
    return explain_no_card(status == cudaSuccess ? cudaErrorNoDevice : status, why);
}

const char *pb_device_name(int index, char name[PB_CARD_NAME_BYTES]) {
    struct cudaDeviceProp properties;
    PB_CUDA(cudaGetDeviceProperties(&properties, index));
    snprintf(name, PB_CARD_NAME_BYTES, "%s", properties.name);
    return NULL;
}

static const char *describe(int index, pb_device *device) {
    struct cudaDeviceProp properties;
    int driver = 0;
    int timeout = 0;
    char bus_id[32];
    PB_CUDA(cudaGetDeviceProperties(&properties, index));
    PB_CUDA(cudaDriverGetVersion(&driver));
    PB_CUDA(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, index));
    PB_CUDA(cudaDeviceGetAttribute(&timeout, cudaDevAttrKernelExecTimeout, index));
    *device = (pb_device){
        .card = {.compute_capability = 10 * properties.major + properties.minor,
                 .multiprocessors = properties.multiProcessorCount,
                 .shared_bytes = properties.sharedMemPerBlockOptin,
                 .l2_bytes = (size_t)properties.l2CacheSize},
        .memory_bytes = properties.totalGlobalMem,
        .has_timeout = timeout != 0,
    };
    snprintf(device->name, sizeof device->name, "%s", properties.name);
    snprintf(device->driver, sizeof device->driver, "CUDA %d.%d", driver / 1000,
             driver % 1000 / 10);
    snprintf(device->toolkit, sizeof device->toolkit, "%d.%d", CUDART_VERSION / 1000,
             CUDART_VERSION % 1000 / 10);
    pb_nvml_open(bus_id, device);
    return NULL;
}

/* The stream is a blocking one, so a kernel launched on the default stream still lies
 * between its two events. It is never destroyed: a Python framework keeps memory and handles for
 * each stream that it has met, and meets this one again in the next run. */
static const char *make_context(int index, pb_device *device) {
    static int stream_card = -1;
    PB_CUDA(cudaSetDevice(index));
    PB_CUDA(stream_card == index ? cudaSuccess : cudaStreamCreate(&stream));
    stream_card = index;
    failed_free = cudaSuccess;
    PB_CUDA(cudaMalloc(&checksum, sizeof(uint64_t)));
    device->stream = stream;
    return NULL;
}

bool pb_device_open(int index, pb_device *device, pb_error *error) {
    const char *cause = describe(index, device);
    cause = cause ? cause : make_context(index, device);
    if (cause) {
        return pb_fail(error, "cannot open GPU %d: %s", index, cause);
    }
    const cudaError_t status = pb_sampler_open(device);
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion ||
        status == cudaErrorInvalidDeviceFunction) {
        return pb_fail(error,
                       "this build has no code that %s can run (%s): rebuild with CUDA_ARCH=%d",
                       device->name, cudaGetErrorString(status), device->card.compute_capability);
    }
    return status == cudaSuccess ||
           pb_fail(error, "cannot use %s: %s", device->name, cudaGetErrorString(status));
}

const char *pb_device_close(void) {
    pb_nvml_close();
    const char *cause = pb_sampler_close();
    PB_CUDA(cudaFree(checksum));
    PB_CUDA(failed_free);
    return cause;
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
    PB_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    PB_CUDA(cudaStreamSynchronize(stream));
    return NULL;
}

const char *pb_device_decoy(void *memory, size_t bytes, pb_type type) {
    pb_enqueue_decoy(memory, bytes, type, stream);
    return pb_device_finish();
}

const char *pb_device_checksum(const void *memory, size_t bytes, uint64_t *sum) {
    PB_CUDA(cudaMemsetAsync(checksum, 0, sizeof *sum, stream));
    pb_enqueue_checksum(memory, bytes, checksum, stream);
    PB_CUDA(cudaGetLastError());
    return pb_device_copy(sum, checksum, sizeof *sum);
}

const char *pb_device_finish(void) {
    PB_CUDA(cudaGetLastError());
    PB_CUDA(cudaDeviceSynchronize());
    return NULL;
}

bool pb_device_recover(void) {
    (void)cudaGetLastError();
    return cudaDeviceSynchronize() == cudaSuccess;
}
