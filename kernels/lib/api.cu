// The functions of pixbench.h.
#define PIX_DEFINES_API
#include "plan/scratch.h"
#include "plan/select.h"

#include <array>
#include <new>

struct pix_plan {
    pix_op op;
    int device;
    pix_format in, out, each, uv;
    pix::Algorithms algorithms; // the chosen one, and then those for rows that it does not accept
    std::shared_ptr<pix::Resources> tables;
    mutable pix::Scratch scratch;
    int choice, choices;
    std::string remark;
};

namespace pix {

// No exception may reach a caller in C.
template <typename Call> static pix_status report(Call call) {
    Status status;
    try {
        status = call();
    } catch (const std::bad_alloc &) {
        status = {PIX_OUT_OF_MEMORY, "out of host memory"};
    }
    return status.code != PIX_OK ? pix_fail(status.code, status.message) : PIX_OK;
}

static Status refuse(const char *wrong) {
    return wrong != nullptr ? Status(PIX_BAD_ARGUMENT, wrong) : Status();
}

static Status choose(const Task &task, Context &context, size_t count, size_t *index) {
    if ((size_t)task.choice > count) {
        return refuse("`choice` is above the number of choices that this card has");
    }
    *index = std::max(task.choice - 1, 0);
    return task.choice == 0 && task.planning == PIX_PLAN_MEASURE && count > 1
               ? time_algorithms(task, context, index)
               : Status();
}

static pix_format each_of(const Task &task) {
    pix_format format = pix_each_of(&task);
    format.width /= task.planes;
    return format;
}

static Status create(pix_plan **plan, const pix_desc *desc) {
    PIX_TRY(refuse(plan == nullptr ? "there is nowhere to put the plan" : nullptr));
    *plan = nullptr;
    Task task = {};
    int device = 0;
    PIX_TRY(refuse(task.define(desc)));
    PIX_TRY(cudaGetDevice(&device));
    const RelaxedCapture relaxed;
    PIX_TRY(describe_card(device, &task.card));
    const Selection selection = select_for(task);
    if (selection.aligned.empty() || !selection.unaligned) {
        return {PIX_CUDA_ERROR, "no kernel for this description fits this card"};
    }
    Algorithms others = selection.cropped;
    others.push_back(selection.unaligned);
    Context *context = nullptr;
    PIX_TRY(Context::current(&context));
    const auto is_loaded = [context](const auto &algorithm) {
        return std::all_of(algorithm->loaders.begin(), algorithm->loaders.end(),
                           [context](Loader *loader) { return context->has_loaded(loader); });
    };
    if (!std::all_of(selection.aligned.begin(), selection.aligned.end(), is_loaded) ||
        !std::all_of(others.begin(), others.end(), is_loaded)) {
        PIX_TRY(context->load(loaders_for(task)));
    }
    size_t index = 0;
    PIX_TRY(choose(task, *context, selection.aligned.size(), &index));
    Algorithms algorithms =
        selection.aligned[index]->takes == Algorithm::ANY_ROWS ? Algorithms() : others;
    if (const auto twin = selection.aligned[index]->for_crops(task);
        twin && !selection.cropped.empty()) {
        algorithms.front() = twin;
    }
    algorithms.insert(algorithms.begin(), selection.aligned[index]);
    const auto tables = Resources::make(*context, Resources::READ);
    size_t scratch_bytes = 0;
    for (const auto &algorithm : algorithms) {
        PIX_TRY(algorithm->prepare(task, *tables));
        scratch_bytes = std::max(scratch_bytes, algorithm->scratch_bytes);
    }
    std::unique_ptr<pix_plan> made(new pix_plan{task.op,
                                                device,
                                                pix_input_of(&task),
                                                pix_output_of(&task),
                                                each_of(task),
                                                pix_uv_of(&task),
                                                algorithms,
                                                tables,
                                                {},
                                                (int)index + 1,
                                                (int)selection.aligned.size(),
                                                selection.remark});
    PIX_TRY(made->scratch.prepare(*context, scratch_bytes, task.scratch));
    *plan = made.release();
    return {};
}

// Memory that cudaMallocAsync gave in a capture does not exist until the graph runs.
static bool is_allocated_by(cudaGraph_t graph, const void *address) {
    size_t count = 0;
    (void)Status(cudaGraphGetNodes(graph, nullptr, &count));
    std::vector<cudaGraphNode_t> nodes(count);
    (void)Status(cudaGraphGetNodes(graph, nodes.data(), &count));
    return std::any_of(nodes.begin(), nodes.end(), [address](cudaGraphNode_t node) {
        cudaGraphNodeType type = {};
        cudaMemAllocNodeParams block = {};
        return cudaGraphNodeGetType(node, &type) == cudaSuccess &&
               type == cudaGraphNodeTypeMemAlloc &&
               cudaGraphMemAllocNodeGetParams(node, &block) == cudaSuccess &&
               (uintptr_t)address - (uintptr_t)block.dptr < block.bytesize;
    });
}

// A kernel that met such an address would fail, and take the caller's whole context with it.
static Status find_device(pix_view *view, const Queue &queue) {
    cudaPointerAttributes memory = {};
    PIX_TRY(cudaPointerGetAttributes(&memory, view->data));
    view->device = memory.type == cudaMemoryTypeDevice ? memory.device : -1;
    const bool exists = memory.type != cudaMemoryTypeUnregistered ||
                        (queue.graph != nullptr && is_allocated_by(queue.graph, view->data));
    return refuse(exists ? nullptr : "a buffer is in ordinary host memory, or has been freed");
}

// With one image the stride is never used, and must not spoil its alignment.
static Image image_at(const void *data, const pix_buffer &buffer) {
    const pix_format &format = buffer.format;
    return {(uint8_t *)data,   format.images > 1 ? buffer.stride : 0,
            (int)buffer.pitch, format.width,
            format.height,     (int)pix_row_bytes(&format)};
}

enum Role : uint8_t { IN, OUT, EACH, UV, ROLES };
using Views = std::array<pix_view, ROLES>;

// Unless it is given, UV follows Y, as a decoder has it.
static void find_uv(const pix_plan *plan, Views &views) {
    pix_view &in = views[IN];
    in.pitch = in.pitch != 0 ? in.pitch : pix_row_bytes(&plan->uv);
    in.stride = in.stride != 0 ? in.stride : in.pitch * (plan->in.height + plan->uv.height);
    views[UV] = in;
    views[UV].data = in.data != nullptr ? (char *)in.data + in.pitch * plan->in.height : nullptr;
}

static Status place(const pix_plan *plan, Views &views, const void *scratch, size_t scratch_bytes,
                    pix_buffer (&buffers)[ROLES]) {
    if (plan->uv.width > 0 && views[UV].data == nullptr) {
        find_uv(plan, views);
    }
    if ((views[EACH].data != nullptr) != (plan->each.width > 0)) {
        return refuse("a run brings `each` if, and only if, its plan has `per_image` or `boxes`");
    }
    PIX_TRY(refuse(views[UV].data != nullptr && plan->uv.width == 0 ? "`uv` is only for nv12"
                                                                    : nullptr));
    const pix_format formats[ROLES] = {plan->in, plan->out, plan->each, plan->uv};
    for (const Role role : {OUT, IN, EACH, UV}) {
        const pix_view &view = views[role];
        pix_buffer &buffer = buffers[role] = {formats[role]};
        if (buffer.format.width == 0) {
            continue;
        }
        PIX_TRY(refuse(pix_place(&buffer, view.data, view.pitch, view.stride)));
        const pix_buffer &out = buffers[OUT];
        const bool in_place = buffer.address == out.address && buffer.pitch == out.pitch &&
                              buffer.stride == out.stride && pix_runs_in_place(plan->op);
        if (role != OUT && !in_place && pix_overlap(&buffer, &out)) {
            return {PIX_OVERLAP, "the output overlaps the input, and this is no run in place that "
                                 "the operation allows"};
        }
        if (scratch != nullptr && scratch_bytes < plan->scratch.bytes) {
            return refuse("the scratch memory is smaller than pix_plan_scratch");
        }
        if (scratch != nullptr && pix_touches(&buffer, scratch, plan->scratch.bytes)) {
            return {PIX_OVERLAP, "the scratch memory overlaps the input or the output"};
        }
    }
    return {};
}

static const Algorithm *algorithm_for(const pix_plan *plan, Image in, Image out) {
    return std::find_if(plan->algorithms.begin(), plan->algorithms.end() - 1,
                        [&](const auto &algorithm) { return algorithm->accepts(in, out); })
        ->get();
}

// A tensor says where it lies, which saves asking the driver.
static Status run(const pix_plan *plan, Views views, bool located, void *scratch,
                  size_t scratch_bytes, cudaStream_t stream) {
    pix_buffer buffers[ROLES];
    PIX_TRY(place(plan, views, scratch, scratch_bytes, buffers));
    int device = 0;
    PIX_TRY(cudaGetDevice(&device));
    if (device != plan->device) {
        return refuse("the plan was made for another device than this thread's current one");
    }
    const RelaxedCapture relaxed;
    Queue queue;
    PIX_TRY(queue.open(stream));
    pix_view spare = {scratch, 0, 0, -1};
    for (pix_view *view : {&views[IN], &views[OUT], &views[EACH], &views[UV], &spare}) {
        const bool known = view->data == nullptr || (located && view != &spare);
        PIX_TRY(known ? Status() : find_device(view, queue));
        if (view->device >= 0 && view->device != device) {
            return refuse("a buffer is on another device than the plan");
        }
    }
    const Image source = image_at(views[IN].data, buffers[IN]);
    const Image target = image_at(views[OUT].data, buffers[OUT]);
    const Algorithm *algorithm = algorithm_for(plan, source, target);
    const auto enqueue = [&](uint8_t *memory) {
        return algorithm->enqueue(
            source, target,
            {queue, memory, views[EACH].data, image_at(views[UV].data, buffers[UV])});
    };
    return plan->tables->use(queue, [&] {
        return algorithm->scratch_bytes > 0 ? plan->scratch.use(queue, scratch, enqueue)
                                            : enqueue(nullptr);
    });
}

static Status run_buffers(const pix_plan *plan, const pix_buffers *given, cudaStream_t stream) {
    PIX_TRY(refuse(plan == nullptr ? "the plan is NULL" : nullptr));
    pix_buffers b;
    if (given == nullptr || given->size < sizeof b || given->size > PIX_MOST_SIZE ||
        !pix_copy_fields(given, &b, sizeof b)) {
        return refuse(
            "set the buffers' `size` to sizeof(pix_buffers), and no field that this release lacks");
    }
    const Views views = {{{(void *)b.in, b.in_pitch, b.in_stride, -1},
                          {b.out, b.out_pitch, b.out_stride, -1},
                          {(void *)b.each, 0, 0, -1},
                          {(void *)b.uv, b.uv_pitch, b.uv_stride, -1}}};
    return run(plan, views, false, b.scratch, b.scratch_bytes, stream);
}

static Status run_tensors(const pix_plan *plan, const std::array<const void *, ROLES> &tensors,
                          void *scratch, size_t scratch_bytes, cudaStream_t stream) {
    PIX_TRY(refuse(plan == nullptr ? "the plan is NULL" : nullptr));
    pix_format formats[ROLES] = {plan->in, plan->out, plan->each, plan->uv};
    if (plan->uv.width > 0 && tensors[UV] == nullptr) {
        formats[IN].width = 2 * plan->uv.width;
        formats[IN].height += plan->uv.height;
    }
    Views views;
    for (const Role role : {IN, OUT, EACH, UV}) {
        views[role] = {nullptr, 0, 0, -1};
        if (role < EACH || tensors[role] != nullptr) {
            PIX_TRY(refuse(pix_read_tensor(tensors[role], &formats[role], &views[role])));
        }
    }
    return run(plan, views, true, scratch, scratch_bytes, stream);
}

static Status find_last_radius(const pix_desc *desc, int *last) {
    constexpr size_t SIDE = 2 * PIX_MAX_MASK_RADIUS + 1;
    const std::vector<float> ones(SIDE * SIDE, 1);
    pix_desc given;
    Task task = {};
    PIX_TRY(refuse(pix_copy(desc, &given)));
    given.weights = given.op == PIX_CONV ? ones.data() : given.weights;
    PIX_TRY(refuse(task.define(&given)));
    *last = last_radius(task);
    return {};
}

} // namespace pix

pix_status pix_plan_create(pix_plan **plan, const pix_desc *desc) {
    return pix::report([&] { return pix::create(plan, desc); });
}

// A texture belongs to the device that is current.
void pix_plan_destroy(pix_plan *plan) {
    if (plan == nullptr) {
        return;
    }
    int current = 0;
    const bool elsewhere = cudaGetDevice(&current) == cudaSuccess && current != plan->device;
    if (elsewhere) {
        (void)pix::Status(cudaSetDevice(plan->device));
    }
    delete plan;
    const pix::RelaxedCapture relaxed;
    pix::Context *context = nullptr;
    if (pix::Context::current(&context).code == PIX_OK) {
        context->collect();
    }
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
    return pix_run_with_scratch(plan, in, in_pitch, in_stride, out, out_pitch, out_stride, nullptr,
                                0, stream);
}

pix_status pix_run_with_scratch(const pix_plan *plan, const void *in, size_t in_pitch,
                                size_t in_stride, void *out, size_t out_pitch, size_t out_stride,
                                void *scratch, size_t scratch_bytes, cudaStream_t stream) {
    const pix_buffers buffers = {sizeof buffers, in,         in_pitch, in_stride,    out,
                                 out_pitch,      out_stride, scratch,  scratch_bytes};
    return pix_run_buffers(plan, &buffers, stream);
}

pix_status pix_run_buffers(const pix_plan *plan, const pix_buffers *buffers, cudaStream_t stream) {
    return pix::report([&] { return pix::run_buffers(plan, buffers, stream); });
}

pix_status pix_run_dlpack(const pix_plan *plan, const void *in, const void *out,
                          cudaStream_t stream) {
    return pix_run_dlpack_with_scratch(plan, in, out, nullptr, 0, stream);
}

pix_status pix_run_dlpack_with_scratch(const pix_plan *plan, const void *in, const void *out,
                                       void *scratch, size_t scratch_bytes, cudaStream_t stream) {
    return pix_run_tensors(plan, in, out, nullptr, nullptr, scratch, scratch_bytes, stream);
}

pix_status pix_run_tensors(const pix_plan *plan, const void *in, const void *out, const void *each,
                           const void *uv, void *scratch, size_t scratch_bytes,
                           cudaStream_t stream) {
    return pix::report([&] {
        return pix::run_tensors(plan, {in, out, each, uv}, scratch, scratch_bytes, stream);
    });
}

int pix_last_radius(const pix_desc *desc) {
    int last = -1;
    (void)pix::report([&] { return pix::find_last_radius(desc, &last); });
    return last;
}

size_t pix_plan_scratch(const pix_plan *plan) {
    return plan != nullptr ? plan->scratch.bytes : 0;
}

int pix_plan_choices(const pix_plan *plan) {
    return plan != nullptr ? plan->choices : 0;
}

int pix_plan_choice(const pix_plan *plan) {
    return plan != nullptr ? plan->choice : 0;
}

const char *pix_plan_method(const pix_plan *plan) {
    return plan != nullptr ? plan->algorithms.front()->name.c_str() : "";
}

const char *pix_plan_skewed_method(const pix_plan *plan) {
    return plan != nullptr ? plan->algorithms.back()->name.c_str() : "";
}

const char *pix_plan_method_for(const pix_plan *plan, const pix_buffers *buffers) {
    if (plan == nullptr || buffers == nullptr) {
        return "";
    }
    pix_buffer in = {plan->in};
    pix_buffer out = {plan->out};
    if (pix_place(&in, buffers->in, buffers->in_pitch, buffers->in_stride) != nullptr ||
        pix_place(&out, buffers->out, buffers->out_pitch, buffers->out_stride) != nullptr) {
        return "";
    }
    return pix::algorithm_for(plan, pix::image_at(buffers->in, in),
                              pix::image_at(buffers->out, out))
        ->name.c_str();
}

const char *pix_plan_remark(const pix_plan *plan) {
    return plan != nullptr ? plan->remark.c_str() : "";
}

double pix_plan_halo(const pix_plan *plan) {
    return plan != nullptr ? plan->algorithms.front()->halo : 0;
}
