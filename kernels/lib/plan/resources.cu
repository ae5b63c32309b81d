#include "resources.h"

#include <algorithm>
#include <utility>

namespace pix {

Status Queue::open(cudaStream_t given) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    stream = given;
    PIX_TRY(cudaStreamGetCaptureInfo(stream, &status, &capture_id, &graph));
    graph = status == cudaStreamCaptureStatusActive ? graph : nullptr;
    return status == cudaStreamCaptureStatusInvalidated ? cudaErrorStreamCaptureInvalidated
                                                        : cudaSuccess;
}

// An event that failed, or that only a capture recorded, has no work left to wait for.
static bool has_passed(cudaEvent_t event) {
    const cudaError_t state = event != nullptr ? cudaEventQuery(event) : cudaSuccess;
    (void)Status(state);
    return state != cudaErrorNotReady;
}

static Status record(cudaEvent_t *event, cudaStream_t stream) {
    PIX_TRY(*event == nullptr ? cudaEventCreateWithFlags(event, cudaEventDisableTiming)
                              : cudaSuccess);
    return cudaEventRecord(*event, stream);
}

static void destroy(cudaEvent_t event) {
    (void)Status(event != nullptr ? cudaEventDestroy(event) : cudaSuccess);
}

std::shared_ptr<Resources> Resources::make(Context &context, Access access) {
    context.collect();
    return {new Resources(context, access), [](Resources *own) { own->context.retire(own); }};
}

Resources::~Resources() {
    for (const cudaTextureObject_t texture : textures) {
        (void)Status(cudaDestroyTextureObject(texture));
    }
    for (void *block : blocks) {
        (void)context.release(block, context.stream);
    }
    for (const auto &[stream, event] : last_runs) {
        destroy(event);
    }
    destroy(ready);
}

bool Resources::is_idle() const {
    return std::all_of(last_runs.begin(), last_runs.end(),
                       [](const auto &run) { return has_passed(run.second); });
}

Status Resources::allocate(void **memory, size_t bytes) {
    PIX_TRY(context.allocate(memory, bytes, context.stream));
    blocks.push_back(*memory);
    return mark_ready();
}

Status Resources::mark_ready() {
    return record(&ready, context.stream);
}

// CUDA has read pageable memory by the time that the call returns.
Status Resources::copy(void **memory, const void *from, size_t bytes) {
    return compute(memory, bytes, [&](cudaStream_t stream) {
        return cudaMemcpyAsync(*memory, from, bytes, cudaMemcpyHostToDevice, stream);
    });
}

Status Resources::add_texture(cudaTextureObject_t *texture, const cudaResourceDesc &resource,
                              const cudaTextureDesc &sampler) {
    PIX_TRY(cudaCreateTextureObject(texture, &resource, &sampler, nullptr));
    textures.push_back(*texture);
    return {};
}

// CUDA passes a user object on to a graph's clones and executables, and keeps it while they run.
static Status give_to_graph(cudaGraph_t graph, std::shared_ptr<Resources> resources) {
    using Owner = std::shared_ptr<Resources>;
    auto owner = std::make_unique<Owner>(std::move(resources));
    cudaUserObject_t object = nullptr;
    PIX_TRY(cudaUserObjectCreate(
        &object, (void *)owner.get(), [](void *held) { delete (Owner *)held; }, 1,
        cudaUserObjectNoDestructorSync));
    [[maybe_unused]] const Owner *given = owner.release();
    return cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
}

Status Resources::before_run(const Queue &queue) {
    if (queue.graph != nullptr) {
        // A graph cannot depend on work outside it, so a capture waits for the uploads here.
        PIX_TRY(ready != nullptr ? cudaEventSynchronize(ready) : cudaSuccess);
        PIX_TRY(give_to_graph(queue.graph, shared_from_this()));
    }
    if (has_passed(ready)) {
        destroy(std::exchange(ready, nullptr));
    } else {
        PIX_TRY(cudaStreamWaitEvent(queue.stream, ready, 0));
    }
    return access == WRITE && !last_runs.empty()
               ? cudaStreamWaitEvent(queue.stream, last_runs.begin()->second, 0)
               : cudaSuccess;
}

// Runs that write are in one chain, so a single event serves all their streams.
Status Resources::after_run(const Queue &queue) {
    unsigned long long id = 0;
    if (access == READ) {
        if (queue.graph != nullptr) {
            return {};
        }
        PIX_TRY(cudaStreamGetId(queue.stream, &id));
    }
    if (last_runs.count(id) == 0) {
        for (auto run = last_runs.begin(); run != last_runs.end();) {
            if (has_passed(run->second)) {
                destroy(run->second);
                run = last_runs.erase(run);
            } else {
                ++run;
            }
        }
    }
    return record(&last_runs[id], queue.stream);
}

} // namespace pix
