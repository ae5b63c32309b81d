/* libpixbench as a caller meets it, on a card. `library TEST DEVICE` exits 0 if the test passes.
 * --check covers each definition; these cover buffers, streams, threads, graphs and errors. */
#include "bench/verify/compare.h"
#include "kernels/lib/pixbench.h"
#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/gauss.h"
#include "ref/gray.h"
#include "ref/histeq.h"
#include "ref/hsv.h"
#include "ref/noise.h"
#include "ref/radial.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define CUDA(call) REQUIRE((call) == cudaSuccess)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { FILL = 0xa5, THREADS = 4 };

static int card;
static _Thread_local char context[256];

static _Noreturn void fail(const char *text, int line) {
    fprintf(stderr, "line %d: %s\n%s\nlibrary: %s; runtime: %s\n", line, text, context,
            pix_last_message(), cudaGetErrorString(cudaGetLastError()));
    exit(1);
}

static int draw(uint64_t *seed, int count) {
    return (int)(pb_noise((*seed)++) % (unsigned)count);
}

/* A plan, with noise for it on the host and the right result. */
typedef struct {
    const pb_op *op;
    pix_desc desc;
    pix_plan *plan;
    pb_args args;
    float mask[PB_MAX_MASK_WEIGHTS];
} trial;

static pb_image image_of(pb_image all, int index, int batch) {
    all.planes /= batch;
    all.data = pb_row_u8(all, index * all.planes * all.height);
    return all;
}

static void fill(trial *t, uint64_t seed) {
    const int batch = t->desc.batch;
    const bool colour = t->desc.op == PIX_HISTOGRAM && t->desc.type == PIX_F32;
    pb_image image = pb_shape(PB_U8, t->desc.width, t->desc.height, colour ? 3 : t->desc.channels);
    REQUIRE(pb_image_alloc(&image));
    for (int i = 0; i < batch; i++) {
        pb_args one = t->args;
        one.in = image_of(one.in, i, batch);
        one.out = image_of(one.out, i, batch);
        uint8_t *bytes = t->op->derive ? image.data : one.in.data;
        for (size_t at = 0; at < pb_image_bytes(image); at++) {
            bytes[at] = (uint8_t)draw(&seed, 256 - 40 * (i % 4));
        }
        REQUIRE(!t->op->derive || t->op->derive(image, &one));
        REQUIRE(t->op->reference(&one));
    }
    pb_image_free(&image);
}

static trial *begin(pix_desc desc, uint64_t seed) {
    static const pb_op *const ops[] = {
        NULL,          &pb_op_blur,   &pb_op_gauss,   &pb_op_conv,   &pb_op_gray, &pb_op_histogram,
        &pb_op_histeq, &pb_op_radial, &pb_op_rgb2hsv, &pb_op_hsv2rgb};
    trial *t = calloc(1, sizeof *t);
    REQUIRE(t != NULL);
    t->op = ops[desc.op];
    const bool colour = desc.op == PIX_HISTOGRAM && desc.type == PIX_F32;
    const pb_image image = pb_shape(PB_U8, desc.width, desc.height, colour ? 3 : desc.channels);
    t->args = (pb_args){image, .out = image, .radius = desc.radius, .mask = t->mask,
                        .choices.border = (pb_border)desc.border};
    if (t->op->shapes) {
        t->op->shapes(image, &t->args);
    }
    t->args.in.planes *= desc.batch;
    t->args.out.planes *= desc.batch;
    REQUIRE(pb_image_alloc(&t->args.in) && pb_image_alloc(&t->args.out));
    for (int i = 0; desc.op == PIX_CONV && i < pb_mask_weights(desc.radius); i++) {
        t->mask[i] = (float)draw(&seed, 100) / 50 / (float)pb_mask_weights(desc.radius);
    }
    desc.size = sizeof desc;
    desc.weights = desc.op == PIX_CONV ? t->mask : NULL;
    t->desc = desc;
    snprintf(context, sizeof context, "%s, %d of %dx%d, %d channels, radius %d, border %d",
             t->op->name, desc.batch, desc.width, desc.height, desc.channels, desc.radius,
             desc.border);
    REQUIRE(pix_plan_create(&t->plan, &desc) == PIX_OK);
    t->desc.choice = 1 + draw(&seed, pix_plan_choices(t->plan));
    pix_plan_destroy(t->plan);
    REQUIRE(pix_plan_create(&t->plan, &t->desc) == PIX_OK);
    REQUIRE(pix_plan_choice(t->plan) == t->desc.choice);
    fill(t, seed);
    return t;
}

static void end(trial *t) {
    pix_plan_destroy(t->plan);
    pb_image_free(&t->args.in);
    pb_image_free(&t->args.out);
    free(t);
}

/* Images in an allocation that ends with their last byte, and its copy on the host. */
typedef struct {
    pb_image shape;
    uint8_t *memory, *host;
    size_t bytes, offset, pitch, stride;
} buffer;

static buffer allocate(pb_image shape, uint64_t *seed) {
    const size_t sample = pb_sample_bytes(shape.type);
    const size_t step = draw(seed, 2) ? sample : 16;
    const size_t row =
        (pb_row_bytes(shape) + step - 1) / step * step + step * (size_t)draw(seed, 3);
    buffer b = {shape, .offset = step * (size_t)draw(seed, 17), .pitch = row};
    if (draw(seed, 3)) {
        b.stride = row * (size_t)shape.height + step * (size_t)draw(seed, 5);
    } else {
        b.stride = row;
        b.pitch = row * (size_t)shape.planes;
    }
    b.bytes = b.offset + (size_t)(shape.planes - 1) * b.stride +
              (size_t)(shape.height - 1) * b.pitch + pb_row_bytes(shape);
    b.host = malloc(b.bytes);
    REQUIRE(b.host != NULL);
    CUDA(cudaMalloc((void **)&b.memory, b.bytes));
    return b;
}

static void release(const buffer *b) {
    CUDA(cudaFree(b->memory));
    free(b->host);
}

static uint8_t *host_row(const buffer *b, int row) {
    return b->host + b->offset + (size_t)(row / b->shape.height) * b->stride +
           (size_t)(row % b->shape.height) * b->pitch;
}

/* With no pixels, all of it is FILL. */
static void upload(const buffer *b, const pb_image *pixels, cudaStream_t stream) {
    memset(b->host, FILL, b->bytes);
    for (int row = 0; pixels && row < (int)pb_row_count(*pixels); row++) {
        memcpy(host_row(b, row), pb_row_u8(*pixels, row), pb_row_bytes(*pixels));
    }
    CUDA(cudaMemcpyAsync(b->memory, b->host, b->bytes, cudaMemcpyHostToDevice, stream));
    CUDA(cudaStreamSynchronize(stream));
}

static pix_status run(const trial *t, const buffer *in, const buffer *out, cudaStream_t stream) {
    return pix_run_strided(t->plan, in->memory + in->offset, in->pitch, in->stride,
                           out->memory + out->offset, out->pitch, out->stride, stream);
}

static void verify(const trial *t, const buffer *out, cudaStream_t stream) {
    CUDA(cudaMemcpyAsync(out->host, out->memory, out->bytes, cudaMemcpyDeviceToHost, stream));
    CUDA(cudaStreamSynchronize(stream));
    const pb_rules rules = pb_rules_for(t->op, &t->args, &(pb_variant){0});
    const int rows = (int)pb_row_count(out->shape);
    const int each = rows / t->desc.batch;
    pb_judgement judgement = {0};
    for (int row = 0; row < rows; row++) {
        pb_compare_rows(&rules, image_of(t->args.out, row / each, t->desc.batch), row % each, 1,
                        host_row(out, row), 0, &judgement.difference);
        memset(host_row(out, row), FILL, pb_row_bytes(out->shape));
    }
    for (size_t at = 0; at < out->bytes; at++) {
        judgement.difference.stray_bytes += out->host[at] != FILL;
    }
    pb_pass_judgement(&rules, &judgement);
    if (!judgement.right) {
        fail(judgement.reason, __LINE__);
    }
}

static const pix_desc kinds[] = {
    {.op = PIX_BLUR, .channels = 1, .radius = 3},
    {.op = PIX_BLUR, .channels = 3, .radius = 11, .border = PIX_BORDER_REFLECT101},
    {.op = PIX_BLUR, .channels = 4, .radius = 70, .border = PIX_BORDER_REFLECT},
    {.op = PIX_BLUR, .channels = 3, .radius = 40},
    {.op = PIX_GAUSS, .channels = 4, .radius = 2},
    {.op = PIX_GAUSS, .channels = 3, .radius = 50, .border = PIX_BORDER_ZERO},
    {.op = PIX_GAUSS, .channels = 1, .radius = 150, .border = PIX_BORDER_REFLECT},
    {.op = PIX_CONV, .channels = 3, .radius = 2},
    {.op = PIX_CONV, .channels = 4, .radius = 6},
    {.op = PIX_CONV, .channels = 1, .radius = 9, .border = PIX_BORDER_REPLICATE},
    {.op = PIX_GRAY, .channels = 3},
    {.op = PIX_HISTOGRAM, .channels = 1},
    {.op = PIX_HISTOGRAM, .channels = 1, .type = PIX_F32},
    {.op = PIX_HISTEQ, .channels = 1},
    {.op = PIX_HISTEQ, .channels = 3},
    {.op = PIX_RADIAL, .channels = 3, .radius = 3},
    {.op = PIX_RADIAL, .channels = 4, .radius = 2},
    {.op = PIX_RADIAL, .channels = 3, .radius = 9},
    {.op = PIX_RADIAL, .channels = 4, .radius = 9},
    {.op = PIX_RGB2HSV, .channels = 3},
    {.op = PIX_HSV2RGB, .channels = 3},
};

static trial *begin_kind(int kind, uint64_t *seed) {
    pix_desc desc = kinds[kind % COUNT(kinds)];
    desc.width = 1 + draw(seed, draw(seed, 3) ? 900 : 40);
    desc.height = 1 + draw(seed, 70);
    desc.batch = 1 + draw(seed, 3);
    return begin(desc, pb_noise(*seed));
}

/* One plan meets frame after frame, each in other buffers with another pitch and alignment. */
static void run_frames(int kind, uint64_t *seed, cudaStream_t stream) {
    trial *t = begin_kind(kind, seed);
    for (int frame = 0; frame < 3; frame++) {
        const bool in_place = t->desc.op == PIX_HISTEQ && frame == 1;
        const buffer in = allocate(t->args.in, seed);
        const buffer out = allocate(t->args.out, seed);
        upload(&in, &t->args.in, stream);
        upload(&out, NULL, stream);
        REQUIRE(run(t, &in, in_place ? &in : &out, stream) == PIX_OK);
        verify(t, in_place ? &in : &out, stream);
        release(&in);
        release(&out);
        fill(t, pb_noise(*seed));
    }
    end(t);
}

static void test_buffers(void) {
    uint64_t seed = 1;
    for (int kind = 0; kind < 4 * COUNT(kinds); kind++) {
        run_frames(kind, &seed, NULL);
    }
}

static void *run_thread(void *first_seed) {
    cudaStream_t stream = NULL;
    CUDA(cudaSetDevice(card));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int kind = 0; kind < COUNT(kinds); kind++) {
        run_frames(kind, first_seed, stream);
    }
    CUDA(cudaStreamDestroy(stream));
    return NULL;
}

static void test_threads(void) {
    pthread_t threads[THREADS];
    uint64_t seeds[THREADS];
    for (int i = 0; i < THREADS; i++) {
        seeds[i] = (uint64_t)i << 32;
        REQUIRE(pthread_create(&threads[i], NULL, run_thread, &seeds[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    }
}

/* Two plans of one kind that differ in their mask or radius, each with a stream and buffers. */
typedef struct {
    trial *t;
    buffer in, out;
    cudaStream_t stream;
} side;

static void with_two_plans(void (*use)(side *two)) {
    uint64_t seed = 2;
    for (int kind = 0; kind < COUNT(kinds); kind++) {
        side two[2];
        for (int i = 0; i < 2; i++) {
            pix_desc desc = kinds[kind];
            desc.width = 1366 - i;
            desc.height = 200;
            desc.batch = 1;
            desc.radius += desc.radius > 0 && desc.op != PIX_CONV ? i : 0;
            two[i].t = begin(desc, pb_noise(seed++));
            two[i].in = allocate(two[i].t->args.in, &seed);
            two[i].out = allocate(two[i].t->args.out, &seed);
            CUDA(cudaStreamCreateWithFlags(&two[i].stream, cudaStreamNonBlocking));
            upload(&two[i].in, &two[i].t->args.in, two[i].stream);
            upload(&two[i].out, NULL, two[i].stream);
        }
        use(two);
        for (int i = 0; i < 2; i++) {
            verify(two[i].t, &two[i].out, two[i].stream);
            CUDA(cudaStreamDestroy(two[i].stream));
            release(&two[i].in);
            release(&two[i].out);
            end(two[i].t);
        }
    }
}

static void CUDART_CB hold(void *released) {
    while (!atomic_load((atomic_bool *)released)) {
    }
}

static void fork_from(cudaStream_t first, cudaStream_t second) {
    cudaEvent_t event = NULL;
    CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    CUDA(cudaEventRecord(event, first));
    CUDA(cudaStreamWaitEvent(second, event, 0));
    CUDA(cudaEventDestroy(event));
}

/* Both streams are held until all runs are enqueued, so a run that waited would never return. */
static void on_held_streams(side *two) {
    atomic_bool released = false;
    CUDA(cudaLaunchHostFunc(two[0].stream, hold, &released));
    fork_from(two[0].stream, two[1].stream);
    for (int i = 0; i < 40; i++) {
        REQUIRE(run(two[i % 2].t, &two[i % 2].in, &two[i % 2].out, two[i % 2].stream) == PIX_OK);
    }
    atomic_store(&released, true);
    CUDA(cudaDeviceSynchronize());
}

/* A capture in this mode fails if anything allocates. The replays get new frames. */
static void in_a_graph(side *two) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    CUDA(cudaStreamBeginCapture(two[0].stream, cudaStreamCaptureModeGlobal));
    fork_from(two[0].stream, two[1].stream);
    for (int i = 0; i < 2; i++) {
        REQUIRE(run(two[i].t, &two[i].in, &two[i].out, two[i].stream) == PIX_OK);
    }
    fork_from(two[1].stream, two[0].stream);
    CUDA(cudaStreamEndCapture(two[0].stream, &graph));
    CUDA(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    for (int replay = 0; replay < 3; replay++) {
        for (int i = 0; i < 2; i++) {
            fill(two[i].t, pb_noise((uint64_t)replay * 2 + (uint64_t)i));
            upload(&two[i].in, &two[i].t->args.in, two[0].stream);
        }
        CUDA(cudaGraphLaunch(ready, two[0].stream));
    }
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaGraphExecDestroy(ready));
    CUDA(cudaGraphDestroy(graph));
}

static void test_streams(void) {
    with_two_plans(on_held_streams);
}

static void test_graph(void) {
    with_two_plans(in_a_graph);
}

static buffer pitched(pb_image shape) {
    buffer b = {shape, .pitch = (pb_row_bytes(shape) + 15) / 16 * 16};
    b.bytes = b.stride = b.pitch * (size_t)shape.height;
    b.host = malloc(b.bytes);
    REQUIRE(b.host != NULL);
    CUDA(cudaMalloc((void **)&b.memory, b.bytes));
    return b;
}

/* Calls use(t, in, out) with each of the choices that a description has. */
static void with_each_choice(pix_desc desc, void (*use)(trial *, const buffer *, const buffer *)) {
    trial *t = begin(desc, 3);
    const buffer in = pitched(t->args.in);
    const buffer out = pitched(t->args.out);
    for (t->desc.choice = 1; t->desc.choice <= pix_plan_choices(t->plan); t->desc.choice++) {
        pix_plan_destroy(t->plan);
        REQUIRE(pix_plan_create(&t->plan, &t->desc) == PIX_OK);
        snprintf(context, sizeof context, "%s, radius %d", pix_plan_method(t->plan), desc.radius);
        use(t, &in, &out);
    }
    release(&in);
    release(&out);
    end(t);
}

/* Noise times `scale`, and one sample of `odd`. That one must reach its own windows and no others,
 * and all else be as accurate for its size as FP32 would have it. */
static void convolve_odd_samples(trial *t, const buffer *in, const buffer *out) {
    static const float cases[][2] = {{65535, 65535}, {1e9F, 0},     {1e-3F, 0}, {1e-9F, 0},
                                     {1, NAN},       {1, INFINITY}, {1, -3e38F}};
    enum { X = 170, Y = 37 };
    const pb_image pixels = t->args.in;
    t->args.choices.clamp = PB_CLAMP_OFF;
    for (int c = 0; c < COUNT(cases); c++) {
        uint64_t seed = 4;
        for (size_t i = 0; i < pb_image_bytes(pixels) / sizeof(float); i++) {
            ((float *)pixels.data)[i] = cases[c][0] * (float)(draw(&seed, 2001) - 1000) / 1000;
        }
        pb_row_f32(pixels, Y)[X] = cases[c][1];
        REQUIRE(t->op->reference(&t->args));
        upload(in, &pixels, NULL);
        REQUIRE(run(t, in, out, NULL) == PIX_OK);
        CUDA(cudaMemcpy(out->host, out->memory, out->bytes, cudaMemcpyDeviceToHost));
        for (int i = 0; i < pixels.width * pixels.height; i++) {
            const int x = i % pixels.width;
            const int y = i / pixels.width;
            const float got = ((const float *)host_row(out, y))[x];
            const float right = pb_row_f32(t->args.out, y)[x];
            const bool reached = abs(x - X) <= t->desc.radius && abs(y - Y) <= t->desc.radius;
            REQUIRE(reached && !isfinite(cases[c][1])
                        ? !isfinite(got)
                        : fabsf(got - right) <= 1e-5F * fmaxf(cases[c][0], fabsf(right)));
        }
    }
}

static void test_floats(void) {
    for (int radius = 7; radius <= 11; radius += 4) {
        with_each_choice((pix_desc){.op = PIX_CONV,
                                    .width = 500,
                                    .height = 90,
                                    .channels = 1,
                                    .batch = 1,
                                    .radius = radius,
                                    .clamp = PIX_CLAMP_OFF},
                         convolve_odd_samples);
    }
}

static void *run_as_first_call(void *one) {
    const side *s = one;
    REQUIRE(run(s->t, &s->in, &s->out, NULL) == PIX_OK);
    return NULL;
}

static void run_in_new_thread(trial *t, const buffer *in, const buffer *out) {
    side one = {.t = t, .in = *in, .out = *out};
    pthread_t thread;
    upload(in, &t->args.in, NULL);
    upload(out, NULL, NULL);
    if (card == 0) {
        REQUIRE(pthread_create(&thread, NULL, run_as_first_call, &one) == 0 &&
                pthread_join(thread, NULL) == 0);
    } else {
        run_as_first_call(&one);
    }
    verify(t, out, NULL);
}

/* Measuring gives one of the choices, and each of them runs, also in a thread that is new to CUDA.
 */
static void test_choices(void) {
    pix_desc desc = {.size = sizeof desc, PIX_GAUSS, 1280, 720, 3, .batch = 1, .radius = 20};
    with_each_choice(desc, run_in_new_thread);
    pix_plan *measured = NULL;
    pix_plan *again = NULL;
    desc.planning = PIX_PLAN_MEASURE;
    REQUIRE(pix_plan_create(&measured, &desc) == PIX_OK);
    desc.choice = pix_plan_choice(measured);
    REQUIRE(pix_plan_create(&again, &desc) == PIX_OK);
    REQUIRE(strcmp(pix_plan_method(measured), pix_plan_method(again)) == 0);
    desc.choice = pix_plan_choices(measured) + 1;
    pix_plan_destroy(measured);
    pix_plan_destroy(again);
    REQUIRE(pix_plan_create(&again, &desc) == PIX_BAD_ARGUMENT && again == NULL);
}

static bool says(const char *words) {
    return strstr(pix_last_message(), words) != NULL;
}

static void test_errors(void) {
    static char on_host[64 * 64];
    pix_desc desc = {.size = sizeof desc, .op = PIX_BLUR, .width = 64, .height = 64, .radius = 1};
    pix_plan *plan = NULL;
    char *memory = NULL;
    CUDA(cudaMalloc((void **)&memory, 2 * sizeof on_host));
    REQUIRE(pix_plan_create(&plan, &desc) == PIX_OK);
    REQUIRE(pix_run(plan, memory, 0, memory + 100, 0, NULL) == PIX_OVERLAP && says("overlaps"));
    REQUIRE(pix_run(plan, on_host, 0, memory, 0, NULL) == PIX_BAD_ARGUMENT && says("host memory"));
    REQUIRE(pix_run(plan, memory, 63, memory + sizeof on_host, 0, NULL) == PIX_BAD_ARGUMENT &&
            says("pitch"));
    REQUIRE(pix_run(NULL, memory, 0, memory, 0, NULL) == PIX_BAD_ARGUMENT && says("plan"));
    REQUIRE(pix_run(plan, memory, 128, memory + 64, 128, NULL) == PIX_OK);
    CUDA(cudaDeviceSynchronize());
    pix_plan_destroy(plan);
    CUDA(cudaFree(memory));

    desc = (pix_desc){sizeof desc, PIX_GAUSS, 16000, 16000, 4, .batch = 60000, .radius = 200};
    REQUIRE(pix_plan_create(&plan, &desc) == PIX_OUT_OF_MEMORY && plan == NULL);
    CUDA(cudaGetLastError());
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } tests[] = {{"buffers", test_buffers}, {"threads", test_threads}, {"streams", test_streams},
                 {"graph", test_graph},     {"floats", test_floats},   {"choices", test_choices},
                 {"errors", test_errors}};
    for (int i = 0; i < COUNT(tests) && argc == 3; i++) {
        if (strcmp(argv[1], tests[i].name) == 0) {
            card = (int)strtol(argv[2], NULL, 10);
            CUDA(cudaSetDevice(card));
            tests[i].run();
            return 0;
        }
    }
    return 2;
}
