#include "card.h"

#include "../core/driver.cuh"
#include "../core/hopper.cuh"

#include <algorithm>
#include <map>
#include <mutex>
#include <stdlib.h>
#include <string.h>

namespace pix {

constexpr int KB = 1024;

int Card::blocks(Footprint block) const {
    constexpr size_t GRAIN = 256;
    const size_t reserved = capability >= 80 ? KB : 0;
    const size_t bytes = (block.shared_bytes + reserved + GRAIN - 1) / GRAIN * GRAIN;
    if (capability < 70 && bytes > (size_t)48 * KB) {
        return 0;
    }
    return std::min(std::min(threads, block.most_threads) / block.threads,
                    (int)(shared_bytes / std::max(bytes, GRAIN)));
}

bool Card::has_fast_fp16() const {
    return has_tensor_cores && !is_geforce &&
           (capability <= 80 || capability == 87 || (capability >= 90 && capability < 120));
}

bool has_tensor_cores(int capability, const char *name) {
    const auto says = [name](const char *word) { return strstr(name, word) != nullptr; };
    return capability > TENSOR_CORE_ARCH ||
           (capability == TENSOR_CORE_ARCH &&
            (says("RTX") || says("Tesla") || says("GRID") || says("T4G")));
}

Status limit_card(Card *card, const char *limits) {
    char *rest = nullptr;
    const auto number = [&rest](const char *from, char end) {
        const long value = strtol(from, &rest, 10);
        return rest != from && *rest == end && value >= 0 && value < KB ? (int)value : -1;
    };
    const int major = number(limits, '.');
    const int minor = major >= 6 ? number(rest + 1, ',') : -1;
    const int shared_kb = minor >= 0 && minor <= 9 ? number(rest + 1, '\0') : -1;
    if (shared_kb < 64) {
        return {PIX_BAD_ARGUMENT, "PIX_CARD must be a compute capability from 6.0 and the KB of "
                                  "shared memory from 64, such as 8.6,100"};
    }
    card->capability = std::min(card->capability, 10 * major + minor);
    card->has_wgmma &= card->capability == 90;
    card->has_tensor_cores &= card->capability >= TENSOR_CORE_ARCH;
    card->shared_bytes = std::min(card->shared_bytes, shared_kb * KB);
    return {};
}

// Never launched. Its attributes tell which code the card runs.
static __global__ void __launch_bounds__(HAS_WGMMA ? WARPGROUP : WARP) mark_code() {}

static Status ask_card(int device, Card *card) {
    cudaDeviceProp facts = {};
    cudaFuncAttributes marker = {};
    PIX_TRY(cudaGetDeviceProperties(&facts, device));
    PIX_TRY(cudaFuncGetAttributes(&marker, mark_code));
    const int capability = 10 * facts.major + facts.minor;
    *card = {capability,
             marker.ptxVersion,
             marker.maxThreadsPerBlock == WARPGROUP,
             has_tensor_cores(capability, facts.name),
             facts.multiProcessorCount,
             facts.maxThreadsPerMultiProcessor,
             (int)facts.sharedMemPerMultiprocessor,
             facts.l2CacheSize,
             strstr(facts.name, "GeForce") != nullptr};
    return {};
}

// A green context has only some of the card's multiprocessors.
static int multiprocessors_in_context(int of_card) {
#if CUDA_VERSION >= 12040
    decltype(cuCtxGetDevResource) *get_resource = nullptr;
    (void)find_in_driver("cuCtxGetDevResource", &get_resource, 12040);
    CUcontext context = current_context();
    CUdevResource resource = {};
    if (get_resource != nullptr && context != nullptr &&
        get_resource(context, &resource, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS) {
        return std::clamp((int)resource.sm.smCount, 1, of_card);
    }
#endif
    return of_card;
}

// Asking for all properties can take milliseconds, so each device is asked once.
Status describe_card(int device, Card *card) {
    static std::mutex guard;
    static std::map<int, Card> known;
    const std::lock_guard<std::mutex> lock(guard);
    if (known.count(device) == 0) {
        PIX_TRY(ask_card(device, card));
        known[device] = *card;
    }
    *card = known[device];
    card->multiprocessors = multiprocessors_in_context(card->multiprocessors);
    const char *limits = getenv("PIX_CARD");
    return limits != nullptr && *limits != '\0' ? limit_card(card, limits) : Status();
}

} // namespace pix
