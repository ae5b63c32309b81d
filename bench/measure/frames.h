/* The runner `frames`: a stream is verified, and only then timed or profiled. */
#ifndef PB_FRAMES_H
#define PB_FRAMES_H

#include "bench/data/clip.h"
#include "bench/device/streams.h"
#include "bench/measure/measure.h"
#include "bench/plan/plan.h"
#include "bench/verify/compare.h"

/* pipeline.c */

/* What one frame in flight has to itself. Frame i of the clip always takes slot i mod PB_IN_FLIGHT.
 */
typedef struct {
    pb_stream *stream;
    pb_buffer images[PB_MAX_STAGES + 1]; /* on the card: the frame, and each stage's result */
    pb_job jobs[PB_MAX_STAGES];
    int ready; /* the stages that are set up */
} pb_slot;

/* All zero: closed. */
typedef struct {
    pb_problem problem;
    pb_clip clip;
    int count; /* of stages */
    const pb_variant *stages[PB_MAX_STAGES];
    pb_slot slots[PB_IN_FLIGHT];
} pb_pipeline;

/* Passes each frame through its slot, and judges each stage against its reference on that stage's
 * own input, so that tolerances do not add up. What comes out is the clip's expected result. Only
 * a timed clip is long enough to pass L2. Even after a failure it must be closed. */
const char *pb_pipeline_open(pb_pipeline *pipeline, const pb_inputs *inputs,
                             const pb_device *device, const pb_problem *problem, bool timed,
                             pb_judgement *judgement);
const char *pb_pipeline_close(pb_pipeline *pipeline);

/* One frame of the clip, from where it lies to the place of its result there. */
typedef struct {
    const pb_pipeline *pipeline;
    int index;
    pb_place place;
    pb_stream *stream;
} pb_trip;

/* Takes a pb_trip. Each transfer and stage has an NVTX range. */
const char *pb_enqueue_trip(const void *context);

/* Whether the results there are the expected ones, bit for bit. */
const char *pb_pipeline_judge(const pb_pipeline *pipeline, pb_place place, pb_judgement *judgement);

/* pcie.c */

/* That of the slower direction, with both at work on pinned memory and no kernel between them.
 * Returns NULL, or the cause. */
const char *pb_pcie_floor(pb_pipeline *pipeline, pb_floor *floor);

/* frames.c */

/* What the cases of one problem share. Starts as {.inputs = ..., .device = ...}. */
typedef struct {
    const pb_inputs *inputs;
    const pb_device *device;
    pb_pipeline pipeline;
    pb_floor pcie; /* 0 until it is measured */
} pb_frames;

/* The result's floor is that of PCIe, or none where the frames do not cross it. */
pb_result pb_measure_frames(pb_frames *frames, const pb_case *item, pb_goal goal, pb_effort effort);
/* It may be used again afterwards. Returns NULL, or the cause. */
const char *pb_frames_free(pb_frames *frames);

#endif
