/* A failure to destroy shows in the next pb_device_finish, as the runtime's last error. */
#include "bench/device/cuda.h"
#include "bench/device/streams.h"

const char *pb_stream_create(pb_stream **stream) {
    PB_CUDA(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
    return NULL;
}

void pb_stream_destroy(pb_stream *stream) {
    (void)(stream && cudaStreamDestroy(stream));
}

const char *pb_stream_copy(void *to, const void *from, size_t bytes, pb_stream *stream) {
    PB_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    return NULL;
}

const char *pb_event_create(pb_event **event) {
    PB_CUDA(cudaEventCreate(event));
    return NULL;
}

void pb_event_destroy(pb_event *event) {
    (void)(event && cudaEventDestroy(event));
}

const char *pb_event_record(pb_event *event, pb_stream *stream) {
    PB_CUDA(cudaEventRecord(event, stream));
    return NULL;
}

const char *pb_event_wait(pb_event *event) {
    PB_CUDA(cudaEventSynchronize(event));
    return NULL;
}

const char *pb_event_span(pb_event *from, pb_event *to, double *microseconds) {
    float milliseconds = 0;
    PB_CUDA(cudaEventElapsedTime(&milliseconds, from, to));
    *microseconds = 1e3 * milliseconds;
    return NULL;
}

const char *pb_graph_capture(pb_graph **graph, pb_stream *stream,
                             const char *(*enqueue)(const void *context), const void *context) {
    cudaGraph_t captured = NULL;
    PB_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    const char *cause = enqueue(context);
    cudaError_t status = cudaStreamEndCapture(stream, &captured);
    status = status || cause ? status : cudaGraphInstantiateWithFlags(graph, captured, 0);
    (void)(captured && cudaGraphDestroy(captured));
    PB_TRY(cause);
    PB_CUDA(status);
    return NULL;
}

void pb_graph_destroy(pb_graph *graph) {
    (void)(graph && cudaGraphExecDestroy(graph));
}

const char *pb_graph_launch(pb_graph *graph, pb_stream *stream) {
    PB_CUDA(cudaGraphLaunch(graph, stream));
    return NULL;
}
