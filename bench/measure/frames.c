/* The path that a stream of frames takes: it is verified, and only then timed or profiled. */
#include "bench/measure/frames.h"

#include "bench/measure/timing.h"

#include <math.h>
#include <stdio.h>

/* Frames in flight may finish in bursts, so a sample is the mean over one turn of the slots. */
enum { MOST_TIMED = PB_IN_FLIGHT * PB_MAX_SAMPLES };
/* The first frames meet an empty pipeline, and the last ones leave it one. */
enum { MOST_PLAYED = MOST_TIMED + 2 * PB_IN_FLIGHT };

/* A 99th percentile needs a hundred frames. */
static const struct {
    int least;
    double budget_us;
} thorough = {102, 250000}, hasty = {30, 30000};

typedef struct {
    const pb_technique *technique;
    const pb_clip *clip;
    pb_trip trips[PB_MOST_FRAMES];
    pb_graph *graphs[PB_MOST_FRAMES];
    pb_event *starts[MOST_PLAYED], *stops[MOST_PLAYED];
} player;

static pb_place place_of(const pb_technique *technique) {
    static const pb_place places[] = {
        [PB_FROM_PAGEABLE] = PB_HOST, [PB_FROM_PINNED] = PB_PINNED, [PB_FROM_CARD] = PB_DEVICE};
    return places[technique->source];
}

static const char *prepare(player *p, pb_pipeline *pipeline) {
    const pb_technique *technique = p->technique;
    PB_TRY(pb_clip_move_to(&pipeline->clip, place_of(technique)));
    for (int i = 0; i < p->clip->count; i++) {
        pb_stream *stream = pipeline->slots[technique->overlaps ? i % PB_IN_FLIGHT : 0].stream;
        p->trips[i] = (pb_trip){pipeline, i, place_of(technique), stream};
        PB_TRY(technique->graph
                   ? pb_graph_capture(&p->graphs[i], stream, pb_enqueue_trip, &p->trips[i])
                   : NULL);
    }
    return NULL;
}

static void release(player *p) {
    for (int i = 0; i < PB_MOST_FRAMES; i++) {
        pb_graph_destroy(p->graphs[i]);
    }
    for (int i = 0; i < MOST_PLAYED; i++) {
        pb_event_destroy(p->starts[i]);
        pb_event_destroy(p->stops[i]);
    }
}

static const char *enqueue_frame(const player *p, int number) {
    const pb_trip *trip = &p->trips[number % p->clip->count];
    PB_TRY(pb_event_record(p->starts[number], trip->stream));
    PB_TRY(p->technique->graph ? pb_graph_launch(p->graphs[trip->index], trip->stream)
                               : pb_enqueue_trip(trip));
    return pb_event_record(p->stops[number], trip->stream);
}

/* The host hands a frame over once an earlier one is back. It has no part in resident frames. */
static const char *play(player *p, int count) {
    const int in_flight = p->technique->source == PB_FROM_CARD ? count
                          : p->technique->overlaps             ? PB_IN_FLIGHT
                                                               : 1;
    for (int number = 0; number < count; number++) {
        PB_TRY(p->starts[number] ? NULL : pb_event_create(&p->starts[number]));
        PB_TRY(p->stops[number] ? NULL : pb_event_create(&p->stops[number]));
    }
    for (int number = 0; number < count; number++) {
        PB_TRY(number < in_flight ? NULL : pb_event_wait(p->stops[number - in_flight]));
        pb_range_push("frame");
        const char *cause = enqueue_frame(p, number);
        pb_range_pop();
        PB_TRY(cause);
    }
    return pb_device_finish();
}

/* Over poison, and at least once through the clip. */
static const char *play_and_judge(player *p, const char *range, int count,
                                  pb_judgement *judgement) {
    pb_range_push(range);
    const char *cause = pb_clip_poison_results(p->clip, p->trips->place);
    cause = cause ? cause : play(p, count);
    cause = cause ? cause : pb_pipeline_judge(p->trips->pipeline, p->trips->place, judgement);
    pb_range_pop();
    return cause;
}

static const char *read_times(const player *p, int timed, double tick_us, pb_timing *timing) {
    double us[MOST_TIMED];
    pb_event *const *starts = p->starts + PB_IN_FLIGHT;
    pb_event *const *stops = p->stops + PB_IN_FLIGHT;
    for (int i = 0; i < timed; i++) {
        PB_TRY(pb_event_span(starts[i], stops[i], &us[i]));
    }
    timing->latency_us = pb_summarise(us, timed, tick_us).median; /* which sorts them */
    timing->latency_p99_us = us[(99 * timed + 99) / 100 - 1];
    for (int i = 0; i < timed / PB_IN_FLIGHT; i++) {
        PB_TRY(
            pb_event_span(stops[i * PB_IN_FLIGHT - 1], stops[(i + 1) * PB_IN_FLIGHT - 1], &us[i]));
        timing->us[i] = us[i] /= PB_IN_FLIGHT;
    }
    timing->stats = pb_summarise(us, timed / PB_IN_FLIGHT, tick_us);
    return NULL;
}

static const char *play_burst(void *context, int count) {
    return play(context, count);
}

/* The verified pass has just run, and tells how long a frame takes. */
static const char *time_stream(player *p, const pb_device *device, pb_effort effort,
                               pb_timing *timing, pb_judgement *judgement) {
    const int count = p->clip->count;
    double span_us = 0;
    PB_TRY(pb_event_span(p->starts[0], p->stops[PB_LEAST_FRAMES - 1], &span_us));
    const double wanted =
        (effort.quick ? hasty : thorough).budget_us / fmax(span_us / PB_LEAST_FRAMES, 1);
    const double least = fmax((effort.quick ? hasty : thorough).least, count);
    const int timed = (int)fmin(fmax(wanted, least), MOST_TIMED) / PB_IN_FLIGHT * PB_IN_FLIGHT;
    PB_TRY(play_and_judge(p, "time", timed + 2 * PB_IN_FLIGHT, judgement));
    PB_TRY(read_times(p, timed, device->tick_us, timing));
    PB_TRY(pb_note_conditions(timing));
    const pb_load load = {play_burst, p, timed + 2 * PB_IN_FLIGHT};
    return judgement->right ? pb_measure_energy(&load, effort.energy_ms, timing) : NULL;
}

static const char *run_stream(pb_frames *frames, player *p, pb_goal goal, pb_effort effort,
                              pb_result *result, pb_judgement *judgement) {
    PB_TRY(prepare(p, &frames->pipeline));
    PB_TRY(play_and_judge(p, "verify", p->clip->count, judgement));
    if (!judgement->right || goal == PB_GOAL_VERIFY) {
        return NULL;
    }
    if (goal == PB_GOAL_PROFILE) {
        result->profiled = true;
        PB_TRY(pb_clip_poison_results(p->clip, p->trips->place));
        pb_range_push(pb_label_range(&result->item).text);
        pb_range_push("profile");
        const char *cause = play(p, p->clip->count);
        pb_range_pop();
        pb_range_pop();
        return cause ? cause : pb_pipeline_judge(&frames->pipeline, p->trips->place, judgement);
    }
    PB_TRY(time_stream(p, frames->device, effort, &result->timing, judgement));
    if (p->technique->source != PB_FROM_CARD) {
        PB_TRY(frames->pcie.us > 0 ? NULL : pb_pcie_floor(&frames->pipeline, &frames->pcie));
        result->floor = frames->pcie;
        result->floor.crosses_pcie = true;
    }
    return NULL;
}

const char *pb_frames_free(pb_frames *frames) {
    frames->pcie = (pb_floor){0};
    return pb_pipeline_close(&frames->pipeline);
}

static const char *run_case(pb_frames *frames, pb_goal goal, pb_effort effort, pb_result *result,
                            pb_judgement *judgement) {
    const pb_problem *problem = &result->item.problem;
    if (!pb_same_problem(&frames->pipeline.problem, problem)) {
        PB_TRY(pb_frames_free(frames));
        PB_TRY(pb_pipeline_open(&frames->pipeline, frames->inputs, frames->device, problem,
                                goal != PB_GOAL_VERIFY, judgement));
    }
    if (!judgement->right) {
        return NULL;
    }
    player p = {pb_technique_of(&result->item), .clip = &frames->pipeline.clip};
    const char *cause = run_stream(frames, &p, goal, effort, result, judgement);
    release(&p);
    return cause;
}

pb_result pb_measure_frames(pb_frames *frames, const pb_case *item, pb_goal goal,
                            pb_effort effort) {
    pb_result result = {.item = *item, .halo = -1};
    pb_judgement judgement = {.right = true};
    pb_watchdog_follow(pb_label_case(item).text);
    const char *cause = run_case(frames, goal, effort, &result, &judgement);
    pb_watchdog_follow(NULL);
    if (!cause && judgement.right &&
        pb_is_flat(&(pb_rules){0}, pb_clip_expected(&frames->pipeline.clip, 0))) {
        snprintf(judgement.reason, sizeof judgement.reason, PB_FLAT_REASON);
    }
    pb_record(&judgement, &result);
    if (cause || !judgement.right) {
        result.crashed = !pb_device_recover();
        pb_conclude_from(cause, &result);
        (void)pb_frames_free(frames); /* The first failure is the one to report. */
    }
    return result;
}
