// The functions of pixbench.h.
#include "plan/choices.h"

#include <new>

struct pix_plan {
    pix_op op;
    int device;
    pix_buffer in, out;
    std::shared_ptr<pix::Method> aligned, skewed; // may be the same
    int choice, choices;
    std::string remark;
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

static Status choose(const Task &task, size_t count, size_t *index) {
    if ((size_t)task.choice > count) {
        return refuse("`choice` is above the number of choices that this card has");
    }
    *index = std::max(task.choice - 1, 0);
    return task.choice == 0 && task.planning == PIX_PLAN_MEASURE && count > 1
               ? time_choices(task, index)
               : Status();
}

static Status create(pix_plan **plan, const pix_desc *desc) {
    PIX_TRY(refuse(plan == nullptr ? "there is nowhere to put the plan" : nullptr));
    *plan = nullptr;
    Task task = {};
    int device = 0;
    PIX_TRY(refuse(pix_define(desc, &task)));
    PIX_TRY(cudaGetDevice(&device));
    PIX_TRY(describe_card(device, &task.card));
    const Choices choices = choices_for(task);
    if (choices.aligned.empty() || !choices.skewed) {
        return {PIX_CUDA_ERROR, "no kernel for this description fits this card"};
    }
    size_t index = 0;
    PIX_TRY(choose(task, choices.aligned.size(), &index));
    const auto aligned = choices.aligned[index];
    const auto skewed = aligned->takes == Method::ANY_ROWS ? aligned : choices.skewed;
    PIX_TRY(aligned->prepare(task));
    PIX_TRY(skewed != aligned ? skewed->prepare(task) : Status());
    *plan = new pix_plan{task.op,       device, pix_input_of(&task), pix_output_of(&task),
                         aligned,       skewed, (int)index + 1,      (int)choices.aligned.size(),
                         choices.remark};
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
    const Image source = image_at(in.data, from);
    const Image target = image_at(out.data, to);
    const auto &method = source.is_aligned() && target.is_aligned() ? plan->aligned : plan->skewed;
    return method->enqueue(source, target, stream);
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
    if (plan == nullptr) {
        return 0;
    }
    return plan->aligned->scratch_bytes +
           (plan->skewed != plan->aligned ? plan->skewed->scratch_bytes : 0);
}

int pix_plan_choices(const pix_plan *plan) {
    return plan != nullptr ? plan->choices : 0;
}

int pix_plan_choice(const pix_plan *plan) {
    return plan != nullptr ? plan->choice : 0;
}

const char *pix_plan_method(const pix_plan *plan) {
    return plan != nullptr ? plan->aligned->name.c_str() : "";
}

const char *pix_plan_skewed_method(const pix_plan *plan) {
    return plan != nullptr ? plan->skewed->name.c_str() : "";
}

const char *pix_plan_remark(const pix_plan *plan) {
    return plan != nullptr ? plan->remark.c_str() : "";
}

double pix_plan_halo(const pix_plan *plan) {
    return plan != nullptr ? plan->aligned->halo : 0;
}
