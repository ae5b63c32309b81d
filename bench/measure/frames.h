/* The path that a stream of frames takes: it is verified, and only then timed or profiled. */
#ifndef PB_MEASURE_FRAMES_H
#define PB_MEASURE_FRAMES_H

#include "bench/measure/measure.h"
#include "bench/measure/pipeline.h"

/* What the cases of one problem share. Starts as {.inputs = ..., .device = ...}. */
typedef struct {
    const pb_inputs *inputs;
    const pb_device *device;
    pb_pipeline pipeline;
    pb_floor link; /* 0 until it is measured */
} pb_frames;

/* The result's floor is that of the link, or none where the frames do not cross it. */
pb_result pb_measure_frames(pb_frames *frames, const pb_case *item, pb_goal goal, pb_effort effort);
/* It may be used again afterwards. Returns NULL, or the cause. */
const char *pb_frames_free(pb_frames *frames);

#endif
