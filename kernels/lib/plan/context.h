// What all plans of one CUDA context share. Loading kernels waits for the card, and so does freeing
// memory on a card without memory pools. Nothing else here does.
#pragma once

#include "../core/status.cuh"

#include <mutex>
#include <set>
#include <vector>

namespace pix {

class Resources;
using Loader = Status();

// While a stream is being captured, CUDA refuses allocations and queries on every thread, even
// those that have nothing to do with the graph. This allows them for a scope.
class RelaxedCapture {
  public:
    RelaxedCapture() {
        exchange();
    }
    RelaxedCapture(const RelaxedCapture &) = delete;
    RelaxedCapture &operator=(const RelaxedCapture &) = delete;
    ~RelaxedCapture() {
        exchange();
    }

  private:
    void exchange() {
        (void)Status(cudaThreadExchangeStreamCaptureMode(&mode));
    }
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
};

class Context {
  public:
    // The calling thread's. It lasts as long as the process.
    static Status current(Context **context);

    // The library's own, for uploads. It is not ordered with the legacy stream.
    cudaStream_t stream = nullptr;

    // Device memory, in the order of a stream.
    Status allocate(void **memory, size_t bytes, cudaStream_t on) const;
    Status release(void *memory, cudaStream_t on) const;

    // Calls each loader once in this context.
    Status load(const std::set<Loader *> &loaders);
    bool has_loaded(Loader *loader);

    // Takes resources that have no owner left. It calls no CUDA function, as a graph's destructor
    // must not.
    void retire(Resources *resources);
    // Frees the retired resources that the card has finished with.
    void collect();

  private:
    Status start();

    cudaMemPool_t pool = nullptr; // none on a card without memory pools, as some virtual ones are
    std::mutex guard;
    std::set<Loader *> loaded;
    std::vector<Resources *> retired;
};

} // namespace pix
