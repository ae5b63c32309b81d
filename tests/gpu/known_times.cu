// Blurs whose time is known, launched in every way that the sampler must get right.
#include "examples/mistakes/right_blur.cuh"

#include <chrono>

static __device__ unsigned long long now_ns() {
    unsigned long long ns = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
}

// One block. It takes 100 us for each unit of radius, if the blur itself takes less.
static __global__ void slow_blur(pb_image in, pb_image out, int radius) {
    const unsigned long long end = now_ns() + 100000ULL * radius;
    for (int i = (int)threadIdx.x; i < in.width * in.height; i += (int)blockDim.x) {
        blur_pixel(in, out, i % in.width, i / in.width, radius);
    }
    while (now_ns() < end) {
    }
}

// Its time goes with the number of SMs.
static __global__ void fill_the_card() {
    const long long start = clock64();
    while (clock64() - start < 20000) {
    }
}

// Radius 0 stands for work that the SMs limit.
static const char *enqueue(const pb_job *job, cudaStream_t stream) {
    if (job->radius == 0) {
        fill_the_card<<<16384, 1024, 0, stream>>>();
    }
    slow_blur<<<1, PB_WARP, 0, stream>>>(job->in, job->out, job->radius);
    return nullptr;
}

static cudaStream_t side;
static cudaEvent_t mark;

static const char *setup(pb_job *) {
    PB_CUDA(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    PB_CUDA(cudaEventCreateWithFlags(&mark, cudaEventDisableTiming));
    return nullptr;
}

static const char *teardown(pb_job *) {
    PB_CUDA(cudaEventDestroy(mark));
    PB_CUDA(cudaStreamDestroy(side));
    return nullptr;
}

static const char *plain(const pb_job *job) {
    return enqueue(job, job->stream);
}

static const char *slow_host(const pb_job *job) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(150);
    while (std::chrono::steady_clock::now() < end) {
    }
    return plain(job);
}

static const char *default_stream(const pb_job *job) {
    return enqueue(job, nullptr);
}

static const char *device_sync(const pb_job *job) {
    PB_TRY(plain(job));
    PB_CUDA(cudaDeviceSynchronize());
    return nullptr;
}

static const char *fork_and_join(const pb_job *job) {
    PB_CUDA(cudaEventRecord(mark, job->stream));
    PB_CUDA(cudaStreamWaitEvent(side, mark));
    PB_TRY(enqueue(job, side));
    PB_CUDA(cudaEventRecord(mark, side));
    PB_CUDA(cudaStreamWaitEvent(job->stream, mark));
    return nullptr;
}

static const char *sets_device(const pb_job *job) {
    int device = 0;
    PB_CUDA(cudaGetDevice(&device));
    PB_CUDA(cudaSetDevice(device));
    return default_stream(job);
}

static const char *side_stream(const pb_job *job) {
    return enqueue(job, side);
}

static const char *per_thread_stream(const pb_job *job) {
    return enqueue(job, cudaStreamPerThread);
}

// One thread copies a column, and each load waits for the last. Its time is the latency of L2 or of
// DRAM, as the cache is warm or cold.
static __global__ void chase(pb_image in, pb_image out, int zero) {
    int level = 0;
    for (int y = 0; y < in.height; y++) {
        level = __ldcg(pb_row_u8(in, y) + (level & zero));
        *pb_row_u8(out, y) = (uint8_t)level;
    }
}

static const char *dependent_loads(const pb_job *job) {
    chase<<<1, 1, 0, job->stream>>>(job->in, job->out, job->radius);
    return nullptr;
}

// The same, with loads that ask L2 to keep their lines.
static __global__ void chase_and_keep(pb_image in, pb_image out, int zero) {
    int level = 0;
    for (int y = 0; y < in.height; y++) {
        const uint8_t *pixel = pb_row_u8(in, y) + (level & zero);
#if __CUDA_ARCH__ >= 800
        unsigned long long policy = 0;
        asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
        asm volatile("ld.global.cg.L2::cache_hint.u8 %0, [%1], %2;"
                     : "=r"(level)
                     : "l"(pixel), "l"(policy));
#else
        level = __ldcg(pixel);
#endif
        *pb_row_u8(out, y) = (uint8_t)level;
    }
}

static const char *kept_loads(const pb_job *job) {
    chase_and_keep<<<1, 1, 0, job->stream>>>(job->in, job->out, job->radius);
    return nullptr;
}

#define HABIT(id)                                                                                  \
    PB_VARIANT_NAMED(id##_variant, .op = "blur", .name = #id, .setup = setup, .launch = (id),      \
                     .teardown = teardown)

HABIT(plain)
HABIT(slow_host)
HABIT(default_stream)
HABIT(device_sync)
HABIT(fork_and_join)
HABIT(sets_device)
HABIT(side_stream)
HABIT(per_thread_stream)
HABIT(dependent_loads)
HABIT(kept_loads)
