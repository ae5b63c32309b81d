/* bench/device/streams.h on the fake device. Everything happens at once, and moves only the clock
 * of its stream. Each direction of PCIe carries one copy at a time. */
#include "bench/device/streams.h"

#include "tests/fake/device.h"

#include <math.h>
#include <stdlib.h>

struct CUstream_st {
    double us;
};

struct CUevent_st {
    double us;
};

struct CUgraphExec_st {
    const char *(*enqueue)(const void *context);
    const void *context;
};

void fake_spend(pb_stream *stream, double us) {
    stream->us = fmax(stream->us, fake.host_us) + us;
    fake.latest_us = fmax(fake.latest_us, stream->us);
}

const char *pb_stream_create(pb_stream **stream) {
    PB_TRY(pb_pinned_alloc((void **)stream, sizeof **stream));
    **stream = (pb_stream){0};
    return NULL;
}

void pb_stream_destroy(pb_stream *stream) {
    pb_pinned_free(stream);
}

const char *pb_stream_copy(void *to, const void *from, size_t bytes, pb_stream *stream) {
    double *busy_until = &fake.pcie_us[fake_is_on_card(to)];
    stream->us = fmax(stream->us, *busy_until);
    fake_spend(stream, (double)bytes / FAKE_PCIE_BYTES_PER_US);
    *busy_until = stream->us;
    return ++fake.copies == fake.lost_copy ? NULL : pb_device_copy(to, from, bytes);
}

const char *pb_event_create(pb_event **event) {
    return pb_pinned_alloc((void **)event, sizeof **event);
}

void pb_event_destroy(pb_event *event) {
    pb_pinned_free(event);
}

const char *pb_event_record(pb_event *event, pb_stream *stream) {
    fake_spend(stream, 0);
    event->us = stream->us;
    return NULL;
}

const char *pb_event_wait(pb_event *event) {
    fake.host_us = fmax(fake.host_us, event->us);
    return NULL;
}

const char *pb_event_span(pb_event *from, pb_event *to, double *microseconds) {
    *microseconds = to->us - from->us;
    return NULL;
}

const char *pb_graph_capture(pb_graph **graph, pb_stream *stream,
                             const char *(*enqueue)(const void *context), const void *context) {
    (void)stream;
    PB_TRY(pb_pinned_alloc((void **)graph, sizeof **graph));
    **graph = (pb_graph){enqueue, context};
    return NULL;
}

void pb_graph_destroy(pb_graph *graph) {
    pb_pinned_free(graph);
}

const char *pb_graph_launch(pb_graph *graph, pb_stream *stream) {
    (void)stream;
    return graph->enqueue(graph->context);
}
