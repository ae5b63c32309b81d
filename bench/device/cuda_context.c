/* The context and the stream that all work goes to: the card's primary context, or a green context
 * that has some of its SMs. A green context belongs to the process and changes no setting. */
#include "bench/device/cuda.h"

#include <cuda.h>
#include <stdlib.h>

/* None is ever destroyed: a Python framework keeps memory and handles for each stream that it has
 * met, and meets these again in the next run. */
typedef struct context {
    int card, sms;
    bool green;
    CUcontext handle;
    cudaStream_t stream;
    struct context *next;
} context;

static context *known;
static const context *current, *primary; /* of the open card, whose first is the primary one */

static const context *find(int card, int sms) {
    const context *found = known;
    while (found && (found->card != card || found->sms != sms)) {
        found = found->next;
    }
    return found;
}

#if CUDA_VERSION >= 12040

/* Through the runtime, so that a binary starts without the driver's library. */
static void *find_in_driver(const char *name) {
    void *function = NULL;
#if CUDA_VERSION >= 12050
    const cudaError_t status = cudaGetDriverEntryPointByVersion(name, &function, 12040, 0, NULL);
#else
    const cudaError_t status = cudaGetDriverEntryPoint(name, &function, 0, NULL);
#endif
    (void)(status && cudaGetLastError());
    return status ? NULL : function;
}

/* Calls a function as cuda.h declares it; true if the driver has it and it succeeded. */
#define DRIVER(function, ...)                                                                      \
    (find_in_driver(#function) && (__extension__(__typeof__(function) *)                           \
                                       find_in_driver(#function))(__VA_ARGS__) == CUDA_SUCCESS)

/* The driver may round the SMs up. Where a context has that many already, none is made. */
static const char *make_green(context *c) {
    CUdevResource whole = {0};
    CUdevResource part = {0};
    CUdevResourceDesc description = NULL;
    CUgreenCtx green = NULL;
    unsigned groups = 1;
    if (!DRIVER(cuDeviceGetDevResource, c->card, &whole, CU_DEV_RESOURCE_TYPE_SM)) {
        return "this driver or card has no green contexts, which came with CUDA 12.4";
    }
    if (!DRIVER(cuDevSmResourceSplitByCount, &part, &groups, &whole, NULL, 0, c->sms) ||
        groups == 0) {
        return "the driver cannot set that many SMs apart; try fewer";
    }
    c->sms = (int)part.sm.smCount;
    if (find(c->card, c->sms)) {
        return NULL;
    }
    return DRIVER(cuDevResourceGenerateDesc, &description, &part, 1) &&
                   DRIVER(cuGreenCtxCreate, &green, description, c->card,
                          CU_GREEN_CTX_DEFAULT_STREAM) &&
                   DRIVER(cuCtxFromGreenCtx, &c->handle, green)
               ? NULL
               : "the driver refuses a green context";
}

#else

#define DRIVER(function, argument) ((void)(argument), false)

static const char *make_green(context *c) {
    (void)c;
    return "green contexts need a build with CUDA 12.4 or later";
}

#endif

/* The default stream, and every stream that is made from now on, belong to it. */
static const char *make_current(const context *c) {
    if (!current) {
        PB_CUDA(cudaSetDevice(c->card));
        return NULL;
    }
    return DRIVER(cuCtxSetCurrent, c->handle) ? NULL : "cannot change the CUDA context";
}

/* In the primary context the stream is a blocking one, so a kernel on the default stream still lies
 * between its events. A green context has no such streams. */
static const char *add_context(context made) {
    PB_TRY(make_current(&made));
    (void)(made.green || DRIVER(cuCtxGetCurrent, &made.handle));
    context *kept = malloc(sizeof *kept);
    const cudaError_t status = kept ? cudaStreamCreate(&made.stream) : cudaErrorMemoryAllocation;
    if (status != cudaSuccess) {
        free(kept);
        (void)(current && make_current(current));
        return cudaGetErrorString(status);
    }
    *kept = made;
    known = kept;
    return NULL;
}

const char *pb_device_use_sms(pb_device *device, int sms) {
    context wanted = {device->index, sms, sms != device->card_sms, .next = known};
    PB_TRY(wanted.green && !find(wanted.card, sms) ? make_green(&wanted) : NULL);
    const context *found = find(wanted.card, wanted.sms);
    PB_TRY(!found ? add_context(wanted) : found != current ? make_current(found) : NULL);
    current = find(wanted.card, wanted.sms);
    primary = current->green ? primary : current;
    device->card.multiprocessors = current->sms;
    device->stream = current->stream;
    device->default_stream = current->green ? cudaStreamLegacy : current->stream;
    return NULL;
}

const char *pb_context_close(void) {
    const char *cause = current && current->green ? make_current(primary) : NULL;
    current = NULL;
    return cause;
}

cudaStream_t pb_context_stream(void) {
    return current->stream;
}

/* cudaSetDevice makes the primary context current. True where it had to be undone. */
static bool return_to_green(void) {
    CUcontext now = NULL;
    return current->green && DRIVER(cuCtxGetCurrent, &now) && now != current->handle &&
           DRIVER(cuCtxSetCurrent, current->handle);
}

/* Python's frameworks all call it, but keep to the stream that they are given, which is confined.
 */
const char *pb_device_check_context(const pb_variant *variant) {
    return return_to_green() && !variant->interpreted ? PB_SKIP
               "it leaves the green context, as cudaSetDevice does, and so may use every SM"
                                                      : NULL;
}

const char *pb_device_finish(void) {
    PB_CUDA(cudaGetLastError());
    (void)return_to_green();
    PB_CUDA(cudaDeviceSynchronize());
    return NULL;
}

bool pb_device_recover(void) {
    (void)cudaGetLastError();
    return pb_device_finish() == NULL;
}
