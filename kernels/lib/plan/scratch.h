// Where a run gets the memory that it writes besides its output, so that no two runs write the same
// bytes at once.
#pragma once

#include "../core/base.cuh"
#include "resources.h"

namespace pix {

class Scratch {
  public:
    // With PIX_SCRATCH_IN_PLAN this allocates.
    Status prepare(Context &owner, size_t needed, pix_scratch where);

    size_t bytes = 0; // with room to align the start

    // Calls enqueue(memory) with the caller's memory if there is some. Otherwise a captured run
    // gets its graph's, and any other the plan's or else some from the pool, in the stream's order.
    template <typename Enqueue> Status use(const Queue &queue, void *given, Enqueue enqueue) {
        const auto with = [&](void *memory) {
            return enqueue((uint8_t *)memory + (-(uintptr_t)memory & (TEXTURE_ALIGN - 1)));
        };
        if (bytes == 0 || given != nullptr) {
            return with(given);
        }
        Block block = of_plan;
        PIX_TRY(queue.graph != nullptr ? find_for_capture(queue.capture_id, &block) : Status());
        if (block.owner != nullptr) {
            return block.owner->use(queue, [&] { return with(block.memory); });
        }
        PIX_TRY(context->allocate(&block.memory, bytes, queue.stream));
        const Status enqueued = with(block.memory);
        PIX_TRY(context->release(block.memory, queue.stream));
        return enqueued;
    }

  private:
    struct Block {
        std::shared_ptr<Resources> owner;
        void *memory = nullptr;
    };
    Status allocate(Block *block) const;
    Status find_for_capture(unsigned long long id, Block *block);

    Context *context = nullptr;
    Block of_plan;

    // The plan's runs in one capture share a block, which only the graph owns.
    std::mutex guard;
    unsigned long long capture_id = 0;
    std::weak_ptr<Resources> captured;
    void *captured_memory = nullptr;
};

} // namespace pix
