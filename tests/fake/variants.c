#include "tests/fake/variants.h"

#include "ref/blur.h"
#include "ref/conv.h"
#include "tests/fake/device.h"
#include "tests/support/testing.h"

#include <math.h>
#include <signal.h>
#include <string.h>

const char *fake_run(const pb_op *op, const pb_job *job) {
    fake.launches++;
    pb_args args = {job->in, job->aux, job->out, job->radius, job->mask, job->choices, .op = op};
    memcpy(args.params, job->params, sizeof args.params);
    return pb_compute(&args);
}

static const char *blur(const pb_job *job) {
    return fake_run(&pb_op_blur, job);
}

static int last_radius(int channels, int radius) {
    (void)channels;
    return radius <= 4 ? 4 : radius <= 63 ? 63 : PB_MAX_BLUR_RADIUS;
}

static const char *conv(const pb_job *job) {
    return fake_run(&pb_op_conv, job);
}

static uint8_t *last_byte(pb_image image) {
    return pb_row_u8(image, image.height - 1) + pb_row_bytes(image) - 1;
}

static const char *always_clips(const pb_job *job) {
    pb_job clipping = *job;
    clipping.choices.border = PB_BORDER_CLIP;
    return blur(&clipping);
}

static const char *into_padding(const pb_job *job) {
    last_byte(job->out)[1] = 0;
    return blur(job);
}

static const char *above(const pb_job *job) {
    pb_row_u8(job->out, 0)[-1] = 0;
    return blur(job);
}

static const char *below(const pb_job *job) {
    *pb_row_u8(job->out, job->out.height) = 0;
    return blur(job);
}

static const char *unwritten(const pb_job *job) {
    const uint8_t before = *last_byte(job->out);
    PB_TRY(blur(job));
    *last_byte(job->out) = before;
    return NULL;
}

static const char *idle(const pb_job *job) {
    (void)job;
    return NULL;
}

static const char *off_by_one(const pb_job *job) {
    PB_TRY(blur(job));
    *last_byte(job->out) ^= 1;
    return NULL;
}

/* Wrong only in the first case that the device runs. */
static const char *flaky(const pb_job *job) {
    return fake.launches < 2 ? off_by_one(job) : blur(job);
}

static const char *reads_padding(const pb_job *job) {
    PB_TRY(blur(job));
    *last_byte(job->out) += last_byte(job->in)[1];
    return NULL;
}

static const char *spoils_input(const pb_job *job) {
    PB_TRY(blur(job));
    memset(job->in.data, 0, pb_row_bytes(job->in));
    return NULL;
}

static const char *blur_in_setup(pb_job *job) {
    return blur(job);
}

static const char *take_flag(pb_job *job) {
    PB_TRY(pb_device_alloc(&job->state, sizeof(bool)));
    *(bool *)job->state = false;
    return NULL;
}

static const char *give_back(pb_job *job) {
    pb_device_free(job->state);
    return NULL;
}

static const char *only_once(const pb_job *job) {
    const bool done = *(bool *)job->state;
    *(bool *)job->state = true;
    return done ? NULL : blur(job);
}

static const char *take_spare(pb_job *job) {
    fake.launches = 0;
    return pb_device_alloc(&job->state, job->out.pitch * job->out.height);
}

static const char *blur_into_spare(const pb_job *job) {
    pb_job aside = *job;
    aside.out.data = job->state;
    return blur(&aside);
}

static const char *copy_spare(const pb_job *job) {
    for (int y = 0; y < job->out.height; y++) {
        memcpy(pb_row_u8(job->out, y), (uint8_t *)job->state + y * job->out.pitch,
               pb_row_bytes(job->out));
    }
    return NULL;
}

static const char *spare_in_setup(pb_job *job) {
    PB_TRY(take_spare(job));
    return blur_into_spare(job);
}

static const char *copies_first(const pb_job *job) {
    PB_TRY(fake.launches < 1 ? blur_into_spare(job) : NULL);
    return copy_spare(job);
}

static const char *copies_second(const pb_job *job) {
    PB_TRY(fake.launches < 2 ? blur_into_spare(job) : NULL);
    return copy_spare(job);
}

static const char *only_twice(const pb_job *job) {
    return fake.launches < 2 ? blur(job) : NULL;
}

/* Its cache is for one small case, and outlives setup. */
static const char *static_cache(const pb_job *job) {
    static uint8_t cache[16 * PB_PITCH_ALIGN];
    static bool filled;
    pb_job cached = *job;
    cached.state = cache;
    PB_TRY(filled ? NULL : blur_into_spare(&cached));
    filled = true;
    return copy_spare(&cached);
}

static const char *take_stream(pb_job *job) {
    (void)job;
    fake.on_own_stream = true;
    return NULL;
}

static const char *drop_stream(pb_job *job) {
    (void)job;
    fake.on_own_stream = false;
    return NULL;
}

static const char *spoils_padding(const pb_job *job) {
    last_byte(job->in)[1] = 0;
    return blur(job);
}

static const char *spoils_mask(const pb_job *job) {
    PB_TRY(conv(job));
    ((float *)job->mask)[(2 * job->radius + 1) * (2 * job->radius + 1)] = 0;
    return NULL;
}

static const char *racy(const pb_job *job) {
    return random_below(3) ? off_by_one(job) : blur(job);
}

static const char *three_ways(const pb_job *job, int way) {
    (void)job;
    return way < 3 ? (const char *[]){"first", "second", "third"}[way] : NULL;
}

static const char *third_way_is_wrong(const pb_job *job) {
    return job->way == 2 ? off_by_one(job) : blur(job);
}

/* As `tuned` does, it offers its other ways only where nothing will be timed. */
static const char *hidden_way(const pb_job *job, int way) {
    return way <= job->checking ? (const char *[]){"measured", "other"}[way] : NULL;
}

static const char *take_too_much(pb_job *job) {
    void *more = NULL;
    PB_TRY(take_flag(job));
    return pb_device_alloc(&more, SIZE_MAX);
}

static const char *find_no_support(pb_job *job) {
    PB_TRY(take_flag(job));
    return PB_SKIP "not on this card";
}

static const char *fail_to_give_back(pb_job *job) {
    (void)job;
    return "teardown failed";
}

static const char *refuse(const pb_job *job) {
    return job->in.data || job->out.data ? NULL : "needs a newer card";
}

static const char *bad_launch(const pb_job *job) {
    (void)job;
    fake.launch_error = "invalid configuration argument";
    return NULL;
}

static const char *crash(const pb_job *job) {
    fake.crashed |= job->radius > 1;
    return blur(job);
}

static const char *interrupt(const pb_job *job) {
    if (job->radius == 2 && *(bool *)job->state == false) {
        *(bool *)job->state = true;
        raise(SIGINT); /* from the terminal */
        raise(SIGINT); /* and from a parent */
    }
    return blur(job);
}

/* Every value is 4 levels off, which is 36.09 dB. */
static const char *coarse(const pb_job *job) {
    PB_TRY(blur(job));
    for (int y = 0; y < job->out.height; y++) {
        for (size_t i = 0; i < pb_row_bytes(job->out); i++) {
            pb_row_u8(job->out, y)[i] ^= 4;
        }
    }
    return NULL;
}

static const char *not_a_number(const pb_job *job) {
    PB_TRY(conv(job));
    pb_row_f32(job->out, job->out.height / 2)[1] = NAN;
    return NULL;
}

static const char *flipped(const pb_job *job) {
    const int count = (2 * job->radius + 1) * (2 * job->radius + 1);
    float mask[PB_MAX_MASK_WEIGHTS];
    for (int i = 0; i < count; i++) {
        mask[i] = job->host_mask[count - 1 - i];
    }
    pb_job turned = *job;
    turned.mask = mask;
    return conv(&turned);
}

static double halo(const pb_job *job) {
    return job->radius / 4.0;
}

static const pb_variant variants[] = {
    {"blur", "naive", "the textbook", PB_LADDER, .takes_block = true, .launch = blur, .halo = halo},
    {"blur", "tuned", "the best", PB_TUNED, .launch = blur, .follows = PB_ALL_CHOICES,
     .last_radius = last_radius},
    {"blur", "peer", .role = PB_PEER, .launch = off_by_one,
     .differs = {.note = "another border", .border = true}},
    {"blur", "coarse", .role = PB_LADDER, .rung = 9, .launch = coarse, .differs.min_psnr = 36},
    {"blur", "mine", .setup = take_flag, .launch = blur, .teardown = give_back},
    {"blur", "collected", .setup = take_spare, .launch = blur_into_spare, .teardown = give_back,
     .collect = copy_spare},
    {"blur", "ways", .launch = third_way_is_wrong, .way_name = three_ways},
    {"blur", "plans", .launch = blur, .way_name = hidden_way},
    {"conv", "tuned", "the best", PB_TUNED, .launch = conv},

    {"blur", "always_clips", .launch = always_clips},
    {"blur", "into_padding", .launch = into_padding},
    {"blur", "above", .launch = above},
    {"blur", "below", .launch = below},
    {"blur", "unwritten", .launch = unwritten},
    {"blur", "idle", .launch = idle},
    {"blur", "off_by_one", .launch = off_by_one},
    {"blur", "flaky", .launch = flaky},
    {"blur", "reads_padding", .launch = reads_padding},
    {"blur", "spoils_input", .launch = spoils_input},
    {"blur", "in_setup", .setup = blur_in_setup, .launch = idle},
    {"blur", "only_once", .setup = take_flag, .launch = only_once, .teardown = give_back},
    {"blur", "copies_setup", .setup = spare_in_setup, .launch = copy_spare, .teardown = give_back},
    {"blur", "copies_first", .setup = take_spare, .launch = copies_first, .teardown = give_back},
    {"blur", "copies_second", .setup = take_spare, .launch = copies_second, .teardown = give_back},
    {"blur", "only_twice", .setup = take_spare, .launch = only_twice, .teardown = give_back},
    {"blur", "static_cache", .launch = static_cache},
    {"blur", "in_collect", .launch = idle, .collect = blur},
    {"blur", "own_stream", .setup = take_stream, .launch = blur, .teardown = drop_stream},
    {"blur", "spoils_padding", .launch = spoils_padding},
    {"conv", "spoils_mask", .launch = spoils_mask},
    {"blur", "past_the_edge", .launch = reads_padding, .differs.border = true},
    {"blur", "racy", .launch = racy},
    {"blur", "too_coarse", .launch = coarse, .differs.min_psnr = 37},
    {"conv", "nan", .launch = not_a_number},
    {"conv", "flipped", .launch = flipped},

    {"blur", "refuses", .refuses = refuse, .launch = blur},
    {"blur", "greedy", .setup = take_too_much, .launch = blur, .teardown = give_back},
    {"blur", "unsupported", .setup = find_no_support, .launch = blur, .teardown = give_back},
    {"blur", "bad_launch", .launch = bad_launch},
    {"blur", "bad_teardown", .launch = blur, .teardown = fail_to_give_back},
    {"blur", "crash", .launch = crash},
    {"blur", "interrupt", .setup = take_flag, .launch = interrupt, .teardown = give_back},
};

void fake_register_variants(void) {
    for (int i = 0; i < COUNT(variants); i++) {
        pb_register(&variants[i]);
    }
}
