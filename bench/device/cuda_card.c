/* Finding a card, and opening and closing the other parts of the layer. */
#include "bench/device/cuda.h"

#include <stdio.h>
#include <unistd.h>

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
    int clock_khz = 0;
    char bus_id[32];
    PB_CUDA(cudaGetDeviceProperties(&properties, index));
    PB_CUDA(cudaDriverGetVersion(&driver));
    PB_CUDA(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, index));
    PB_CUDA(cudaDeviceGetAttribute(&timeout, cudaDevAttrKernelExecTimeout, index));
    PB_CUDA(cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, index));
    *device = (pb_device){
        .card = {.compute_capability = 10 * properties.major + properties.minor,
                 .multiprocessors = properties.multiProcessorCount,
                 .shared_bytes = properties.sharedMemPerBlockOptin,
                 .l2_bytes = (size_t)properties.l2CacheSize},
        .memory_bytes = properties.totalGlobalMem,
        .has_timeout = timeout != 0,
        .index = index,
        .card_sms = properties.multiProcessorCount,
        .max_clock_mhz = (unsigned)clock_khz / 1000,
    };
    snprintf(device->name, sizeof device->name, "%s", properties.name);
    snprintf(device->driver, sizeof device->driver, "CUDA %d.%d", driver / 1000,
             driver % 1000 / 10);
    snprintf(device->toolkit, sizeof device->toolkit, "%d.%d", CUDART_VERSION / 1000,
             CUDART_VERSION % 1000 / 10);
    pb_nvml_open(bus_id, device);
    return NULL;
}

bool pb_device_open(int index, pb_device *device, pb_error *error) {
    (void)pb_context_close(); /* An earlier open may have failed half way. */
    const char *cause = describe(index, device);
    cause = cause ? cause : pb_device_use_sms(device, device->card_sms);
    cause = cause ? cause : pb_memory_open();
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
    const char *context = pb_context_close();
    const char *sampler = pb_sampler_close();
    PB_TRY(pb_memory_close());
    return sampler ? sampler : context;
}
