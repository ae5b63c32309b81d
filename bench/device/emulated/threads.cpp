// A warp runs as far as it can before the next one starts, and so does a lane within its warp. The
// order is forwards for some blocks and backwards for others, so a missing barrier shows whichever
// thread is the one that writes.
#include "bench/device/emulated/threads.h"

#include "ref/noise.h"

#include <algorithm>
#include <array>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vector>

extern "C" void __asan_poison_memory_region(const volatile void *, size_t);
extern "C" void __asan_unpoison_memory_region(const volatile void *, size_t);

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

// Pushes the registers that a call must keep, stores the stack pointer, and does the reverse with
// another. swapcontext would make a system call each time.
extern "C" void pb_switch_stack(void **from, void *to);
// clang-format off
#ifdef __x86_64__
constexpr int FRAME_WORDS = 8, RETURN_WORD = 6;
asm(".pushsection .text; pb_switch_stack:"
    "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15;"
    "mov %rsp, (%rdi); mov %rsi, %rsp;"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx;"
    "pop %rax; jmp *%rax; .popsection");
#elif defined(__aarch64__)
constexpr int FRAME_WORDS = 20, RETURN_WORD = 1;
#define PB_PAIRS(op)                                                                               \
    op " x29, x30, [sp];"      op " x19, x20, [sp, 16];" op " x21, x22, [sp, 32];"                 \
    op " x23, x24, [sp, 48];"  op " x25, x26, [sp, 64];" op " x27, x28, [sp, 80];"                 \
    op " d8, d9, [sp, 96];"    op " d10, d11, [sp, 112];"                                          \
    op " d12, d13, [sp, 128];" op " d14, d15, [sp, 144];"
asm(".pushsection .text; .balign 4; pb_switch_stack:"
    "sub sp, sp, 160;" PB_PAIRS("stp")
    "mov x2, sp; str x2, [x0]; mov sp, x1;"
    PB_PAIRS("ldp") "add sp, sp, 160; ret; .popsection");
#else
#error "the emulated device needs x86-64 or 64-bit Arm"
#endif
// clang-format on

namespace emulated {

cudaError_t fault;
alignas(1024) uint8_t dynamic_shared[MOST_SHARED_BYTES];

namespace {

// No multiple of a page, so that the tops of the stacks fall into different sets of the cache.
constexpr size_t STACK_BYTES = (256 << 10) + 1088;

struct Copy {
    void *to;
    int count, group;
    uint8_t bytes[16];
};

struct Thread {
    enum State : uint8_t { READY, AT_WARP, AT_BLOCK, DONE } state;
    uint3 index;
    char *stack;
    void *stack_pointer;
    unsigned mask;
    Collective *together;
    void *own;
    int groups; // of copies, committed so far
    std::vector<Copy> copies;
};

struct Variable {
    void *start;
    size_t bytes;
};

struct Block {
    std::array<Thread, 1024> threads;
    int count, live, votes, tally;
    bool lanes_backwards;
    std::vector<const volatile void *> variables; // those of functions that have been reached
} block;

Thread *current;
void *scheduler;
void (*body)(const void *);
const void *body_context;
std::vector<char *> spare_stacks;

// Those outside any function. They register before main.
std::vector<Variable> &outer_variables() {
    static std::vector<Variable> all;
    return all;
}

bool toss() {
    static uint64_t tosses;
    return pb_noise(tosses++) % 2 == 1;
}

void yield(Thread::State state) {
    current->state = state;
    pb_switch_stack(&current->stack_pointer, scheduler);
}

void start() {
    body(body_context);
    commit_copies();
    wait_for_copies(0);
    yield(Thread::DONE);
}

void give_stack(Thread &thread) {
    if (spare_stacks.empty()) {
        spare_stacks.push_back(new char[STACK_BYTES]);
    }
    thread.stack = spare_stacks.back();
    spare_stacks.pop_back();
    void **frame = (void **)(thread.stack + STACK_BYTES) - FRAME_WORDS;
    std::fill_n(frame, FRAME_WORDS, nullptr);
    frame[RETURN_WORD] = (void *)start;
    thread.stack_pointer = frame;
}

void resume(Thread &thread) {
    if (thread.stack == nullptr) {
        give_stack(thread);
    }
    current = &thread;
    threadIdx = thread.index;
    pb_switch_stack(&scheduler, thread.stack_pointer);
    current = nullptr;
    if (thread.state == Thread::DONE) {
        spare_stacks.push_back(thread.stack);
        block.live--;
    }
}

// Runs the collective that `first` waits at, if every lane of its mask that is left has come.
bool meet(Thread *warp, int lanes, const Thread &first) {
    void *own[warpSize] = {};
    for (int i = 0; i < lanes; i++) {
        const Thread &other = warp[i];
        if ((first.mask >> i & 1) != 0 && other.state != Thread::DONE) {
            if (other.state != Thread::AT_WARP || other.mask != first.mask ||
                other.together != first.together) {
                return false;
            }
            own[i] = other.own;
        }
    }
    first.together(own);
    for (int i = 0; i < lanes; i++) {
        warp[i].state = own[i] != nullptr ? Thread::READY : warp[i].state;
    }
    return true;
}

void run_warp(Thread *warp, int lanes) {
    for (bool moved = true; moved;) {
        for (int i = 0; i < lanes && fault == cudaSuccess; i++) {
            Thread &thread = warp[block.lanes_backwards ? lanes - 1 - i : i];
            if (thread.state == Thread::READY) {
                resume(thread);
            }
        }
        moved = false;
        for (int i = 0; i < lanes && fault == cudaSuccess; i++) {
            moved |= warp[i].state == Thread::AT_WARP && meet(warp, lanes, warp[i]);
        }
    }
}

void begin_block(size_t shared_bytes) {
    memset(dynamic_shared, GARBAGE, shared_bytes);
    for (const Variable &variable : outer_variables()) {
        memset(variable.start, GARBAGE, variable.bytes);
    }
    block.variables.clear();
    block.live = block.count;
    block.lanes_backwards = toss();
    for (int i = 0; i < block.count; i++) {
        block.threads[i].state = Thread::READY;
        block.threads[i].stack = nullptr;
    }
}

void run_block() {
    const int warps = (block.count + warpSize - 1) / warpSize;
    const bool backwards = toss();
    while (block.live > 0 && fault == cudaSuccess) {
        for (int i = 0; i < warps; i++) {
            const int first = (backwards ? warps - 1 - i : i) * warpSize;
            run_warp(&block.threads[first], std::min(block.count - first, warpSize));
        }
        block.tally = block.votes;
        block.votes = 0;
        for (int i = 0; i < block.count && block.live > 0 && fault == cudaSuccess; i++) {
            Thread::State &state = block.threads[i].state;
            if (state == Thread::AT_WARP) {
                fprintf(stderr, "Thread %d waits for lanes of its mask that never come.\n", i);
                fault = cudaErrorLaunchFailure;
            }
            state = state == Thread::AT_BLOCK ? Thread::READY : state;
        }
    }
}

uint3 index_in(dim3 extent, size_t nth) {
    return {(unsigned)(nth % extent.x), (unsigned)(nth / extent.x % extent.y),
            (unsigned)(nth / extent.x / extent.y)};
}

} // namespace

void run_grid(const cudaLaunchConfig_t &config, void (*thread)(const void *), const void *context) {
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    body = thread;
    body_context = context;
    block.count = (int)(blockDim.x * blockDim.y * blockDim.z);
    for (int i = 0; i < block.count; i++) {
        block.threads[i].index = index_in(blockDim, i);
    }
    __asan_poison_memory_region(dynamic_shared, sizeof dynamic_shared);
    __asan_unpoison_memory_region(dynamic_shared, config.dynamicSmemBytes);
    const size_t blocks = (size_t)gridDim.x * gridDim.y * gridDim.z;
    const bool backwards = toss();
    for (size_t i = 0; i < blocks && fault == cudaSuccess; i++) {
        blockIdx = index_in(gridDim, backwards ? blocks - 1 - i : i);
        begin_block(config.dynamicSmemBytes);
        run_block();
    }
}

void trap(cudaError_t cause) {
    fault = cause;
    yield(Thread::AT_BLOCK);
    abort();
}

int lane() { return (int)(current - block.threads.data()) % warpSize; }

int sync_block(bool vote) {
    block.votes += vote ? 1 : 0;
    yield(Thread::AT_BLOCK);
    return block.tally;
}

void sync_warp(unsigned mask, Collective *together, void *own) {
    if ((mask >> lane() & 1) == 0) {
        trap(cudaErrorIllegalInstruction);
    }
    current->mask = mask;
    current->together = together;
    current->own = own;
    yield(Thread::AT_WARP);
}

void start_copy(void *to, const void *bytes, int count) {
    memcpy(current->copies.emplace_back(Copy{to, count, current->groups, {}}).bytes, bytes, count);
    memset(to, GARBAGE, count);
}

void commit_copies() { current->groups++; }

void wait_for_copies(int pending_groups) {
    std::vector<Copy> &copies = current->copies;
    auto copy = copies.begin();
    for (; copy != copies.end() && copy->group < current->groups - pending_groups; ++copy) {
        memcpy(copy->to, copy->bytes, copy->count);
    }
    copies.erase(copies.begin(), copy);
}

Shared::Shared(const volatile void *variable, size_t bytes) {
    if (current == nullptr) {
        outer_variables().push_back({(void *)variable, bytes});
    } else if (std::count(block.variables.begin(), block.variables.end(), variable) == 0) {
        block.variables.push_back(variable);
        memset((void *)variable, GARBAGE, bytes);
    }
}

} // namespace emulated

// The sanitizers print what they find and carry on, and the harness then sees a kernel that
// crashed. A fake stack would belong to no fibre.
extern "C" const char *__asan_default_options() {
    return "halt_on_error=0:print_legend=0:detect_leaks=0:detect_stack_use_after_return=0:"
           "allocator_may_return_null=1:quarantine_size_mb=32";
}

extern "C" void __asan_on_error() { emulated::fault = cudaErrorIllegalAddress; }

extern "C" void __ubsan_on_report() { emulated::fault = cudaErrorMisalignedAddress; }
