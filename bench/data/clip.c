#include "bench/data/clip.h"

#include "bench/data/device_image.h"
#include "bench/plan/plan.h"

enum { TIMES_L2 = 3 };

static pb_image nth(pb_image shape, const pb_buffer *buffer, int index) {
    shape.data = (uint8_t *)buffer->memory + (size_t)index * pb_image_bytes(shape);
    return shape;
}

pb_image pb_clip_frame(const pb_clip *clip, pb_place place, int index) {
    return nth(clip->frame, &clip->frames[place], index);
}

pb_image pb_clip_result(const pb_clip *clip, pb_place place, int index) {
    return nth(clip->result, &clip->results[place], index);
}

pb_image pb_clip_expected(const pb_clip *clip, int index) {
    return nth(clip->result, &clip->expected, index);
}

static size_t all_of(const pb_clip *clip, pb_image shape) {
    return (size_t)clip->count * pb_image_bytes(shape);
}

/* Each frame is the first one moved up and brightened by its index, so even flat frames differ. */
static void vary(pb_image first, pb_image frame, int index) {
    const size_t bytes = pb_row_bytes(frame);
#pragma omp parallel for
    for (int y = 0; y < frame.height; y++) {
        const uint8_t *from = pb_row_u8(first, (y + index) % frame.height);
        uint8_t *to = pb_row_u8(frame, y);
#pragma omp simd
        for (size_t i = 0; i < bytes; i++) {
            to[i] = (uint8_t)(from[i] + index);
        }
    }
}

const char *pb_clip_draw(pb_clip *clip, const pb_inputs *inputs, const pb_problem *problem,
                         size_t l2_bytes) {
    clip->frame = pb_problem_image(problem);
    clip->result = pb_args_of(problem).out;
    clip->count = PB_LEAST_FRAMES;
    while (clip->count < PB_MOST_FRAMES &&
           all_of(clip, clip->frame) + all_of(clip, clip->result) < TIMES_L2 * l2_bytes) {
        clip->count += PB_IN_FLIGHT;
    }
    const size_t results = all_of(clip, clip->result);
    if (!pb_host_holds(3.0 * (double)(all_of(clip, clip->frame) + results))) {
        return PB_OUT_OF_MEMORY;
    }
    PB_TRY(pb_buffer_reserve(&clip->frames[PB_HOST], PB_HOST, all_of(clip, clip->frame), true));
    PB_TRY(pb_buffer_reserve(&clip->results[PB_HOST], PB_HOST, results, true));
    PB_TRY(pb_buffer_reserve(&clip->expected, PB_HOST, results, true));
    const pb_image first = pb_clip_frame(clip, PB_HOST, 0);
    pb_draw_image(inputs, problem, first);
    for (int index = 1; index < clip->count; index++) {
        vary(first, pb_clip_frame(clip, PB_HOST, index), index);
    }
    return NULL;
}

const char *pb_clip_move_to(pb_clip *clip, pb_place place) {
    const pb_buffer *drawn = &clip->frames[PB_HOST];
    if (clip->frames[place].memory) {
        return NULL;
    }
    PB_TRY(pb_buffer_reserve(&clip->results[place], place, all_of(clip, clip->result), true));
    PB_TRY(pb_buffer_reserve(&clip->frames[place], place, drawn->bytes, true));
    return pb_device_copy(clip->frames[place].memory, drawn->memory, drawn->bytes);
}

void pb_clip_free(pb_clip *clip) {
    for (pb_place place = PB_HOST; place <= PB_DEVICE; place++) {
        pb_buffer_free(&clip->frames[place]);
        pb_buffer_free(&clip->results[place]);
    }
    pb_buffer_free(&clip->expected);
    *clip = (pb_clip){0};
}

static const char *copy_results(const pb_clip *clip, pb_place to, pb_place from) {
    return to == from ? NULL
                      : pb_device_copy(clip->results[to].memory, clip->results[from].memory,
                                       all_of(clip, clip->result));
}

const char *pb_clip_poison_results(const pb_clip *clip, pb_place place) {
    for (int index = 0; index < clip->count; index++) {
        pb_poison_image(pb_clip_expected(clip, index), pb_clip_result(clip, PB_HOST, index));
    }
    return copy_results(clip, place, PB_HOST);
}

const char *pb_clip_fetch_results(const pb_clip *clip, pb_place place) {
    return copy_results(clip, PB_HOST, place);
}
