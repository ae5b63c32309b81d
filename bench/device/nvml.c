/* NVML, loaded at run time. It only ever reads, and any reading may be denied, as under MIG. */
#include "bench/device/cuda.h"

#ifdef HAVE_NVML
#include <dlfcn.h>
#include <nvml.h>
#include <stdio.h>
#include <string.h>

#include "bench/device/clock.h"
#include "bench/device/throttle.h"

static void *library;
static nvmlDevice_t card;
static bool found;

/* Calls a function as nvml.h declares it; true if the driver has it and it succeeded. */
#define NVML(function, ...)                                                                        \
    (dlsym(library, #function) && (__extension__(__typeof__(function) *)                           \
                                       dlsym(library, #function))(__VA_ARGS__) == NVML_SUCCESS)

/* An idle card lowers its PCIe generation, but keeps its width. */
static void read_limits(pb_device *device) {
    unsigned mhz = 0;
    unsigned milliwatts = 0;
    unsigned generation = 0;
    unsigned lanes = 0;
    if (NVML(nvmlDeviceGetMaxClockInfo, card, NVML_CLOCK_SM, &mhz)) {
        device->max_clock_mhz = mhz;
    }
    if (NVML(nvmlDeviceGetEnforcedPowerLimit, card, &milliwatts)) {
        device->power_limit_w = (milliwatts + 500) / 1000;
    }
    if (NVML(nvmlDeviceGetMaxPcieLinkGeneration, card, &generation) &&
        NVML(nvmlDeviceGetCurrPcieLinkWidth, card, &lanes) && generation && lanes) {
        snprintf(device->pcie, sizeof device->pcie, "%u.0 x%u", generation, lanes);
    }
}

void pb_nvml_open(const char *bus_id, pb_device *device) {
    library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library || !NVML(nvmlInit_v2, )) {
        library = NULL;
        return;
    }
    char version[NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE];
    if (NVML(nvmlSystemGetDriverVersion, version, sizeof version)) {
        snprintf(device->driver, sizeof device->driver, "%s", version);
    }
    found = NVML(nvmlDeviceGetHandleByPciBusId_v2, bus_id, &card);
    if (found) {
        read_limits(device);
    }
}

/* With no room for a list the call fails and gives the count, and a refusal leaves that at 0. Under
 * MIG it would count the processes of other instances, which disturb nothing. */
bool pb_nvml_sees_others(void) {
    unsigned count = 0;
    unsigned mig = 0;
    unsigned pending = 0;
    return found && !NVML(nvmlDeviceGetComputeRunningProcesses_v3, card, &count, NULL) &&
           count > 1 && !(NVML(nvmlDeviceGetMigMode, card, &mig, &pending) && mig);
}

void pb_nvml_close(void) {
    found = false;
    if (library && NVML(nvmlShutdown, )) {
        dlclose(library);
    }
    library = NULL;
}

/* The newer name of this function is missing from older drivers, and the older one is deprecated in
 * newer headers, but every driver has it. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

pb_sensors pb_device_sensors(void) {
    pb_sensors sensors = {0};
    unsigned clock = 0;
    unsigned long long reasons = 0;
    if (found && NVML(nvmlDeviceGetClockInfo, card, NVML_CLOCK_SM, &clock)) {
        sensors.sm_clock_mhz = clock;
    }
    if (found && NVML(nvmlDeviceGetCurrentClocksThrottleReasons, card, &reasons)) {
        pb_name_throttle(reasons, sensors.throttle, sizeof sensors.throttle);
    }
    return sensors;
}

bool pb_device_energy(pb_energy_reading *reading) {
    unsigned long long millijoules = 0;
    const bool read = found && NVML(nvmlDeviceGetTotalEnergyConsumption, card, &millijoules);
    *reading = (pb_energy_reading){.joules = 1e-3 * (double)millijoules, .us = pb_now_us()};
    return read;
}

#else

void pb_nvml_open(const char *bus_id, pb_device *device) {
    (void)bus_id;
    (void)device;
}

bool pb_nvml_sees_others(void) {
    return false;
}

void pb_nvml_close(void) {}

pb_sensors pb_device_sensors(void) {
    return (pb_sensors){0};
}

bool pb_device_energy(pb_energy_reading *reading) {
    *reading = (pb_energy_reading){0};
    return false;
}

#endif
