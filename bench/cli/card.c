/* Choosing the GPU, and telling the user what stands between it and a true time. */
#include "bench/cli/cli.h"

#include "bench/report/terminal.h"

#include <stdlib.h>
#include <string.h>

static int confine(pb_device *device, int sms) {
    if (sms > device->card_sms) {
        pb_say("--sms: %s has only %d", device->name, device->card_sms);
        return PB_EXIT_USAGE;
    }
    const char *cause = pb_device_use_sms(device, sms);
    if (cause) {
        pb_say("--sms: cannot run on %d SMs of %s: %s", sms, device->name, cause);
        return PB_EXIT_FAILED;
    }
    if (device->card.multiprocessors != sms) {
        pb_say("--sms: the driver rounds %d to %d", sms, device->card.multiprocessors);
    }
    return PB_EXIT_OK;
}

int pb_card_open(const pb_request *request, pb_device *device) {
    const int index = request->device;
    int count = 0;
    pb_error error;
    const pb_gpu_state state = pb_device_count(&count, &error);
    if (state != PB_GPU_PRESENT) {
        const bool suggest = state == PB_GPU_ABSENT && pb_has_images(pb_next_op(request, NULL));
        pb_say("%s%s", error.text, suggest ? "; --variant cpu needs no GPU" : "");
        return PB_EXIT_FAILED;
    }
    if (index >= count) {
        pb_say("--device: there is no GPU %d; this machine has %d, counted from 0 (see --cards)",
               index, count);
        return PB_EXIT_USAGE;
    }
    if (!pb_device_open(index, device, &error)) {
        pb_say("%s", error.text);
        return PB_EXIT_FAILED;
    }
    const int status = request->sms ? confine(device, request->sms) : PB_EXIT_OK;
    (void)(status != PB_EXIT_OK && pb_device_close());
    return status;
}

const char *pb_profiler_name(void) {
    if (getenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR")) {
        return "Nsight Compute";
    }
    return getenv("NSYS_PROFILING_SESSION_ID") ? "Nsight Systems" : NULL;
}

void pb_warn_of_disturbances(const pb_device *device, bool wants_energy) {
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    if (blocking && *blocking && strcmp(blocking, "0") != 0) {
        pb_say("warning: CUDA_LAUNCH_BLOCKING is set, so times include the host's launch latency");
    }
    pb_energy_reading reading;
    if (wants_energy && !pb_device_energy(&reading)) {
        pb_say("warning: NVML gives no energy counter for %s, so joules stay empty", device->name);
    }
}
