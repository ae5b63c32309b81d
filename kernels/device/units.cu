// The ceilings of an SM's units: shared memory, instruction issue, atomics and the texture unit.
// Each kernel repeats one instruction, with few others around it. A thread writes one output.
#include "kernels/launch.cuh"
#include "ref/units.h"

constexpr int THREADS = PB_PROBE_BLOCK;

static __device__ __forceinline__ unsigned *block_of(unsigned *out) {
    return out + (size_t)blockIdx.x * THREADS;
}

template <typename... Arguments>
static const char *launch(const pb_job *job, void (*kernel)(unsigned *, Arguments...),
                          Arguments... arguments) {
    const int blocks = job->out.height * (PB_PROBE_WORDS / THREADS);
    kernel<<<blocks, THREADS, 0, job->stream>>>((unsigned *)job->out.data, arguments...);
    return nullptr;
}

// Neighbouring threads load neighbouring vectors, so no two meet in a bank.
static __global__ void load_shared(unsigned *out) {
    __shared__ uint4 tile[2 * THREADS];
    for (int i = threadIdx.x; i < 2 * THREADS; i += THREADS) {
        const auto word = (unsigned)pb_noise(i);
        tile[i] = {word, 3 * word, 5 * word, 7 * word};
    }
    __syncthreads();
    unsigned sum = 0;
#pragma unroll 64
    for (int step = 0; step < PB_SHARED_STEPS; step++) {
        const auto at = (unsigned)__cvta_generic_to_shared(&tile[threadIdx.x + step % 8 * PB_WARP]);
        uint4 words;
        asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                     : "r"(at));
        sum += words.x + words.y + words.z + words.w;
    }
    block_of(out)[threadIdx.x] = sum;
}

PB_VARIANT_NAMED(
    shared_loads, .op = "shared", .name = "loads", .idea = "16-byte loads with no bank conflict",
    .role = PB_PROBE, .launch = [](const pb_job *job) { return launch(job, load_shared); })

// On Turing and the A100 an FP32 or integer instruction holds its unit for two cycles, so only both
// in turn fill every issue slot.
static __global__ void alternate(unsigned *out, float factor, unsigned bits) {
    float values[PB_ISSUE_CHAINS];
    unsigned words[PB_ISSUE_CHAINS];
#pragma unroll
    for (int chain = 0; chain < PB_ISSUE_CHAINS; chain++) {
        words[chain] = threadIdx.x + chain;
        values[chain] = (float)words[chain];
    }
#pragma unroll 125
    for (int step = 0; step < PB_ISSUE_STEPS; step++) {
#pragma unroll
        for (int chain = 0; chain < PB_ISSUE_CHAINS; chain++) {
            values[chain] = fmaf(values[chain], factor, PB_FMA_TERM);
            asm volatile("shf.l.wrap.b32 %0, %0, %0, %1;" : "+r"(words[chain]) : "r"(bits));
        }
    }
    unsigned sum = 0;
#pragma unroll
    for (int chain = 0; chain < PB_ISSUE_CHAINS; chain++) {
        sum += (unsigned)values[chain] + words[chain];
    }
    block_of(out)[threadIdx.x] = sum;
}

PB_VARIANT_NAMED(
    issue_mixed, .op = "issue", .name = "mixed", .idea = "FP32 and integer instructions in turn",
    .role = PB_PROBE,
    .launch = [](const pb_job *job) { return launch(job, alternate, PB_FMA_FACTOR, 1U); })

// A warp adds to 32 counters side by side, so no two of its lanes collide.
template <bool SHARED> static __global__ void add_atomically(unsigned *out) {
    __shared__ unsigned tile[THREADS];
    unsigned *counters = SHARED ? tile : block_of(out);
    counters[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 32
    for (int step = 0; step < PB_ATOMIC_STEPS; step++) {
        atomicAdd(&counters[(threadIdx.x + step % 8 * PB_WARP) % THREADS], threadIdx.x + 1);
    }
    if (SHARED) {
        __syncthreads();
        block_of(out)[threadIdx.x] = tile[threadIdx.x];
    }
}

PB_VARIANT_NAMED(
    atomic_global, .op = "atomic", .name = "global", .idea = "on counters in L2", .role = PB_PROBE,
    .launch = [](const pb_job *job) { return launch(job, add_atomically<false>); })
PB_VARIANT_NAMED(
    atomic_shared, .op = "atomic", .name = "shared", .idea = "on counters in shared memory",
    .role = PB_PROBE, .launch = [](const pb_job *job) { return launch(job, add_atomically<true>); })

// Whole coordinates lie between four texels. Above 2^23, a float rounds each sum to a whole number.
static __global__ void fetch_bilinear(unsigned *out, cudaTextureObject_t texture) {
    constexpr float WHOLE = 1 << 23;
    const unsigned left = 1 + threadIdx.x % PB_TEXTURE_WINDOW;
    const unsigned top = 1 + threadIdx.x / PB_TEXTURE_WINDOW;
    float sum = WHOLE;
#pragma unroll 1
    for (int y = 0; y < PB_TEXTURE_WINDOW; y++) {
#pragma unroll
        for (int x = 0; x < PB_TEXTURE_WINDOW; x++) {
            sum = fmaf(tex2D<float>(texture, (float)left + (float)x, (float)(top + y)), 255, sum);
        }
    }
    block_of(out)[threadIdx.x] = (unsigned)(sum - WHOLE);
}

struct Texture {
    cudaArray_t array;
    cudaTextureObject_t object;
};

static const char *make_texture(pb_job *job) {
    constexpr int SIDE = PB_TEXTURE_SIDE;
    auto *texture = new Texture{};
    job->state = texture;
    uint8_t texels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        texels[i] = pb_probe_texel(i % SIDE, i / SIDE);
    }
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<uint8_t>();
    PB_CUDA(cudaMallocArray(&texture->array, &format, SIDE, SIDE));
    PB_CUDA(cudaMemcpy2DToArray(texture->array, 0, 0, texels, SIDE, SIDE, SIDE,
                                cudaMemcpyHostToDevice));
    const cudaResourceDesc resource = {cudaResourceTypeArray, {{texture->array}}};
    const cudaTextureDesc sampler = {.addressMode = {cudaAddressModeClamp, cudaAddressModeClamp},
                                     .filterMode = cudaFilterModeLinear,
                                     .readMode = cudaReadModeNormalizedFloat};
    PB_CUDA(cudaCreateTextureObject(&texture->object, &resource, &sampler, nullptr));
    return nullptr;
}

static const char *fetch(const pb_job *job) {
    return launch(job, fetch_bilinear, ((const Texture *)job->state)->object);
}

static const char *free_texture(pb_job *job) {
    const Texture texture = *(const Texture *)job->state;
    delete (Texture *)job->state;
    PB_CUDA(texture.object != 0 ? cudaDestroyTextureObject(texture.object) : cudaSuccess);
    PB_CUDA(cudaFreeArray(texture.array));
    return nullptr;
}

PB_VARIANT_NAMED(texture_bilinear, .op = "texture", .name = "bilinear",
                 .idea = "one channel of bytes, from the texture cache", .role = PB_PROBE,
                 .setup = make_texture, .launch = fetch, .teardown = free_texture)
