#include "context.h"

#include "../core/driver.cuh"
#include "resources.h"

#include <map>
#include <memory>
#include <stdint.h>

namespace pix {

// The pool keeps this much when it is idle, since mapping memory anew takes longer than most runs.
constexpr uint64_t KEPT_BYTES = 160 << 20;

// A device that has been reset has a context with a new id. A green context may share the id of the
// primary one, but not its streams and events.
Status Context::current(Context **context) {
    static std::mutex all_guard;
    using Key = std::pair<unsigned long long, CUcontext>;
    static auto &all = *new std::map<Key, Context *>; // a graph may outlive main
    static decltype(cuCtxGetId) *get_id = nullptr;
    const std::lock_guard<std::mutex> lock(all_guard);
    PIX_TRY(get_id == nullptr ? find_in_driver("cuCtxGetId", &get_id) : Status());
    unsigned long long id = 0;
    PIX_TRY(call_driver([&id] { return get_id(nullptr, &id); }, "the driver has no context"));
    const Key key = {id, current_context()};
    if (all.count(key) == 0) {
        auto made = std::make_unique<Context>();
        PIX_TRY(made->start());
        all[key] = made.release();
    }
    *context = all[key];
    return {};
}

Status Context::start() {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    int has_pools = 0;
    PIX_TRY(cudaGetDevice(&properties.location.id));
    PIX_TRY(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported,
                                   properties.location.id));
    if (has_pools != 0) {
        uint64_t kept = KEPT_BYTES;
        int never = 0;
        PIX_TRY(cudaMemPoolCreate(&pool, &properties));
        PIX_TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
        // The pool would otherwise make one stream wait for another, to reuse its memory.
        PIX_TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &never));
    }
    return cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
}

Status Context::allocate(void **memory, size_t bytes, cudaStream_t on) const {
    return pool != nullptr ? cudaMallocFromPoolAsync(memory, bytes, pool, on)
                           : cudaMalloc(memory, bytes);
}

Status Context::release(void *memory, cudaStream_t on) const {
    return pool != nullptr ? cudaFreeAsync(memory, on) : cudaFree(memory);
}

bool Context::has_loaded(Loader *loader) {
    const std::lock_guard<std::mutex> lock(guard);
    return loaded.count(loader) > 0;
}

Status Context::load(const std::set<Loader *> &loaders) {
    for (Loader *loader : loaders) {
        PIX_TRY(has_loaded(loader) ? Status() : loader());
    }
    const std::lock_guard<std::mutex> lock(guard);
    loaded.insert(loaders.begin(), loaders.end());
    return {};
}

void Context::retire(Resources *resources) {
    const std::lock_guard<std::mutex> lock(guard);
    retired.push_back(resources);
}

void Context::collect() {
    std::vector<Resources *> taken;
    {
        const std::lock_guard<std::mutex> lock(guard);
        taken.swap(retired);
    }
    for (Resources *resources : taken) {
        if (resources->is_idle()) {
            delete resources;
        } else {
            retire(resources);
        }
    }
}

} // namespace pix
