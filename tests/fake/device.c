#include "tests/fake/device.h"

#include "ref/noise.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BLOCKS = 64, UNINITIALISED = 0xcd, FAKE_MHZ = 2000 };

fake_device fake;

static struct {
    void *memory;
    size_t bytes;
} blocks[MAX_BLOCKS];

void fake_reset(void) {
    fake = (fake_device){.cards = 1, .memory_bytes = 256 << 20, .opened = -1};
}

void assert_fake_is_released(void) {
    assert_int_equal(fake.allocations, 0);
    assert_int_equal(fake.bytes_held, 0);
    assert_int_equal(fake.depth, 0);
    assert_false(fake.is_open);
}

static const char *call(void) {
    assert_true(fake.is_open);
    if (++fake.calls == fake.failing_call) {
        return FAKE_FAULT;
    }
    return fake.crashed ? FAKE_CRASH : NULL;
}

pb_gpu_state pb_device_count(int *count, pb_error *why) {
    *count = fake.state == PB_GPU_PRESENT ? fake.cards : 0;
    pb_fail(why, fake.state == PB_GPU_BROKEN ? "the driver is broken" : "no GPU");
    return fake.state;
}

const char *pb_device_name(int index, char name[PB_CARD_NAME_BYTES]) {
    snprintf(name, PB_CARD_NAME_BYTES, FAKE_CARD_NAME " %d", index);
    return NULL;
}

bool pb_device_open(int index, pb_device *device, pb_error *error) {
    assert_in_range(index, 0, fake.cards - 1);
    *device = (pb_device){.driver = "driver 1",
                          .toolkit = "toolkit 2",
                          .card = {90, FAKE_SMS, 48 << 10, FAKE_L2_BYTES},
                          .memory_bytes = fake.memory_bytes,
                          .has_timeout = fake.has_timeout,
                          .index = index,
                          .card_sms = FAKE_SMS,
                          .max_clock_mhz = FAKE_MHZ,
                          .power_limit_w = 300,
                          .pcie = "4.0 x8"};
    pb_device_name(index, device->name);
    fake.opened = index;
    fake.is_open = true;
    const char *cause = call();
    fake.is_open = !cause;
    return !cause || pb_fail(error, "%s", cause);
}

const char *pb_device_close(void) {
    const char *cause = call();
    fake.is_open = false;
    return cause;
}

/* SMs come in pairs. */
const char *pb_device_use_sms(pb_device *device, int sms) {
    assert_in_range(sms, 1, FAKE_SMS);
    if (!fake.has_green_contexts && sms != FAKE_SMS) {
        return "no green contexts";
    }
    device->card.multiprocessors = sms + sms % 2;
    return NULL;
}

const char *pb_device_check_context(const pb_variant *variant) {
    (void)variant;
    return NULL;
}

static int block_of(const void *memory) {
    for (int i = 0; i < MAX_BLOCKS; i++) {
        if (blocks[i].memory == memory) {
            return i;
        }
    }
    abort(); /* too many, or not device memory */
}

bool fake_is_on_card(const void *memory) {
    bool found = false;
    for (int i = 0; i < MAX_BLOCKS; i++) {
        found |= blocks[i].memory == memory;
    }
    return found;
}

/* The size is exact, so that the sanitizer sees an access beyond it. */
const char *pb_device_alloc(void **memory, size_t bytes) {
    PB_TRY(call());
    if (bytes > fake.memory_bytes - fake.bytes_held ||
        posix_memalign(memory, PB_PITCH_ALIGN, bytes) != 0) {
        return PB_OUT_OF_MEMORY;
    }
    const int block = block_of(NULL);
    blocks[block].memory = memset(*memory, UNINITIALISED, bytes);
    blocks[block].bytes = bytes;
    fake.bytes_held += bytes;
    fake.allocations++;
    return NULL;
}

void pb_device_free(void *memory) {
    if (memory) {
        const int block = block_of(memory);
        fake.bytes_held -= blocks[block].bytes;
        blocks[block].memory = NULL;
    }
    pb_pinned_free(memory);
}

const char *pb_pinned_alloc(void **memory, size_t bytes) {
    PB_TRY(call());
    *memory = malloc(bytes);
    fake.allocations += *memory != NULL;
    return *memory ? NULL : PB_OUT_OF_MEMORY;
}

void pb_pinned_free(void *memory) {
    fake.allocations -= memory != NULL;
    free(memory);
}

const char *pb_device_copy(void *to, const void *from, size_t bytes) {
    PB_TRY(call());
    memcpy(to, from, bytes);
    return NULL;
}

const char *pb_device_decoy(void *memory, size_t bytes, pb_type type) {
    PB_TRY(call());
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++) {
        const uint32_t bits = (uint32_t)pb_noise(~i);
        if (type == PB_F32) {
            ((float *)memory)[i] = (float)(bits % 256) / 255;
        } else {
            ((uint32_t *)memory)[i] = type == PB_U8 ? bits : bits % 256;
        }
    }
    for (size_t i = bytes - bytes % sizeof(uint32_t); i < bytes; i++) {
        ((uint8_t *)memory)[i] = (uint8_t)pb_noise(~i);
    }
    return NULL;
}

const char *pb_device_checksum(const void *memory, size_t bytes, uint64_t *sum) {
    PB_TRY(call());
    *sum = 0;
    for (size_t i = 0; i < bytes / sizeof *sum; i++) {
        *sum = pb_noise(*sum ^ ((const uint64_t *)memory)[i]);
    }
    for (size_t i = bytes - bytes % sizeof *sum; i < bytes; i++) {
        *sum = pb_noise(*sum ^ ((const uint8_t *)memory)[i]);
    }
    return NULL;
}

const char *pb_device_finish(void) {
    PB_TRY(call());
    fake.host_us = fake.latest_us;
    const char *cause = fake.launch_error;
    fake.launch_error = NULL;
    return cause;
}

bool pb_device_recover(void) {
    fake.launch_error = NULL;
    return !fake.crashed;
}

/* A sample starts anywhere within a tick. */
static double read_timer(double us) {
    const double phase = random_below(1000) / 1000.0;
    return fake.tick_us > 0 ? floor(us / fake.tick_us + phase) * fake.tick_us : us;
}

static double sample(const pb_variant *variant, const pb_job *job, bool cold) {
    return read_timer(fake.time_us ? fake.time_us(variant, job, cold) : FAKE_US);
}

const char *pb_device_spin(const pb_job *job) {
    (void)job;
    return NULL;
}

const char *pb_device_time(const pb_variant *variant, const pb_job *job, bool cold, int count,
                           double *microseconds) {
    PB_TRY(call());
    assert_in_range(count, 1, PB_MAX_BATCH);
    for (int i = 0; i < count; i++) {
        if (variant->launch == pb_device_spin) {
            const double us = 3 + (double)random_below(job->radius) / FAKE_MHZ;
            microseconds[i] = fake.tick_us > 0 ? read_timer(us) : 0;
        } else {
            microseconds[i] = sample(variant, job, cold);
            fake.cold_samples += cold;
            fake.warm_samples += !cold;
            fake.unheld += fake.waits;
        }
    }
    return NULL;
}

size_t pb_device_unheld(void) {
    return fake.unheld;
}

static void copy(pb_copy c) {
    if (c.bytes) {
        memcpy(c.to, c.from, c.bytes);
    }
}

const char *pb_device_audit(const pb_variant *variant, const pb_job *job, bool cold,
                            const pb_handover *handover, double *microseconds) {
    PB_TRY(call());
    PB_TRY(fake.on_own_stream ? variant->launch(job) : NULL);
    for (int i = 0; i < PB_HANDED_OVER; i++) {
        copy(handover->before[i]);
    }
    PB_TRY(fake.on_own_stream ? NULL : variant->launch(job));
    pb_copy kept = {0};
    PB_TRY(variant->keep ? variant->keep(job, &kept) : NULL);
    copy(kept);
    copy(handover->after);
    fake.auditing = true;
    *microseconds = sample(variant, job, cold);
    fake.auditing = false;
    return pb_device_finish();
}

const char *pb_device_watch(pb_sighting *seen) {
    *seen = (pb_sighting){fake.contended && fake.contended(), fake.counted_mhz};
    return call();
}

pb_launch_facts pb_device_inspect(const pb_variant *variant, const pb_job *job) {
    (void)variant, (void)job;
    return (pb_launch_facts){1, FAKE_REGISTERS, 512, 0.75, 6, 48, "shared", fake.grid};
}

pb_sensors pb_device_sensors(void) {
    return fake.sensors ? fake.sensors() : (pb_sensors){0};
}

double fake_200_watts(double us) {
    return 1e6 + 4 * floor(us / 20000);
}

/* Its clock moves with each reading, so a busy host changes no power. */
bool pb_device_energy(pb_energy_reading *reading) {
    static double us;
    us += 500;
    *reading = (pb_energy_reading){.joules = fake.joules_at ? fake.joules_at(us) : 0, .us = us};
    return fake.joules_at != NULL;
}

static void log_range(const char *name, char bracket) {
    const size_t used = strlen(fake.ranges);
    snprintf(fake.ranges + used, sizeof fake.ranges - used, "%s%c", name, bracket);
}

void pb_range_push(const char *name) {
    fake.depth++;
    log_range(name, '(');
}

void pb_range_pop(void) {
    assert_true(fake.depth-- > 0);
    log_range("", ')');
}
