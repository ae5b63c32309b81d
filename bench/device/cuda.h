/* What the parts of the CUDA device layer share. */
#ifndef PB_CUDA_H
#define PB_CUDA_H

#include "bench/device/device.h"

#include <cuda_runtime_api.h>

/* Runs a first kernel too, so this is where a build for another architecture shows. */
cudaError_t pb_sampler_open(const pb_device *device);
const char *pb_sampler_close(void);

/* Finds the card by its bus id, and fills in the driver's version. */
void pb_nvml_open(const char *bus_id, pb_device *device);
/* For a process that has a context itself. NVML may not see those of another container. */
bool pb_nvml_sees_others(void);
void pb_nvml_close(void);

#endif
