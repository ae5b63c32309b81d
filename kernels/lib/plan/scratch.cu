#include "scratch.h"

namespace pix {

Status Scratch::prepare(Context &owner, size_t needed, pix_scratch where) {
    context = &owner;
    bytes = needed > 0 ? needed + TEXTURE_ALIGN : 0;
    return bytes > 0 && where == PIX_SCRATCH_IN_PLAN ? allocate(&of_plan) : Status();
}

Status Scratch::allocate(Block *block) const {
    block->owner = Resources::make(*context, Resources::WRITE);
    return block->owner->allocate(&block->memory, bytes);
}

Status Scratch::find_for_capture(unsigned long long id, Block *block) {
    const std::lock_guard<std::mutex> lock(guard);
    *block = {id == capture_id ? captured.lock() : nullptr, captured_memory};
    if (block->owner == nullptr) {
        PIX_TRY(allocate(block));
        capture_id = id;
        captured = block->owner;
        captured_memory = block->memory;
    }
    return {};
}

} // namespace pix
