/* bench/device/device.h on the host's memory, with scripted times. A variant for it is a C function
 * that does its work at once. */
#ifndef PB_FAKE_DEVICE_H
#define PB_FAKE_DEVICE_H

#include "bench/device/streams.h"

#define FAKE_CARD_NAME "Fake GPU"
#define FAKE_FAULT "a scripted fault"
#define FAKE_CRASH "an illegal memory access was encountered"

enum { FAKE_US = 100, FAKE_L2_BYTES = 4096, FAKE_REGISTERS = 24, FAKE_PCIE_BYTES_PER_US = 2 };
enum { FAKE_SMS = 4 };

typedef struct {
    /* The script. */
    pb_gpu_state state;
    int cards;
    size_t memory_bytes;
    bool has_timeout, has_green_contexts;
    double grid;             /* the blocks of every launch; 0: unknown */
    double tick_us;          /* of the timer; 0: it is exact */
    bool (*contended)(void); /* NULL: never */
    /* The next sample. NULL: FAKE_US. */
    double (*time_us)(const pb_variant *variant, const pb_job *job, bool cold);
    pb_sensors (*sensors)(void);    /* NULL: none */
    double (*joules_at)(double us); /* NULL: no counter */
    bool waits;                     /* every launch waits for the card */
    unsigned counted_mhz;
    int failing_call; /* this one of `calls`, from 1, returns FAKE_FAULT */
    int lost_copy;    /* this one of `copies`, from 1, does nothing */

    /* Set by a variant. The first is reported once, and the second for ever. */
    const char *launch_error;
    bool crashed;
    bool
        on_own_stream; /* from setup to teardown: an audit's launch runs before its input arrives */

    /* What has happened. */
    int opened; /* the card's index, or -1 */
    bool is_open;
    int calls; /* those that can fail */
    int allocations;
    size_t bytes_held;
    int launches;                   /* counted by the variants; timing launches nothing */
    int cold_samples, warm_samples; /* not counting audited ones */
    size_t unheld;
    int copies;                /* on streams */
    double host_us, latest_us; /* what the host has waited for, and the clock furthest on */
    double pcie_us[2];         /* when the last download ends, and the last upload */
    bool auditing;             /* the sample in hand is an audited one */
    int depth;                 /* of the open ranges */
    char ranges[4096];         /* the first of them, as "outer(inner())" */
} fake_device;

extern fake_device fake;

/* One working card that nothing has used. */
void fake_reset(void);

/* A kernel takes so long on that stream. */
void fake_spend(pb_stream *stream, double us);
bool fake_is_on_card(const void *memory);
/* For `joules_at`: 200 W, shown in steps of 20 ms. */
double fake_200_watts(double us);

/* No memory is held, no range is open, and the card is closed. */
void assert_fake_is_released(void);

#endif
