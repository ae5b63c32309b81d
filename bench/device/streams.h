/* The part of the device layer that has streams beside the card's own, events and
 * graphs. Functions that return `const char *` return NULL, or the cause. */
#ifndef PB_STREAMS_H
#define PB_STREAMS_H

#include "bench/device/device.h"

/* Each of the three may be destroyed when NULL. */
typedef struct CUstream_st pb_stream;
typedef struct CUevent_st pb_event;
typedef struct CUgraphExec_st pb_graph;

const char *pb_stream_create(pb_stream **stream);
void pb_stream_destroy(pb_stream *stream);
/* Enqueues a copy in any direction. */
const char *pb_stream_copy(void *to, const void *from, size_t bytes, pb_stream *stream);

const char *pb_event_create(pb_event **event);
void pb_event_destroy(pb_event *event);
const char *pb_event_record(pb_event *event, pb_stream *stream);
const char *pb_event_wait(pb_event *event);
/* Both must have happened. */
const char *pb_event_span(pb_event *from, pb_event *to, double *microseconds);

/* Of what `enqueue` puts on `stream`. The context must outlive the graph. */
const char *pb_graph_capture(pb_graph **graph, pb_stream *stream,
                             const char *(*enqueue)(const void *context), const void *context);
void pb_graph_destroy(pb_graph *graph);
const char *pb_graph_launch(pb_graph *graph, pb_stream *stream);

#endif
