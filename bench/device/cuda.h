/* What the parts of the CUDA device layer share. Calls go one way: cuda_card.c opens the sampler,
 * the memory and NVML, and the first two work in the context. */
#ifndef PB_CUDA_H
#define PB_CUDA_H

#include "bench/device/device.h"

#include <cuda_runtime_api.h>

/* Of the context that pb_device_use_sms chose last. */
cudaStream_t pb_context_stream(void);
/* Leaves the card's primary context current. */
const char *pb_context_close(void);

const char *pb_memory_open(void);
const char *pb_memory_close(void);

/* Runs a first kernel too, so this is where a build for another architecture shows. */
cudaError_t pb_sampler_open(const pb_device *device);
const char *pb_sampler_close(void);

/* Finds the card by its bus id, and fills in the driver's version and the card's limits. */
void pb_nvml_open(const char *bus_id, pb_device *device);
/* For a process that has a context itself. NVML may not see those of another container. */
bool pb_nvml_sees_others(void);
void pb_nvml_close(void);

#endif
