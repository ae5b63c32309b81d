// Device memory and textures that last for as long as the card may need them.
//
// Plans and captured graphs own them through a shared_ptr, and each run outside a capture leaves an
// event. They are freed once the last owner has gone and those events have passed.
#pragma once

#include "context.h"

#include <map>
#include <memory>

namespace pix {

// A stream, and the capture that it is part of.
struct Queue {
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr; // NULL outside a capture
    unsigned long long capture_id = 0;

    Status open(cudaStream_t given);
};

class Resources : public std::enable_shared_from_this<Resources> {
  public:
    // Runs that write to them follow each other on the card, whatever their streams.
    enum Access { READ, WRITE };

    static std::shared_ptr<Resources> make(Context &context, Access access);
    Resources(const Resources &) = delete;
    Resources &operator=(const Resources &) = delete;
    ~Resources();

    // These come before the first run. They return before the card has done them.
    Status allocate(void **memory, size_t bytes);
    template <typename T> Status upload(const T **table, const T *from, size_t count) {
        return copy((void **)table, from, count * sizeof(T));
    }
    // `write` enqueues what fills the memory on the stream that it is given.
    template <typename Write> Status compute(void **memory, size_t bytes, Write write) {
        PIX_TRY(allocate(memory, bytes));
        PIX_TRY(write(context.stream));
        return mark_ready();
    }
    Status add_texture(cudaTextureObject_t *texture, const cudaResourceDesc &resource,
                       const cudaTextureDesc &sampler);

    // Calls `enqueue`, whose launches use these resources.
    template <typename Enqueue> Status use(const Queue &queue, Enqueue enqueue) {
        if (blocks.empty()) {
            return enqueue();
        }
        std::unique_lock<std::mutex> lock(guard);
        PIX_TRY(before_run(queue));
        if (access == READ) {
            lock.unlock();
        }
        const Status enqueued = enqueue();
        if (access == READ) {
            lock.lock();
        }
        PIX_TRY(after_run(queue));
        return enqueued;
    }

    bool is_idle() const;

    Context &context;

  private:
    Resources(Context &owner, Access how) : context(owner), access(how) {}
    Status copy(void **memory, const void *from, size_t bytes);
    Status mark_ready();
    Status before_run(const Queue &queue);
    Status after_run(const Queue &queue);

    Access access;
    std::vector<void *> blocks;
    std::vector<cudaTextureObject_t> textures;

    std::mutex guard;
    cudaEvent_t ready = nullptr; // follows the uploads, until it is known to have passed
    // By the stream's id, since a handle comes back as soon as its stream is destroyed.
    std::map<unsigned long long, cudaEvent_t> last_runs;
};

} // namespace pix
