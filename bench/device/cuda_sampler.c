/* Timing with events. Samples are enqueued behind a blocking kernel, so none waits for the host. */
#include "bench/device/clock.h"
#include "bench/device/cuda.h"
#include "bench/device/kernels.h"
#include "bench/device/streams.h"
#include "ref/noise.h"

#include <math.h>

/* L2 does not evict strictly the oldest line, so the flush reads several times its size. */
enum { FLUSH_TIMES_L2 = 3, LEAST_FLUSH_BYTES = 16 << 20 };
enum { MOST_SPINS = 4, MOST_SPIN_CYCLES = 2048 };
/* Well within the time that a blocking kernel lasts. */
enum { RENEW_BLOCKER_US = 2000 };
/* A sanitizer or a profiler may make each launch wait for the last. A blocking kernel then only
 * wastes its time, and is given up after it has ended before so many launches in a row. */
enum { MOST_FUTILE_BLOCKS = 5 };
/* The driver gives busy processes turns of about 2 ms. */
enum { WATCH_NS = 2500000, LEAST_TURN_NS = 100000 };

typedef struct {
    pb_gate gate;
    pb_watched watched;
} mailbox;

static struct {
    cudaEvent_t starts[PB_MAX_BATCH], stops[PB_MAX_BATCH], settled;
    cudaStream_t stream; /* of the job in hand */
    void *zeros;
    size_t flush_bytes;
    mailbox *pinned;
    uint64_t draws;
    int blockers; /* since the last release */
    double blocked_at_us;
    int futile_blocks;
    size_t unheld;
} sampler;

/* A kernel's first launch loads it, which cannot happen behind the blocking kernel. */
static cudaError_t load_kernels(void) {
    pb_enqueue_demotion((pb_image_set){0}, sampler.stream);
    pb_enqueue_flush(sampler.zeros, sampler.flush_bytes, sampler.stream);
    pb_enqueue_spin(0, sampler.stream);
    pb_enqueue_snapshot(sampler.zeros, sampler.zeros, PB_PITCH_ALIGN, sampler.stream);
    const cudaError_t status = cudaGetLastError();
    return status ? status : cudaStreamSynchronize(sampler.stream);
}

cudaError_t pb_sampler_open(const pb_device *device) {
    const size_t wanted = FLUSH_TIMES_L2 * device->card.l2_bytes;
    sampler.stream = device->stream;
    sampler.futile_blocks = 0;
    sampler.flush_bytes = wanted > LEAST_FLUSH_BYTES ? wanted : LEAST_FLUSH_BYTES;
    cudaError_t status = cudaMalloc(&sampler.zeros, sampler.flush_bytes);
    status = status ? status : cudaMemset(sampler.zeros, 0, sampler.flush_bytes);
    status = status ? status : cudaMallocHost((void **)&sampler.pinned, sizeof(mailbox));
    status = status ? status : cudaEventCreate(&sampler.settled);
    for (int i = 0; i < PB_MAX_BATCH; i++) {
        status = status ? status : cudaEventCreate(&sampler.starts[i]);
        status = status ? status : cudaEventCreate(&sampler.stops[i]);
    }
    return status ? status : load_kernels();
}

const char *pb_sampler_close(void) {
    for (int i = 0; i < PB_MAX_BATCH; i++) {
        PB_CUDA(cudaEventDestroy(sampler.starts[i]));
        PB_CUDA(cudaEventDestroy(sampler.stops[i]));
    }
    PB_CUDA(cudaEventDestroy(sampler.settled));
    PB_CUDA(cudaFreeHost(sampler.pinned));
    PB_CUDA(cudaFree(sampler.zeros));
    return NULL;
}

static int draw_below(int limit) {
    return (int)(pb_noise(sampler.draws++) % (uint64_t)limit);
}

/* What a launch costs depends on its place in the driver's queue, by some 0.4 us with a period of
 * four launches, and what a coarse timer reads depends on where in a tick the sample starts. A
 * random number of spins of random length makes every batch meet all places and all phases. */
static void dither(void) {
    for (int spins = 1 + draw_below(MOST_SPINS); spins > 0; spins--) {
        pb_enqueue_spin(draw_below(MOST_SPIN_CYCLES), sampler.stream);
    }
}

static bool is_held(void) {
    return sampler.pinned->gate.ended != sampler.blockers;
}

static const char *enqueue_sample(const pb_variant *variant, const pb_job *job, bool cold, int at) {
    dither();
    if (cold) {
        pb_enqueue_demotion((pb_image_set){{job->in, job->aux, job->out}}, sampler.stream);
        pb_enqueue_flush(sampler.zeros, sampler.flush_bytes, sampler.stream);
    }
    /* Without an event before the start event, every fourth launch takes 0.8 us longer on Hopper.
     */
    PB_CUDA(cudaEventRecord(sampler.settled, sampler.stream));
    PB_CUDA(cudaEventRecord(sampler.starts[at], sampler.stream));
    if (at == 0 && sampler.blockers > 0) {
        sampler.futile_blocks = is_held() ? 0 : sampler.futile_blocks + 1;
    }
    PB_TRY(variant->launch(job));
    PB_TRY(pb_device_check_context(variant));
    PB_CUDA(cudaEventRecord(sampler.stops[at], sampler.stream));
    return NULL;
}

static void add_blocker(void) {
    pb_enqueue_blocker(&sampler.pinned->gate, ++sampler.blockers, sampler.stream);
    sampler.blocked_at_us = pb_now_us();
}

static void block(const pb_job *job) {
    sampler.stream = job->stream;
    sampler.pinned->gate.released = sampler.pinned->gate.ended = sampler.blockers = 0;
    if (sampler.futile_blocks < MOST_FUTILE_BLOCKS) {
        add_blocker();
    }
}

/* `cause` is that of a failure while the samples were enqueued, or NULL. */
static const char *release(const char *cause, int count, double *microseconds) {
    sampler.pinned->gate.released = 1;
    PB_TRY(cause ? cause : pb_device_finish());
    for (int i = 0; i < count; i++) {
        PB_TRY(pb_event_span(sampler.starts[i], sampler.stops[i], &microseconds[i]));
    }
    return NULL;
}

const char *pb_device_time(const pb_variant *variant, const pb_job *job, bool cold, int count,
                           double *microseconds) {
    const char *cause = NULL;
    block(job);
    for (int i = 0; i < count && !cause; i++) {
        /* A slow host would outlast one. A launch that waits for the card outlasts them all. */
        if (is_held() && pb_now_us() - sampler.blocked_at_us > RENEW_BLOCKER_US) {
            add_blocker();
        }
        cause = enqueue_sample(variant, job, cold, i);
        sampler.unheld += !is_held();
    }
    return release(cause, count, microseconds);
}

size_t pb_device_unheld(void) {
    return sampler.unheld;
}

static void enqueue_copy(pb_copy copy) {
    if (copy.bytes) {
        pb_enqueue_snapshot(copy.to, copy.from, copy.bytes, sampler.stream);
    }
}

const char *pb_device_audit(const pb_variant *variant, const pb_job *job, bool cold,
                            const pb_handover *handover, double *microseconds) {
    block(job);
    for (int i = 0; i < PB_HANDED_OVER; i++) {
        enqueue_copy(handover->before[i]);
    }
    const char *cause = enqueue_sample(variant, job, cold, 0);
    pb_copy kept = {0};
    cause = cause || !variant->keep ? cause : variant->keep(job, &kept);
    enqueue_copy(kept);
    enqueue_copy(handover->after);
    return release(cause, 1, microseconds);
}

const char *pb_device_spin(const pb_job *job) {
    pb_enqueue_spin(draw_below(job->radius), sampler.stream);
    return NULL;
}

const char *pb_device_watch(pb_sighting *seen) {
    const pb_watched *watched = &sampler.pinned->watched;
    pb_enqueue_watch(WATCH_NS, &sampler.pinned->watched, pb_context_stream());
    const bool listed = pb_nvml_sees_others();
    PB_TRY(pb_device_finish());
    const bool interrupted = watched->longest_gap > LEAST_TURN_NS;
    const double mhz = 1e3 * (double)watched->cycles / (double)watched->nanoseconds;
    *seen = (pb_sighting){listed || interrupted, interrupted ? 0 : (unsigned)lround(mhz)};
    return NULL;
}
