// The convolution as a neural network would run it: depthwise (a group for each channel), on
// channels-last data, in full single precision. Setup asks cuDNN's heuristics for the engines that
// can do that, and the harness races the first few. cuDNN does not clamp.
#include "kernels/common/scratch.cuh"
#include "kernels/conv/cudnn_graph.cuh"
#include "kernels/conv/window.cuh"

#include <algorithm>

// An engine that wants more is copying the image into another layout, and loses by that alone.
constexpr int64_t MAX_WORKSPACE_BYTES = 64 << 20;
constexpr size_t MAX_PLANS = 6;
constexpr cudnnDataType_t FLOATS = CUDNN_DATA_FLOAT;
enum : int64_t { INPUT_ID = 1, FILTER_ID, OUTPUT_ID };

// One handle serves every case, because making it loads the library's kernels.
static cudnnHandle_t handle;

struct peer {
    descriptor_pool pool;
    descriptor graph, pointers;
    std::vector<descriptor> plans;
    float *filter;
    void *workspace;
    int64_t workspace_bytes, alignment;
};

// Sizes and strides go in the order batch, channel, row, column, whatever the layout.
static const char *describe_tensor(peer *net, int64_t id, const int64_t (&sizes)[4],
                                   const int64_t (&strides)[4], descriptor *tensor) {
    return net->pool.build(CUDNN_BACKEND_TENSOR_DESCRIPTOR, tensor,
                           {{CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, &id},
                            {CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, &FLOATS},
                            {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, &net->alignment},
                            {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, sizes, 4},
                            {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, strides, 4}});
}

static const char *describe_image(peer *net, int64_t id, pb_image image, descriptor *tensor) {
    const int64_t row = (int64_t)(image.pitch / sizeof(float));
    return describe_tensor(net, id, {image.batch, image.channels, image.height, image.width},
                           {row * image.height, 1, row, image.channels}, tensor);
}

// Cross-correlation leaves the mask unflipped, and padding is zeros.
static const char *describe_window(peer *net, int radius, descriptor *window) {
    const cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
    const int64_t axes = 2;
    const int64_t ones[] = {1, 1};
    const int64_t padding[] = {radius, radius};
    return net->pool.build(
        CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, window,
        {{CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, &FLOATS},
         {CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, &mode},
         {CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, &axes},
         {CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, ones, axes},
         {CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, ones, axes},
         {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, padding, axes},
         {CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, padding, axes}});
}

// A filter of one input channel for each output channel is what makes the convolution depthwise.
static const char *describe_graph(peer *net, const pb_job *job) {
    const int64_t side = 2 * job->radius + 1;
    const float alpha = 1;
    const float beta = 0;
    descriptor in, filter, out, window, operation;
    PB_TRY(describe_image(net, INPUT_ID, job->in, &in));
    PB_TRY(describe_image(net, OUTPUT_ID, job->out, &out));
    PB_TRY(describe_tensor(net, FILTER_ID, {job->in.channels, 1, side, side},
                           {side * side, 1, side, 1}, &filter));
    PB_TRY(describe_window(net, job->radius, &window));
    PB_TRY(net->pool.build(
        CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, &operation,
        {{CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_TYPE_BACKEND_DESCRIPTOR, &in},
         {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, CUDNN_TYPE_BACKEND_DESCRIPTOR, &filter},
         {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, CUDNN_TYPE_BACKEND_DESCRIPTOR, &out},
         {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, CUDNN_TYPE_BACKEND_DESCRIPTOR,
          &window},
         {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, &alpha},
         {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, &beta}}));
    return net->pool.build(
        CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, &net->graph,
        {{CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, &operation},
         {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, &handle}});
}

// Tensor cores take floats as TF32, and the transforms round too coarsely for the tolerance.
static bool loses_precision(cudnnBackendNumericalNote_t note) {
    return note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE ||
           note == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS || note == CUDNN_NUMERICAL_NOTE_FFT ||
           note == CUDNN_NUMERICAL_NOTE_WINOGRAD;
}

// Adds a plan for this configuration of an engine, if it is precise, supported and frugal.
static const char *consider(peer *net, descriptor configuration) {
    descriptor engine, plan;
    cudnnBackendNumericalNote_t notes[CUDNN_NUMERICAL_NOTE_TYPE_COUNT];
    int64_t count = 0;
    PB_TRY(net->pool.create(CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine));
    PB_CUDNN(cudnnBackendGetAttribute(configuration, CUDNN_ATTR_ENGINECFG_ENGINE,
                                      CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &count, &engine));
    PB_CUDNN(cudnnBackendGetAttribute(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                      CUDNN_TYPE_NUMERICAL_NOTE, CUDNN_NUMERICAL_NOTE_TYPE_COUNT,
                                      &count, notes));
    if (std::any_of(notes, notes + count, loses_precision)) {
        return nullptr;
    }
    // The heuristics also name engines that turn out not to support the case.
    const char *unsupported = net->pool.build(
        CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, &plan,
        {{CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, CUDNN_TYPE_BACKEND_DESCRIPTOR, &configuration},
         {CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, &handle}});
    if (unsupported != nullptr) {
        return nullptr;
    }
    int64_t bytes = 0;
    PB_CUDNN(cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                                      CUDNN_TYPE_INT64, 1, &count, &bytes));
    if (bytes <= MAX_WORKSPACE_BYTES) {
        net->plans.push_back(plan);
        net->workspace_bytes = std::max(net->workspace_bytes, bytes);
    }
    return nullptr;
}

// Adds plans in the order that one of the heuristics ranks them, until the race is full.
static const char *gather_plans(peer *net, cudnnBackendHeurMode_t mode) {
    descriptor heuristic;
    int64_t count = 0;
    PB_TRY(net->pool.build(
        CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, &heuristic,
        {{CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, CUDNN_TYPE_BACKEND_DESCRIPTOR, &net->graph},
         {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, &mode}}));
    PB_CUDNN(cudnnBackendGetAttribute(heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                      CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, &count, nullptr));
    if (count == 0) {
        return nullptr;
    }
    std::vector<descriptor> ranked(count);
    for (descriptor &configuration : ranked) {
        PB_TRY(net->pool.create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, &configuration));
    }
    PB_CUDNN(cudnnBackendGetAttribute(heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                      CUDNN_TYPE_BACKEND_DESCRIPTOR, count, &count, ranked.data()));
    for (int64_t i = 0; i < count && net->plans.size() < MAX_PLANS; i++) {
        PB_TRY(consider(net, ranked[i]));
    }
    return nullptr;
}

static const char *bind_memory(peer *net, const pb_job *job) {
    PB_CUDA(cudaMalloc(&net->filter, job->in.channels * mask_bytes(job)));
    for (int c = 0; c < job->in.channels; c++) {
        PB_TRY(pb_upload(job, (char *)net->filter + c * mask_bytes(job), job->host_mask,
                         mask_bytes(job)));
    }
    PB_CUDA(cudaMalloc(&net->workspace, net->workspace_bytes));
    const int64_t ids[] = {INPUT_ID, FILTER_ID, OUTPUT_ID};
    void *const data[] = {job->in.data, net->filter, job->out.data};
    return net->pool.build(
        CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, &net->pointers,
        {{CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, ids, 3},
         {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, data, 3},
         {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, &net->workspace}});
}

static const char *refuses(const pb_job *job) {
    return pb_span_bytes(job->in) / sizeof(float) > INT32_MAX
               ? "cuDNN's engines cannot all index a tensor of 2^31 elements"
               : nullptr;
}

static const char *launch(const pb_job *job) {
    const peer *net = (const peer *)job->state;
    PB_CUDNN(cudnnBackendExecute(handle, net->plans[job->way], net->pointers));
    return nullptr;
}

static const char *setup(pb_job *job) {
    peer *net = new peer();
    job->state = net;
    net->alignment = job->choices.layout == PB_CROP ? sizeof(float) : sizeof(float4);
    if (handle == nullptr) {
        PB_CUDNN(cudnnCreate(&handle));
    }
    PB_CUDNN(cudnnSetStream(handle, job->stream));
    PB_TRY(describe_graph(net, job));
    PB_TRY(gather_plans(net, CUDNN_HEUR_MODE_A));
    if (net->plans.empty()) {
        PB_TRY(gather_plans(net, CUDNN_HEUR_MODE_FALLBACK));
    }
    if (net->plans.empty()) {
        return PB_SKIP "cuDNN has no single-precision engine for this card, size, pitch and mask";
    }
    return bind_memory(net, job);
}

static const char *way_name(const pb_job *job, int way) {
    static const char *const ranks[MAX_PLANS] = {"plan 1", "plan 2", "plan 3",
                                                 "plan 4", "plan 5", "plan 6"};
    return (size_t)way < ((const peer *)job->state)->plans.size() ? ranks[way] : nullptr;
}

static const char *teardown(pb_job *job) {
    const peer *net = (const peer *)job->state;
    const cudaError_t filter = cudaFree(net->filter);
    const cudaError_t workspace = cudaFree(net->workspace);
    delete net;
    PB_CUDA(filter);
    PB_CUDA(workspace);
    return nullptr;
}

PB_VARIANT(.op = "conv", .name = "cudnn",
           .idea = "cuDNN's fastest engine for a depthwise, channels-last convolution without TF32",
           .role = PB_PEER, .refuses = refuses, .setup = setup, .launch = launch,
           .teardown = teardown, .differs = {.note = "does not clamp", .unclamped = true},
           .way_name = way_name,
           .follows = PB_ANY_LAYOUT | PB_ANY_CLAMP | PB_ANY_LIKE | PB_ANY_BATCH)
