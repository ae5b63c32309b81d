// The functions of pixbench.h.
#include "method.cuh"

#include <new>

struct pix_plan {
    pix_op op;
    int device;
    pix_buffer in, out;
    pix::Chosen method;
};

namespace pix {

// Not on the legacy stream, which would wait for the caller's work.
Status Method::allocate(void **memory, size_t bytes, const void *contents) {
    PIX_TRY(cudaMalloc(&owned.emplace_back(), bytes));
    *memory = owned.back();
    PIX_TRY(contents != nullptr ? cudaMemcpyAsync(*memory, contents, bytes, cudaMemcpyHostToDevice,
                                                  cudaStreamPerThread)
                                : cudaMemsetAsync(*memory, 0, bytes, cudaStreamPerThread));
    return cudaStreamSynchronize(cudaStreamPerThread);
}

Method::~Method() {
    for (void *memory : owned) {
        (void)Status(cudaFree(memory));
    }
}

static thread_local const char *last_message = "no call has failed";

static pix_status report(Status status) {
    if (status.code != PIX_OK) {
        last_message = status.message;
    }
    return status.code;
}

static Status refuse(const char *wrong) {
    return wrong != nullptr ? Status(PIX_BAD_ARGUMENT, wrong) : Status();
}

static Status describe_card(Card *card) {
    PIX_TRY(cudaGetDevice(&card->device));
    const auto ask = [card](int *value, cudaDeviceAttr attribute) {
        return cudaDeviceGetAttribute(value, attribute, card->device);
    };
    PIX_TRY(ask(&card->multiprocessors, cudaDevAttrMultiProcessorCount));
    PIX_TRY(ask(&card->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin));
    return ask(&card->l2_bytes, cudaDevAttrL2CacheSize);
}

static Status choose(const Task &task, Chosen &chosen) {
    switch (task.op) {
    case PIX_BLUR:
        return plan_blur(task, chosen);
    case PIX_GAUSS:
        return plan_gauss(task, chosen);
    case PIX_CONV:
        return plan_conv(task, chosen);
    case PIX_GRAY:
        return plan_gray(task, chosen);
    case PIX_HISTOGRAM:
        return plan_histogram(task, chosen);
    case PIX_HISTEQ:
        return plan_histeq(task, chosen);
    case PIX_RADIAL:
        return plan_radial(task, chosen);
    case PIX_RGB2HSV:
    case PIX_HSV2RGB:
        return plan_hsv(task, chosen);
    }
    return refuse("no such operation");
}

static Status create(pix_plan **plan, const pix_desc *desc) {
    PIX_TRY(refuse(plan == nullptr ? "there is nowhere to put the plan" : nullptr));
    *plan = nullptr;
    Task task = {};
    Chosen method;
    PIX_TRY(refuse(pix_define(desc, &task)));
    PIX_TRY(describe_card(&task.card));
    PIX_TRY(choose(task, method));
    *plan = new pix_plan{task.op, task.card.device, pix_input_of(&task), pix_output_of(&task),
                         std::move(method)};
    return {};
}

// A kernel that met such an address would fail, and take the caller's whole context with it.
static Status find_device(pix_view *view) {
    cudaPointerAttributes memory = {};
    PIX_TRY(cudaPointerGetAttributes(&memory, view->data));
    view->device = memory.type == cudaMemoryTypeDevice ? memory.device : -1;
    return refuse(memory.type == cudaMemoryTypeUnregistered
                      ? "a buffer is in ordinary host memory, or has been freed"
                      : nullptr);
}

// With one image the stride is never used, and must not spoil its alignment.
static Image image_at(const void *data, const pix_buffer &buffer) {
    return {(uint8_t *)data, buffer.images > 1 ? buffer.stride : 0, (int)buffer.pitch, buffer.width,
            buffer.height,   buffer.width * buffer.pixel_bytes};
}

// A tensor says where it lies, which saves asking the driver.
static Status run(const pix_plan *plan, pix_view in, pix_view out, bool located,
                  cudaStream_t stream) {
    if (plan == nullptr) {
        return refuse("the plan is NULL");
    }
    pix_buffer from = plan->in;
    pix_buffer to = plan->out;
    PIX_TRY(refuse(pix_place(&from, in.data, in.pitch, in.stride)));
    PIX_TRY(refuse(pix_place(&to, out.data, out.pitch, out.stride)));
    const bool in_place = in.data == out.data && from.pitch == to.pitch && from.stride == to.stride;
    if (!(in_place && plan->op == PIX_HISTEQ) && pix_overlap(&from, &to)) {
        return {PIX_OVERLAP, "the output overlaps the input; only histeq can run in place"};
    }
    int device = 0;
    PIX_TRY(cudaGetDevice(&device));
    if (device != plan->device) {
        return refuse("the plan was made for another device than this thread's current one");
    }
    for (pix_view *view : {&in, &out}) {
        PIX_TRY(located ? Status() : find_device(view));
        if (view->device >= 0 && view->device != device) {
            return refuse("a buffer is on another device than the plan");
        }
    }
    return plan->method->enqueue(image_at(in.data, from), image_at(out.data, to), stream);
}

static Status run_tensors(const pix_plan *plan, const void *in, const void *out,
                          cudaStream_t stream) {
    if (plan == nullptr) {
        return refuse("the plan is NULL");
    }
    pix_view from;
    pix_view to;
    PIX_TRY(refuse(pix_read_tensor(in, &plan->in, false, &from)));
    PIX_TRY(refuse(pix_read_tensor(out, &plan->out, plan->op == PIX_HISTOGRAM, &to)));
    return run(plan, from, to, true, stream);
}

} // namespace pix

pix_status pix_plan_create(pix_plan **plan, const pix_desc *desc) {
    try {
        return pix::report(pix::create(plan, desc));
    } catch (const std::bad_alloc &) {
        return pix::report({PIX_OUT_OF_MEMORY, "out of host memory"});
    }
}

// A texture belongs to the device that is current.
void pix_plan_destroy(pix_plan *plan) {
    int current = 0;
    const bool elsewhere =
        plan != nullptr && cudaGetDevice(&current) == cudaSuccess && current != plan->device;
    if (elsewhere) {
        (void)pix::Status(cudaSetDevice(plan->device));
    }
    delete plan;
    if (elsewhere) {
        (void)pix::Status(cudaSetDevice(current));
    }
}

pix_status pix_run(const pix_plan *plan, const void *in, size_t in_pitch, void *out,
                   size_t out_pitch, cudaStream_t stream) {
    return pix_run_strided(plan, in, in_pitch, 0, out, out_pitch, 0, stream);
}

pix_status pix_run_strided(const pix_plan *plan, const void *in, size_t in_pitch, size_t in_stride,
                           void *out, size_t out_pitch, size_t out_stride, cudaStream_t stream) {
    return pix::report(pix::run(plan, {(void *)in, in_pitch, in_stride},
                                {out, out_pitch, out_stride}, false, stream));
}

pix_status pix_run_dlpack(const pix_plan *plan, const void *in, const void *out,
                          cudaStream_t stream) {
    return pix::report(pix::run_tensors(plan, in, out, stream));
}

const char *pix_last_message(void) {
    return pix::last_message;
}

size_t pix_plan_scratch(const pix_plan *plan) {
    return plan != nullptr ? plan->method->scratch_bytes : 0;
}

const char *pix_plan_method(const pix_plan *plan) {
    return plan != nullptr ? plan->method->name : "";
}

double pix_plan_halo(const pix_plan *plan) {
    return plan != nullptr ? plan->method->halo : 0;
}
