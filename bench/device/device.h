/* The device layer: all that the harness knows of CUDA, NVTX and NVML. One card is open at a time.
 * Functions that return `const char *` return NULL for success, or else the cause. */
#ifndef PB_DEVICE_H
#define PB_DEVICE_H

#include "bench/error.h"
#include "kernels/errors.h"
#include "kernels/variant.h"

/* The CUDA runtime's words for it, so variants report it without trying to. */
#define PB_OUT_OF_MEMORY "out of memory"

enum { PB_CARD_NAME_BYTES = 256, PB_MAX_BATCH = 32, PB_HANDED_OVER = 3 };

typedef struct {
    char name[PB_CARD_NAME_BYTES];
    char driver[96];
    char toolkit[32];
    pb_card card;
    size_t memory_bytes;
    struct CUstream_st *stream;
    struct CUstream_st *default_stream; /* the default stream, or one that is in order with it */
    bool has_timeout;                   /* on kernels, as where it drives a display */
    double tick_us;                     /* of the events' timer; left for the caller to measure */
    int index;
    int card_sms; /* all that it has; `card` counts those in use */
    /* 0 or empty where the driver does not say. */
    unsigned max_clock_mhz, power_limit_w;
    char pcie[32]; /* the most that the card and its slot allow, as "5.0 x16" */
} pb_device;

typedef enum { PB_GPU_PRESENT, PB_GPU_ABSENT, PB_GPU_BROKEN } pb_gpu_state;

/* Unless a GPU is present, `why` says why not and what to do. */
pb_gpu_state pb_device_count(int *count, pb_error *why);
const char *pb_device_name(int index, char name[PB_CARD_NAME_BYTES]);
bool pb_device_open(int index, pb_device *device, pb_error *error);
const char *pb_device_close(void);
/* Confines all later work to so many SMs, which the driver may round up, or with `card_sms` frees
 * it again. It changes the device's `card` and streams, unless it fails. The card must be idle. */
const char *pb_device_use_sms(pb_device *device, int sms);
/* After a variant's code has run: a reason to skip it, if it may have escaped from those SMs. */
const char *pb_device_check_context(const pb_variant *variant);

/* A user's CUDA code may launch on the default stream. */
static inline struct CUstream_st *pb_stream_for(const pb_device *device,
                                                const pb_variant *variant) {
    return variant->role == PB_USER && !variant->interpreted ? device->default_stream
                                                             : device->stream;
}

/* Device memory is aligned to PB_PITCH_ALIGN. Pinned memory is the host's. Either may be freed when
 * NULL; a failure to free shows in the next call that can report one. */
const char *pb_device_alloc(void **memory, size_t bytes);
void pb_device_free(void *memory);
const char *pb_pinned_alloc(void **memory, size_t bytes);
void pb_pinned_free(void *memory);

/* In any direction, after all that is enqueued, and finished on return. */
const char *pb_device_copy(void *to, const void *from, size_t bytes);
/* Fills device memory with the same noise every time: bytes, floats in [0, 1], or words below 256.
 */
const char *pb_device_decoy(void *memory, size_t bytes, pb_type type);
/* 64 bits that depend on every byte and its place. */
const char *pb_device_checksum(const void *memory, size_t bytes, uint64_t *sum);
/* Waits for all that is enqueued on any stream, and reports a launch that failed. */
const char *pb_device_finish(void);
/* Forgets the last failure. False when it was one that the CUDA context does not survive. */
bool pb_device_recover(void);

/* Times `count` launches on the job's stream, at most PB_MAX_BATCH, all enqueued before the first
 * one starts. */
const char *pb_device_time(const pb_variant *variant, const pb_job *job, bool cold, int count,
                           double *microseconds);

/* How many samples so far were enqueued while nothing held the card back, so that their times
 * include the host's. That happens to a launch that waits for the card. */
size_t pb_device_unheld(void);

typedef struct {
    pb_copy before[PB_HANDED_OVER], after;
} pb_handover;

/* Times one launch, with copies on its stream just before the start event and after the stop event.
 * The variant's `keep` adds one. The first of them runs only once `launch` has returned, or has
 * waited for some milliseconds. */
const char *pb_device_audit(const pb_variant *variant, const pb_job *job, bool cold,
                            const pb_handover *handover, double *microseconds);

/* A launch that keeps the card busy for a random number of cycles, below the job's radius. */
const char *pb_device_spin(const pb_job *job);

typedef struct {
    bool others;           /* another process has the card open, or took a turn on it */
    unsigned sm_clock_mhz; /* counted on the card, which NVML's figure need not be; 0: unknown */
} pb_sighting;

/* Watches the card for some milliseconds. */
const char *pb_device_watch(pb_sighting *seen);

/* The resources are those of the kernel with the most threads. Zero registers: they are unknown. */
typedef struct {
    int kernels;
    int registers;
    size_t shared_bytes;
    double occupancy;
    int blocks, warps; /* that one SM holds */
    char limit[32]; /* what keeps it from more: warps, registers, shared or blocks, joined by + */
    double grid;    /* its blocks */
} pb_launch_facts;

/* Looks at what a launch would enqueue, without running it. All zero where it cannot. */
pb_launch_facts pb_device_inspect(const pb_variant *variant, const pb_job *job);

/* Every reading is optional: 0, or an empty string, where the card does not give it. */
typedef struct {
    unsigned sm_clock_mhz;
    char throttle[128];
} pb_sensors;

pb_sensors pb_device_sensors(void);

typedef struct {
    double joules;
    double us; /* when it was read, from any origin */
} pb_energy_reading;

/* The card's energy counter, which moves about ten times a second. False where there is none. */
bool pb_device_energy(pb_energy_reading *reading);

/* NVTX ranges in the pixbench domain. They need no open card. */
void pb_range_push(const char *name);
void pb_range_pop(void);

#endif
