#include "bench/device/kernels.h"

#include "kernels/launch.cuh"
#include "ref/noise.h"

#include <algorithm>

constexpr unsigned THREADS = 256;
constexpr size_t MOST_BLOCKS = 2048;

static unsigned blocks_for(size_t items) {
    return (unsigned)std::clamp((items + THREADS - 1) / THREADS, size_t{1}, MOST_BLOCKS);
}

static __device__ size_t first_item() {
    return (size_t)blockIdx.x * THREADS + threadIdx.x;
}

static __device__ size_t all_threads() {
    return (size_t)gridDim.x * THREADS;
}

// The kernels move whole words. The first threads take the bytes after the last word, one each.
template <typename Word> static __device__ size_t odd_byte(size_t bytes) {
    return bytes - bytes % sizeof(Word) + first_item();
}

// A decoy holds no NaN and no huge sample. Without the top bit of its exponent, a 16-bit float is
// below 2.
static __global__ void fill_decoy(uint32_t *words, size_t bytes, pb_type type) {
    for (size_t i = first_item(); i < bytes / sizeof *words; i += all_threads()) {
        const auto bits = (uint32_t)pb_noise(~i);
        const uint32_t level = bits % 256;
        const uint32_t whole = type == PB_F32 ? __float_as_uint((float)level / 255) : level;
        const uint32_t mask = type == PB_U8 || type == PB_U16 ? ~0U : 0x3fff3fffU;
        words[i] = pb_sample_bytes(type) == sizeof whole ? whole : bits & mask;
    }
    if (const size_t i = odd_byte<uint32_t>(bytes); i < bytes) {
        ((uint8_t *)words)[i] = (uint8_t)pb_noise(~i) & 0x3fU;
    }
}

static __global__ void add_checksum(const uint64_t *words, size_t bytes,
                                    unsigned long long *total) {
    unsigned long long sum = 0;
    for (size_t i = first_item(); i < bytes / sizeof *words; i += all_threads()) {
        sum += pb_noise(words[i] ^ pb_noise(i));
    }
    if (const size_t i = odd_byte<uint64_t>(bytes); i < bytes) {
        sum += pb_noise(((const uint8_t *)words)[i] ^ pb_noise(i));
    }
    for (int distance = PB_WARP / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(PB_ALL_LANES, sum, distance);
    }
    if (threadIdx.x % PB_WARP == 0) {
        atomicAdd(total, sum);
    }
}

static __global__ void copy_backwards(uint4 *to, const uint4 *from, size_t bytes) {
    if (const size_t i = odd_byte<uint4>(bytes); i < bytes) {
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    const size_t count = bytes / sizeof *to;
    for (size_t i = first_item(); i < count; i += all_threads()) {
        to[count - 1 - i] = from[count - 1 - i];
    }
}

void pb_enqueue_decoy(void *memory, size_t bytes, pb_type type, cudaStream_t stream) {
    const size_t count = bytes / sizeof(uint32_t);
    fill_decoy<<<blocks_for(count), THREADS, 0, stream>>>((uint32_t *)memory, bytes, type);
}

void pb_enqueue_checksum(const void *memory, size_t bytes, unsigned long long *sum,
                         cudaStream_t stream) {
    const size_t count = bytes / sizeof(uint64_t);
    add_checksum<<<blocks_for(count), THREADS, 0, stream>>>((const uint64_t *)memory, bytes, sum);
}

// A failure shows in the next cudaGetLastError, like that of any launch.
void pb_enqueue_snapshot(void *to, const void *from, size_t bytes, cudaStream_t stream) {
    const size_t count = bytes / sizeof(uint4);
    cudaLaunchAttribute urgent = {.id = cudaLaunchAttributePriority};
    (void)cudaDeviceGetStreamPriorityRange(nullptr, &urgent.val.priority);
    const cudaLaunchConfig_t config = {blocks_for(count), THREADS, 0, stream, &urgent, 1};
    (void)cudaLaunchKernelEx(&config, copy_backwards, (uint4 *)to, (const uint4 *)from, bytes);
}
