/* libpixbench as a caller meets it, on a card. `library TEST DEVICE` exits 0 if the test passes.
 * --check covers each definition; these cover buffers, streams, threads, graphs and errors. */
#include "bench/plan/case.h"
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
#include <time.h>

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

static void fill(trial *t, uint64_t seed) {
    const int batch = t->desc.batch;
    const bool colour = t->desc.op == PIX_HISTOGRAM && t->desc.type == PIX_F32;
    pb_image image = pb_shape(PB_U8, t->desc.width, t->desc.height, colour ? 3 : t->desc.channels);
    REQUIRE(pb_image_alloc(&image));
    for (int i = 0; i < batch; i++) {
        pb_args one = t->args;
        one.in = pb_nth_image(one.in, i);
        one.out = pb_nth_image(one.out, i);
        uint8_t *bytes = image.data;
        for (size_t at = 0; at < pb_image_bytes(image); at++) {
            bytes[at] = (uint8_t)draw(&seed, 256 - 40 * (i % 4));
        }
        if (t->op->derive) {
            t->op->derive(image, &one);
        } else {
            pb_convert(image, one.in);
        }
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
    pb_problem problem = pb_usual_problem(t->op, (pb_extent){desc.width, desc.height});
    problem.channels = colour ? 3 : desc.channels;
    problem.radius = desc.radius;
    problem.batch = desc.batch;
    t->args = pb_args_of(&problem);
    t->args.noise = false;
    t->args.mask = t->mask;
    t->args.choices.border = desc.border ? (pb_border)desc.border : t->args.choices.border;
    t->args.choices.clamp = PB_CLAMP_OFF;
    t->args.in.batch = desc.batch; /* The library takes batches of the stages too. */
    t->args.in = pb_packed(t->args.in);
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
    const pb_rules rules = pb_rules_for(&t->args, &(pb_variant){0});
    const int rows = (int)pb_row_count(out->shape);
    const int each = rows / t->desc.batch;
    pb_judgement judgement = {0};
    for (int row = 0; row < rows; row++) {
        pb_compare_rows(&rules, pb_nth_image(t->args.out, row / each), row % each, 1,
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
    desc.scratch = (pix_scratch)draw(seed, 2);
    return begin(desc, pb_noise(*seed));
}

/* One plan meets frame after frame, each in other buffers with another pitch and alignment, and
 * after the first with scratch memory of the caller's. */
static void run_frames(int kind, uint64_t *seed, cudaStream_t stream) {
    trial *t = begin_kind(kind, seed);
    for (int frame = 0; frame < 3; frame++) {
        const bool in_place = t->desc.op == PIX_HISTEQ && frame == 1;
        const buffer in = allocate(t->args.in, seed);
        const buffer out = allocate(t->args.out, seed);
        upload(&in, &t->args.in, stream);
        upload(&out, NULL, stream);
        const buffer *to = in_place ? &in : &out;
        const size_t bytes = pix_plan_scratch(t->plan);
        const size_t offset = 1 + (size_t)draw(seed, 600);
        char *scratch = NULL;
        CUDA(cudaMalloc((void **)&scratch, offset + bytes));
        CUDA(cudaMemsetAsync(scratch, FILL, offset + bytes, stream));
        REQUIRE(pix_run_with_scratch(t->plan, in.memory + in.offset, in.pitch, in.stride,
                                     to->memory + to->offset, to->pitch, to->stride,
                                     frame > 0 && bytes > 0 ? scratch + offset : NULL, bytes,
                                     stream) == PIX_OK);
        verify(t, to, stream);
        CUDA(cudaFree(scratch));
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

static atomic_bool released, gave_up;

static void CUDART_CB spin(void *unused) {
    (void)unused;
    const time_t start = time(NULL);
    while (!released && !gave_up) {
        gave_up = time(NULL) - start > 4;
    }
}

static void hold(cudaStream_t stream) {
    released = false;
    CUDA(cudaLaunchHostFunc(stream, spin, NULL));
}

/* Fails if anything since `hold` has waited for that stream. */
static void let_go(void) {
    REQUIRE(!gave_up);
    released = true;
    CUDA(cudaDeviceSynchronize());
}

static void fork_from(cudaStream_t first, cudaStream_t second) {
    cudaEvent_t event = NULL;
    CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    CUDA(cudaEventRecord(event, first));
    CUDA(cudaStreamWaitEvent(second, event, 0));
    CUDA(cudaEventDestroy(event));
}

/* Both streams are held until all runs are enqueued. */
static void on_held_streams(side *two) {
    hold(two[0].stream);
    fork_from(two[0].stream, two[1].stream);
    for (int i = 0; i < 40; i++) {
        REQUIRE(run(two[i % 2].t, &two[i % 2].in, &two[i % 2].out, two[i % 2].stream) == PIX_OK);
    }
    let_go();
}

/* The replays get new frames. */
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
    b.stride = b.pitch * (size_t)shape.height;
    b.bytes = b.stride * (size_t)shape.planes;
    b.host = malloc(b.bytes);
    REQUIRE(b.host != NULL);
    CUDA(cudaMalloc((void **)&b.memory, b.bytes));
    return b;
}

static cudaStream_t new_stream(void) {
    cudaStream_t stream = NULL;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

/* Plans with other tables, which take whatever memory has been freed. */
static void make_other_plans(void) {
    for (int i = 0; i < 20; i++) {
        const pix_desc desc = {sizeof desc, PIX_GAUSS, 1366, 400, 3, .sigma = 1 + 3 * i};
        pix_plan *plan = NULL;
        REQUIRE(pix_plan_create(&plan, &desc) == PIX_OK);
        pix_plan_destroy(plan);
    }
}

/* Frames that differ, for the first one's plan. */
static void with_one_plan(void (*use)(side *frames)) {
    make_other_plans();
    for (int kind = 0; kind < 2 * COUNT(kinds); kind++) {
        pix_desc desc = kinds[kind / 2];
        desc.width = 1000;
        desc.height = 150;
        desc.batch = 1;
        desc.scratch = (pix_scratch)(kind % 2);
        side frames[THREADS];
        for (int i = 0; i < THREADS; i++) {
            trial *t = begin(desc, 5);
            fill(t, pb_noise((uint64_t)i));
            frames[i] = (side){.t = t, .in = pitched(t->args.in), .out = pitched(t->args.out)};
            upload(&frames[i].in, &t->args.in, NULL);
            upload(&frames[i].out, NULL, NULL);
        }
        use(frames);
        for (int i = 0; i < THREADS; i++) {
            verify(frames[i].t, &frames[i].out, NULL);
            release(&frames[i].in);
            release(&frames[i].out);
            end(frames[i].t);
        }
    }
}

static void destroy_first_plan(side *frames) {
    pix_plan_destroy(frames->t->plan);
    frames->t->plan = NULL;
    make_other_plans();
}

/* All runs start together, after their streams and their plan have been destroyed. */
static void on_short_streams(side *frames) {
    cudaStream_t gate = new_stream();
    hold(gate);
    for (int i = 0; i < THREADS; i++) {
        cudaStream_t stream = new_stream();
        fork_from(gate, stream);
        REQUIRE(run(frames->t, &frames[i].in, &frames[i].out, stream) == PIX_OK && !gave_up);
        CUDA(cudaStreamDestroy(stream));
    }
    destroy_first_plan(frames);
    let_go();
    CUDA(cudaStreamDestroy(gate));
}

/* The plan is made in the first capture, and the graphs run together after it has gone. */
static void in_graphs_that_outlive_it(side *frames) {
    cudaStream_t gate = new_stream();
    cudaGraphExec_t ready[THREADS];
    pix_plan_destroy(frames->t->plan);
    for (int i = 0; i < THREADS; i++) {
        cudaGraph_t graph = NULL;
        CUDA(cudaStreamBeginCapture(gate, cudaStreamCaptureModeGlobal));
        REQUIRE(i > 0 || pix_plan_create(&frames->t->plan, &frames->t->desc) == PIX_OK);
        REQUIRE(run(frames->t, &frames[0].in, &frames[i].out, gate) == PIX_OK);
        REQUIRE(run(frames->t, &frames[i].in, &frames[i].out, gate) == PIX_OK);
        CUDA(cudaStreamEndCapture(gate, &graph));
        CUDA(cudaGraphInstantiateWithFlags(&ready[i], graph, 0));
        CUDA(cudaGraphUpload(ready[i], gate));
        CUDA(cudaGraphDestroy(graph));
    }
    destroy_first_plan(frames);
    hold(gate);
    for (int i = 0; i < THREADS; i++) {
        cudaStream_t stream = new_stream();
        fork_from(gate, stream);
        CUDA(cudaGraphLaunch(ready[i], stream));
        CUDA(cudaStreamDestroy(stream));
    }
    let_go();
    for (int i = 0; i < THREADS; i++) {
        CUDA(cudaGraphExecDestroy(ready[i]));
    }
    CUDA(cudaStreamDestroy(gate));
}

/* The input, and for every other frame the scratch memory, exist only while the graph runs. */
static void on_memory_of_the_graph(side *frames) {
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    const size_t bytes = pix_plan_scratch(frames->t->plan);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < THREADS; i++) {
        const buffer *in = &frames[i].in;
        const buffer *out = &frames[i].out;
        char *copy = NULL;
        CUDA(cudaMallocAsync((void **)&copy, in->bytes + bytes + 1, stream));
        CUDA(cudaMemcpyAsync(copy, in->memory, in->bytes, cudaMemcpyDeviceToDevice, stream));
        REQUIRE(pix_run(frames->t->plan, in->host, in->pitch, out->memory, out->pitch, stream) ==
                PIX_BAD_ARGUMENT);
        REQUIRE(pix_run_with_scratch(frames->t->plan, copy, in->pitch, 0, out->memory, out->pitch,
                                     0, i % 2 ? copy + in->bytes : NULL, bytes, stream) == PIX_OK);
        CUDA(cudaFreeAsync(copy, stream));
    }
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    CUDA(cudaGraphLaunch(ready, stream));
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaGraphExecDestroy(ready));
    CUDA(cudaGraphDestroy(graph));
    CUDA(cudaStreamDestroy(stream));
}

static void test_short_streams(void) {
    with_one_plan(on_short_streams);
}

/* The same with frames that fill the card, so that a kernel that waits for another would hang. */
static void test_full_card(void) {
    make_other_plans();
    for (int kind = 0; kind < COUNT(kinds); kind++) {
        pix_desc desc = kinds[kind];
        desc.width = 3840;
        desc.height = 2160 / desc.channels;
        desc.batch = 1;
        desc.scratch = PIX_SCRATCH_PER_RUN;
        trial *t = begin(desc, 5);
        t->desc.choice = 0;
        side frames[THREADS] = {{.in = pitched(t->args.in)}};
        upload(&frames->in, &t->args.in, NULL);
        for (int i = 0; i < THREADS; i++) {
            frames[i] = (side){.t = t, .in = frames->in, .out = pitched(t->args.out)};
            upload(&frames[i].out, NULL, NULL);
        }
        pix_plan_destroy(t->plan);
        for (int round = 0; round < 10; round++) {
            REQUIRE(pix_plan_create(&t->plan, &t->desc) == PIX_OK);
            on_short_streams(frames);
        }
        for (int i = 0; i < THREADS; i++) {
            verify(t, &frames[i].out, NULL);
            release(&frames[i].out);
        }
        release(&frames->in);
        end(t);
    }
}

static void test_lasting_graphs(void) {
    with_one_plan(in_graphs_that_outlive_it);
}

static void test_graph_memory(void) {
    with_one_plan(on_memory_of_the_graph);
}

/* After an operation's first plan, any radius is planned, run and destroyed behind held work. */
static void test_no_wait(void) {
    static const float mask[PB_MAX_MASK_WEIGHTS] = {1};
    static const int most_radii[][2] = {
        {PIX_BLUR, 200}, {PIX_GAUSS, 200}, {PIX_CONV, 31}, {PIX_RADIAL, 20}};
    const size_t bytes = sizeof(float) * 640 * 480 * 3;
    char *memory = NULL;
    CUDA(cudaMalloc((void **)&memory, 2 * bytes));
    CUDA(cudaMemset(memory, 0, 2 * bytes));
    for (int i = 0; i < COUNT(most_radii); i++) {
        const pix_op op = (pix_op)most_radii[i][0];
        for (int radius = 0; radius <= most_radii[i][1]; radius += 1 + radius / 8) {
            const pix_desc desc = {sizeof desc,
                                   op,
                                   640,
                                   480,
                                   3,
                                   .radius = radius,
                                   .weights = op == PIX_CONV ? mask : NULL,
                                   .scratch = (pix_scratch)(radius % 2)};
            pix_plan *plan = NULL;
            snprintf(context, sizeof context, "operation %d, radius %d", op, radius);
            REQUIRE(pix_plan_create(&plan, &desc) == PIX_OK && !gave_up);
            if (radius == 0) {
                hold(NULL);
            }
            REQUIRE(pix_run(plan, memory, 0, memory + bytes, 0, NULL) == PIX_OK && !gave_up);
            pix_plan_destroy(plan);
            REQUIRE(!gave_up);
        }
        let_go();
    }
    CUDA(cudaFree(memory));
}

static void test_reset(void) {
    uint64_t seed = 6;
    for (int round = 0; round < 2; round++) {
        run_frames(6, &seed, NULL);
        CUDA(cudaDeviceReset());
    }
}

static void test_scratch(void) {
    static const int sizes[][2] = {{65536, 4}, {65536, 100}, {4, 65536}, {3840, 2160}};
    for (int i = 0; i < COUNT(sizes); i++) {
        for (int radius = 40; radius <= 1000; radius += 320) {
            const pix_desc desc = {sizeof desc, PIX_BLUR, sizes[i][0],
                                   sizes[i][1], 3,        .radius = radius};
            const size_t image = 3 * (size_t)(desc.width + 16) * (size_t)(desc.height + 12);
            pix_plan *plan = NULL;
            REQUIRE(pix_plan_create(&plan, &desc) == PIX_OK);
            REQUIRE(pix_plan_scratch(plan) <= 3 * image);
            pix_plan_destroy(plan);
        }
    }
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

static float *samples_of(pb_image image, size_t *count) {
    *count = pb_image_bytes(image) / sizeof(float);
    return image.data;
}

/* The result, packed as the reference's is. */
static void convolve(const trial *t, const buffer *in, const buffer *out, float *result) {
    upload(in, &t->args.in, NULL);
    upload(out, NULL, NULL);
    REQUIRE(run(t, in, out, NULL) == PIX_OK);
    const size_t row = pb_row_bytes(out->shape);
    CUDA(cudaMemcpy2D(result, row, out->memory, out->pitch, row, pb_row_count(out->shape),
                      cudaMemcpyDeviceToHost));
}

/* Samples are positive, and so are the weights. So each result must be within 10^-5 of itself. */
static void require_each_accurate(trial *t, const buffer *in, const buffer *out) {
    size_t count = 0;
    const float *right = samples_of(t->args.out, &count);
    float *got = malloc(count * sizeof *got);
    REQUIRE(got != NULL);
    for (int i = 0; i < t->desc.batch; i++) {
        pb_args one = t->args;
        one.in = pb_nth_image(one.in, i);
        one.out = pb_nth_image(one.out, i);
        if (i > 0 && memcmp(one.in.data, t->args.in.data, pb_image_bytes(one.in)) == 0) {
            memcpy(one.out.data, right, pb_image_bytes(one.out));
        } else {
            REQUIRE(t->op->reference(&one));
        }
    }
    convolve(t, in, out, got);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(isfinite(right[i]) ? fabsf(got[i] - right[i]) <= 1e-5F * fabsf(right[i])
                                   : !isfinite(got[i]));
    }
    free(got);
}

/* Noise that changes by a factor from one row to the next. All images of a batch are the same. */
static void fill_noise(pb_image image, double scale, double per_row) {
    for (int y = 0; y < (int)pb_row_count(image); y++) {
        uint64_t seed = (uint64_t)(y % image.height) << 32;
        const double most = scale * pow(per_row, y % image.height);
        for (int i = 0; i < pb_row_samples(image); i++) {
            pb_row_f32(image, y)[i] = (float)(most * (1 + draw(&seed, 1 << 16)) / 65537);
        }
    }
}

/* One odd sample must reach its own windows and no others. */
static void convolve_odd_samples(trial *t, const buffer *in, const buffer *out) {
    static const struct {
        double scale, per_row;
        float odd;
    } cases[] = {{65535, 1, 65535}, {1e30, 1, 0},   {1e-27, 1, 0}, {1e-4, 1, 1},
                 {1e-12, 1, 1},     {1, 1, 1e-20F}, {1, 1, NAN},   {1, 1, INFINITY},
                 {1, 1, 3e38F},     {1, 1.1, 1},    {1, 0.9, 1},   {1e20, 0.5, 1}};
    for (int c = 0; c < COUNT(cases); c++) {
        const pb_image last = pb_nth_image(t->args.in, t->desc.batch - 1);
        fill_noise(t->args.in, cases[c].scale, cases[c].per_row);
        pb_row_f32(last, last.height / 2 + c)[last.width * last.channels * 3 / 7] = cases[c].odd;
        snprintf(context, sizeof context, "%s, radius %d, case %d", pix_plan_method(t->plan),
                 t->desc.radius, c);
        require_each_accurate(t, in, out);
    }
}

/* The last two have so many strips that each takes several steps. */
static void test_floats(void) {
    static const int shapes[][5] = {{500, 90, 1, 1, 3},  {150, 90, 3, 2, 7},  {110, 90, 4, 1, 10},
                                    {500, 90, 1, 1, 27}, {1100, 70, 3, 1, 8}, {4, 96, 3, 1000, 6},
                                    {8, 96, 1, 1000, 9}};
    for (int i = 0; i < COUNT(shapes); i++) {
        const int *s = shapes[i];
        with_each_choice((pix_desc){0, PIX_CONV, s[0], s[1], s[2], s[3], .radius = s[4]},
                         convolve_odd_samples);
    }
}

/* The tensor cores round otherwise than the FP32 kernel, which shows where each has been. */
static void test_scales(void) {
    static const double scales[] = {1, 1e-6, 1e6, 1e-25, 1e25, NAN};
    trial *t = begin((pix_desc){0, PIX_CONV, 800, 400, 1, 1, .radius = 7}, 7);
    const buffer in = pitched(t->args.in);
    const buffer out = pitched(t->args.out);
    pix_plan *plans[2] = {NULL, NULL};
    for (t->desc.choice = pix_plan_choices(t->plan); t->desc.choice > 0; t->desc.choice--) {
        pix_plan *plan = NULL;
        REQUIRE(pix_plan_create(&plan, &t->desc) == PIX_OK);
        const int fp32 = strstr(pix_plan_method(plan), "FP32") != NULL;
        pix_plan_destroy(plans[fp32]);
        plans[fp32] = plan;
    }
    pix_plan *own = t->plan;
    size_t count = 0;
    float *results[] = {samples_of(t->args.out, &count), malloc(pb_image_bytes(t->args.out))};
    REQUIRE(results[1] != NULL);
    for (int s = 0; s < COUNT(scales) && plans[0] != NULL; s++) {
        fill_noise(t->args.in, isnan(scales[s]) ? 1 : scales[s], 1);
        pb_row_f32(t->args.in, 200)[500] = (float)scales[s];
        for (int i = 0; i < 2; i++) {
            t->plan = plans[i];
            convolve(t, &in, &out, results[i]);
        }
        size_t same = 0;
        for (size_t i = 0; i < count; i++) {
            same += results[0][i] == results[1][i];
        }
        REQUIRE(same < count / 2);
    }
    t->plan = own;
    pix_plan_destroy(plans[0]);
    pix_plan_destroy(plans[1]);
    free(results[1]);
    release(&in);
    release(&out);
    end(t);
}

/* Under a box mask every term of a flat image's sum is the same, and so is its rounding. */
static void test_flat(void) {
    for (int radius = 0; radius <= 31; radius++) {
        trial *t = begin(
            (pix_desc){0, PIX_CONV, 1, 1, 4, 64, .radius = radius, .border = PIX_BORDER_REPLICATE},
            8);
        const buffer in = pitched(t->args.in);
        const buffer out = pitched(t->args.out);
        size_t count = 0;
        float *samples = samples_of(t->args.in, &count);
        for (size_t i = 0; i < count; i++) {
            samples[i] = (float)i / 255;
        }
        for (int i = 0; i < pb_mask_weights(radius); i++) {
            t->mask[i] = 1 / (float)pb_mask_weights(radius);
        }
        t->desc.choice = 0;
        pix_plan_destroy(t->plan);
        REQUIRE(pix_plan_create(&t->plan, &t->desc) == PIX_OK);
        require_each_accurate(t, &in, &out);
        release(&in);
        release(&out);
        end(t);
    }
}

static void run_on_row(pix_desc desc, const float *row, void *result, size_t result_bytes) {
    pix_plan *plan = NULL;
    float *memory = NULL;
    desc.size = sizeof desc;
    desc.height = 1;
    CUDA(cudaMalloc((void **)&memory, 4096));
    CUDA(cudaMemcpy(memory, row, sizeof(float) * (size_t)desc.width, cudaMemcpyHostToDevice));
    REQUIRE(pix_plan_create(&plan, &desc) == PIX_OK);
    REQUIRE(pix_run(plan, memory, 0, memory + 512, 0, NULL) == PIX_OK);
    CUDA(cudaMemcpy(result, memory + 512, result_bytes, cudaMemcpyDeviceToHost));
    pix_plan_destroy(plan);
    CUDA(cudaFree(memory));
}

static void test_nan(void) {
    const float row[] = {-2, NAN, 0.25F, 3, -NAN};
    const float one = 1;
    float got[COUNT(row)];
    uint32_t bins[256];
    run_on_row((pix_desc){0, PIX_CONV, COUNT(row), .weights = &one}, row, got, sizeof got);
    REQUIRE(got[0] == -2 && isnan(got[1]) && got[2] == 0.25F && got[3] == 3);
    run_on_row((pix_desc){0, PIX_CONV, COUNT(row), .weights = &one, .clamp = PIX_CLAMP_ON}, row,
               got, sizeof got);
    REQUIRE(got[0] == 0 && isnan(got[1]) && got[2] == 0.25F && got[3] == 1);
    run_on_row((pix_desc){0, PIX_HISTOGRAM, COUNT(row), .type = PIX_F32}, row, bins, sizeof bins);
    for (int bin = 0; bin < COUNT(bins); bin++) {
        REQUIRE(bins[bin] == (bin == 0 || bin == 64 || bin == 255));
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

    desc = (pix_desc){sizeof desc, PIX_HISTEQ, 8, .height = 8, .choice = 2}; /* with scratch */
    REQUIRE(pix_plan_create(&plan, &desc) == PIX_OK);
    const size_t bytes = pix_plan_scratch(plan);
    REQUIRE(pix_run_with_scratch(plan, memory, 0, 0, memory, 0, 0, memory + 64, bytes - 1, NULL) ==
                PIX_BAD_ARGUMENT &&
            says("smaller"));
    REQUIRE(pix_run_with_scratch(plan, memory, 0, 0, memory, 0, 0, memory + 63, bytes, NULL) ==
                PIX_OVERLAP &&
            says("scratch"));
    REQUIRE(pix_run_with_scratch(plan, memory, 0, 0, memory, 0, 0, on_host, bytes, NULL) ==
                PIX_BAD_ARGUMENT &&
            says("host memory"));
    pix_plan_destroy(plan);
    CUDA(cudaFree(memory));

    desc = (pix_desc){sizeof desc, PIX_GAUSS, 16000, 16000, 4, .batch = 60000, .radius = 200};
    REQUIRE(pix_plan_create(&plan, &desc) == PIX_OUT_OF_MEMORY && plan == NULL);
    desc.scratch = PIX_SCRATCH_PER_RUN;
    REQUIRE(pix_plan_create(&plan, &desc) == PIX_OK);
    pix_plan_destroy(plan);
    CUDA(cudaGetLastError());
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } tests[] = {{"buffers", test_buffers},
                 {"threads", test_threads},
                 {"streams", test_streams},
                 {"graph", test_graph},
                 {"floats", test_floats},
                 {"choices", test_choices},
                 {"errors", test_errors},
                 {"short_streams", test_short_streams},
                 {"full_card", test_full_card},
                 {"lasting_graphs", test_lasting_graphs},
                 {"graph_memory", test_graph_memory},
                 {"no_wait", test_no_wait},
                 {"reset", test_reset},
                 {"scratch", test_scratch},
                 {"scales", test_scales},
                 {"flat", test_flat},
                 {"nan", test_nan}};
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
