/* The least time in which PCIe carries one frame up and one result down. */
#include "bench/measure/frames.h"

enum { ROUNDS = 5 };

/* Twice through the clip, with the uploads on one stream and the downloads on another. */
static const char *copy_both_ways(const pb_pipeline *p, pb_event *const events[3],
                                  pb_floor *floor) {
    const pb_slot *up = &p->slots[0];
    const pb_slot *down = &p->slots[1];
    const int count = 2 * p->clip.count;
    PB_TRY(pb_event_record(events[0], up->stream));
    for (int i = 0; i < count; i++) {
        const pb_image frame = pb_clip_frame(&p->clip, PB_PINNED, i % p->clip.count);
        const pb_image result = pb_clip_result(&p->clip, PB_PINNED, i % p->clip.count);
        PB_TRY(pb_stream_copy(up->images[0].memory, frame.data, pb_image_bytes(frame), up->stream));
        PB_TRY(pb_stream_copy(result.data, down->images[p->count].memory, pb_image_bytes(result),
                              down->stream));
    }
    PB_TRY(pb_event_record(events[1], up->stream));
    PB_TRY(pb_event_record(events[2], down->stream));
    PB_TRY(pb_device_finish());
    double up_us = 0;
    double down_us = 0;
    PB_TRY(pb_event_span(events[0], events[1], &up_us));
    PB_TRY(pb_event_span(events[0], events[2], &down_us));
    *floor = up_us >= down_us ? (pb_floor){.us = up_us / count, .kind = "upload"}
                              : (pb_floor){.us = down_us / count, .kind = "download"};
    return NULL;
}

const char *pb_pcie_floor(pb_pipeline *pipeline, pb_floor *floor) {
    pb_event *events[3] = {0};
    pb_range_push("floor");
    const char *cause = pb_clip_move_to(&pipeline->clip, PB_PINNED);
    for (int i = 0; i < 3 && !cause; i++) {
        cause = pb_event_create(&events[i]);
    }
    for (int round = 0; round < ROUNDS && !cause; round++) {
        pb_floor found = {0};
        cause = copy_both_ways(pipeline, events, &found);
        *floor = round == 0 || found.us < floor->us ? found : *floor;
    }
    for (int i = 0; i < 3; i++) {
        pb_event_destroy(events[i]);
    }
    pb_range_pop();
    return cause;
}
