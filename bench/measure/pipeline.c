/* The chain of `tuned` kernels, set up once for each frame in flight, and the frames that go
 * through it. Functions that return `const char *` return NULL, or the cause. */
#include "bench/measure/frames.h"

#include "bench/data/device_image.h"

#include <stdio.h>
#include <string.h>

static pb_args args_of(const pb_pipeline *p, int stage) {
    const pb_problem problem = pb_stage_problem(&p->problem, stage);
    return pb_args_of(&problem);
}

static const char *open_slot(const pb_pipeline *p, const pb_device *device, pb_slot *slot) {
    PB_TRY(pb_stream_create(&slot->stream));
    PB_TRY(pb_buffer_reserve(&slot->images[0], PB_DEVICE, pb_image_bytes(p->clip.frame), true));
    for (int stage = 0; stage < p->count; stage++) {
        const pb_args args = args_of(p, stage);
        pb_job *job = &slot->jobs[stage];
        PB_TRY(
            pb_buffer_reserve(&slot->images[stage + 1], PB_DEVICE, pb_image_bytes(args.out), true));
        *job = (pb_job){.in = args.in,
                        .out = args.out,
                        .radius = args.radius,
                        .stream = slot->stream,
                        .card = device->card,
                        .choices = args.choices};
        memcpy(job->params, args.params, sizeof job->params);
        job->in.data = slot->images[stage].memory;
        job->out.data = slot->images[stage + 1].memory;
        slot->ready++;
        pb_range_push("plan");
        const char *cause = p->stages[stage]->setup ? p->stages[stage]->setup(job) : NULL;
        pb_range_pop();
        PB_TRY(cause);
    }
    return NULL;
}

static bool is_right(const pb_rules *rules, pb_image expected, pb_image got, const char *what,
                     int index, pb_judgement *judgement) {
    const pb_judgement own = pb_judge_image(rules, expected, got);
    *judgement = own;
    if (!own.right) {
        snprintf(judgement->reason, sizeof judgement->reason, "%.24s of frame %d: %.200s", what,
                 index, own.reason);
    }
    return own.right;
}

/* Two stages' results take turns, beside the reference. */
typedef struct {
    pb_buffer got[2], reference;
} workspace;

static const char *verify_frame(const pb_pipeline *p, int index, workspace *w,
                                pb_judgement *judgement) {
    const pb_slot *slot = &p->slots[index % PB_IN_FLIGHT];
    pb_image got = pb_clip_frame(&p->clip, PB_HOST, index);
    PB_TRY(pb_device_copy(slot->images[0].memory, got.data, pb_image_bytes(got)));
    for (int stage = 0; stage < p->count && judgement->right; stage++) {
        const pb_job *job = &slot->jobs[stage];
        pb_args args = args_of(p, stage);
        const size_t bytes = pb_image_bytes(args.out);
        PB_TRY(pb_buffer_reserve(&w->reference, PB_HOST, bytes, false));
        PB_TRY(pb_buffer_reserve(&w->got[stage % 2], PB_HOST, bytes, false));
        args.in = got;
        args.out.data = w->reference.memory;
        got = args.out;
        got.data = stage + 1 < p->count ? w->got[stage % 2].memory
                                        : pb_clip_expected(&p->clip, index).data;
        PB_TRY(pb_compute(&args));
        pb_poison_image(args.out, got);
        PB_TRY(pb_device_copy(job->out.data, got.data, bytes));
        PB_TRY(p->stages[stage]->launch(job));
        PB_TRY(pb_device_finish());
        PB_TRY(pb_device_copy(got.data, job->out.data, bytes));
        const pb_rules rules = pb_rules_for(&args, p->stages[stage]);
        is_right(&rules, args.out, got, args.op->name, index, judgement);
    }
    return NULL;
}

const char *pb_pipeline_open(pb_pipeline *pipeline, const pb_inputs *inputs,
                             const pb_device *device, const pb_problem *problem, bool timed,
                             pb_judgement *judgement) {
    *judgement = (pb_judgement){.right = true};
    pipeline->problem = *problem;
    pipeline->count = pb_stage_count(problem->op);
    for (int stage = 0; stage < pipeline->count; stage++) {
        pipeline->stages[stage] = pb_find_variant(problem->op->stages[stage]->name, "tuned");
        PB_TRY(pipeline->stages[stage] ? NULL
                                       : PB_SKIP "a stage has no tuned kernel in this build");
    }
    PB_TRY(pb_clip_draw(&pipeline->clip, inputs, problem, timed ? device->card.l2_bytes : 0));
    for (int slot = 0; slot < PB_IN_FLIGHT; slot++) {
        PB_TRY(open_slot(pipeline, device, &pipeline->slots[slot]));
    }
    workspace w = {0};
    const char *cause = NULL;
    for (int index = 0; index < pipeline->clip.count && judgement->right && !cause; index++) {
        cause = verify_frame(pipeline, index, &w, judgement);
    }
    pb_buffer_free(&w.got[0]);
    pb_buffer_free(&w.got[1]);
    pb_buffer_free(&w.reference);
    return cause;
}

const char *pb_pipeline_close(pb_pipeline *pipeline) {
    const char *cause = NULL;
    for (pb_slot *slot = pipeline->slots; slot < pipeline->slots + PB_IN_FLIGHT; slot++) {
        for (int stage = 0; stage < slot->ready; stage++) {
            const pb_variant *variant = pipeline->stages[stage];
            const char *late = variant->teardown ? variant->teardown(&slot->jobs[stage]) : NULL;
            cause = cause ? cause : late;
        }
        for (int i = 0; i <= PB_MAX_STAGES; i++) {
            pb_buffer_free(&slot->images[i]);
        }
        pb_stream_destroy(slot->stream);
    }
    pb_clip_free(&pipeline->clip);
    *pipeline = (pb_pipeline){0};
    return cause;
}

static const char *transfer(const char *name, pb_image to, pb_image from, const pb_trip *trip) {
    if (trip->place == PB_DEVICE) {
        return NULL;
    }
    pb_range_push(name);
    const char *cause = pb_stream_copy(to.data, from.data, pb_image_bytes(from), trip->stream);
    pb_range_pop();
    return cause;
}

const char *pb_enqueue_trip(const void *context) {
    const pb_trip *trip = context;
    const pb_pipeline *p = trip->pipeline;
    const pb_job *jobs = p->slots[trip->index % PB_IN_FLIGHT].jobs;
    const pb_image frame = pb_clip_frame(&p->clip, trip->place, trip->index);
    const pb_image result = pb_clip_result(&p->clip, trip->place, trip->index);
    const int last = p->count - 1;
    pb_image made = jobs[0].in;
    PB_TRY(transfer("upload", jobs[0].in, frame, trip));
    for (int stage = 0; stage <= last; stage++) {
        pb_job job = jobs[stage];
        job.stream = trip->stream;
        job.in = trip->place == PB_DEVICE && stage == 0 ? frame : job.in;
        job.out = trip->place == PB_DEVICE && stage == last ? result : job.out;
        pb_range_push(p->stages[stage]->op);
        const char *cause = p->stages[stage]->launch(&job);
        pb_range_pop();
        PB_TRY(cause);
        made = job.out;
    }
    return transfer("download", result, made, trip);
}

const char *pb_pipeline_judge(const pb_pipeline *pipeline, pb_place place,
                              pb_judgement *judgement) {
    static const pb_rules exact;
    const pb_clip *clip = &pipeline->clip;
    PB_TRY(pb_clip_fetch_results(clip, place));
    int index = 0;
    while (index < clip->count &&
           is_right(&exact, pb_clip_expected(clip, index), pb_clip_result(clip, PB_HOST, index),
                    "the result", index, judgement)) {
        index++;
    }
    return NULL;
}
