/* NVTX ranges. The names are registered strings, since `nsys -c nvtx` triggers on no others. */
#include "bench/device/device.h"

#include <nvtx3/nvToolsExt.h>

static nvtxDomainHandle_t domain(void) {
    static nvtxDomainHandle_t handle;
    if (!handle) {
        handle = nvtxDomainCreateA("pixbench");
    }
    return handle;
}

void pb_range_push(const char *name) {
    const nvtxEventAttributes_t attributes = {
        .version = NVTX_VERSION,
        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
        .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
        .message.registered = nvtxDomainRegisterStringA(domain(), name),
    };
    nvtxDomainRangePushEx(domain(), &attributes);
}

void pb_range_pop(void) {
    nvtxDomainRangePop(domain());
}
