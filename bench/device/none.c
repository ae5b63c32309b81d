/* The device layer of a build without nvcc: there is never a card, so only `cpu` runs. */
#include "bench/device/streams.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

static const char no_cuda[] = "this build has no CUDA: install the toolkit, or set CUDA_HOME, and "
                              "build again";

pb_gpu_state pb_device_count(int *count, pb_error *why) {
    *count = 0;
    pb_fail(why, "%s", no_cuda);
    return PB_GPU_ABSENT;
}

#define GIVES(value)                                                                               \
    {                                                                                              \
        return value;                                                                              \
    }

/* clang-format off */
bool pb_device_open(int index, pb_device *device, pb_error *error) GIVES(false)
const char *pb_device_name(int index, char name[PB_CARD_NAME_BYTES]) GIVES(no_cuda)
const char *pb_device_close(void) GIVES(no_cuda)
const char *pb_device_use_sms(pb_device *device, int sms) GIVES(no_cuda)
const char *pb_device_check_context(const pb_variant *variant) GIVES(no_cuda)
const char *pb_device_alloc(void **memory, size_t bytes) GIVES(no_cuda)
const char *pb_pinned_alloc(void **memory, size_t bytes) GIVES(no_cuda)
const char *pb_device_copy(void *to, const void *from, size_t bytes) GIVES(no_cuda)
const char *pb_device_decoy(void *memory, size_t bytes, pb_type type) GIVES(no_cuda)
const char *pb_device_checksum(const void *memory, size_t bytes, uint64_t *sum) GIVES(no_cuda)
const char *pb_device_finish(void) GIVES(no_cuda)
const char *pb_device_time(const pb_variant *variant, const pb_job *job, bool cold, int count,
                           double *microseconds) GIVES(no_cuda)
const char *pb_device_audit(const pb_variant *variant, const pb_job *job, bool cold,
                            const pb_handover *handover, double *microseconds) GIVES(no_cuda)
const char *pb_device_spin(const pb_job *job) GIVES(no_cuda)
const char *pb_device_watch(pb_sighting *seen) GIVES(no_cuda)
size_t pb_device_unheld(void) GIVES(0)
bool pb_device_recover(void) GIVES(false)
bool pb_device_energy(pb_energy_reading *reading) GIVES(false)
pb_sensors pb_device_sensors(void) GIVES((pb_sensors){0})
pb_launch_facts pb_device_inspect(const pb_variant *variant, const pb_job *job)
    GIVES((pb_launch_facts){0})
const char *pb_stream_create(pb_stream **stream) GIVES(no_cuda)
const char *pb_stream_copy(void *to, const void *from, size_t bytes, pb_stream *stream)
    GIVES(no_cuda)
const char *pb_event_create(pb_event **event) GIVES(no_cuda)
const char *pb_event_record(pb_event *event, pb_stream *stream) GIVES(no_cuda)
const char *pb_event_wait(pb_event *event) GIVES(no_cuda)
const char *pb_event_span(pb_event *from, pb_event *to, double *microseconds) GIVES(no_cuda)
const char *pb_graph_capture(pb_graph **graph, pb_stream *stream,
                             const char *(*enqueue)(const void *context), const void *context)
    GIVES(no_cuda)
const char *pb_graph_launch(pb_graph *graph, pb_stream *stream) GIVES(no_cuda)
void pb_stream_destroy(pb_stream *stream) {}
void pb_event_destroy(pb_event *event) {}
void pb_graph_destroy(pb_graph *graph) {}
void pb_device_free(void *memory) {}
void pb_pinned_free(void *memory) {}
void pb_range_push(const char *name) {}
void pb_range_pop(void) {}
/* clang-format on */

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
