/* Kernels that compute something else than was asked, as learners write them. */
#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/gauss.h"
#include "ref/gray.h"
#include "tests/fake/device.h"
#include "tests/fake/variants.h"
#include "tests/support/testing.h"

#include <string.h>

/* NAME runs the reference after EDIT has changed its copy of the job, `j`. */
#define EDITED(name, op, edit)                                                                     \
    static const char *name(const pb_job *job) {                                                   \
        pb_job j = *job;                                                                           \
        edit;                                                                                      \
        return fake_run(&(op), &j);                                                                \
    }

static void take_as_planes(pb_job *j) {
    j->in.order = j->out.order = PB_CHW;
    j->in.planes = j->out.planes = j->in.channels;
    j->in.pitch = j->out.pitch = (size_t)j->in.width;
}

EDITED(unclamped, pb_op_conv, j.choices.clamp = PB_CLAMP_OFF)
EDITED(like_npp, pb_op_blur,
       (j.choices = (pb_choices){PB_BORDER_REPLICATE, .rounding = PB_ROUND_NEAREST}))
EDITED(by_width, pb_op_blur, j.in.pitch = j.out.pitch = pb_row_bytes(j.in))
EDITED(three_wide, pb_op_blur, j.radius = 1)
EDITED(sigma_one, pb_op_gauss, j.choices.sigma = 1)
EDITED(planar, pb_op_blur, take_as_planes(&j))

static const char *weigh(const pb_job *job, float red, float green, float blue) {
    for (int y = 0; y < job->in.height; y++) {
        const uint8_t *rgb = pb_row_u8(job->in, y);
        for (int x = 0; x < job->in.width; x++, rgb += 3) {
            pb_row_u8(job->out, y)[x] =
                (uint8_t)(red * (float)rgb[0] + green * (float)rgb[1] + blue * (float)rgb[2]);
        }
    }
    return NULL;
}

static const char *textbook(const pb_job *job) {
    return weigh(job, 0.21F, 0.71F, 0.07F);
}

static const char *bgr(const pb_job *job) {
    return weigh(job, 0.114F, 0.587F, 0.299F);
}

static const char *floats(const pb_job *job) {
    return weigh(job, 0.299F, 0.587F, 0.114F);
}

static const char *swapped_grid(const pb_job *job) {
    pb_job j = *job;
    const int across = (job->in.height + 15) / 16 * 16;
    const int down = (job->in.width + 15) / 16 * 16;
    j.in.width = across < j.in.width ? across : j.in.width;
    j.in.height = down < j.in.height ? down : j.in.height;
    return fake_run(&pb_op_gray, &j);
}

static const char *byte_sum(const pb_job *job) {
    const int r = job->radius;
    for (int i = 0; i < job->in.width * job->in.height; i++) {
        uint8_t sum = 0;
        int count = 0;
        for (int k = 0; k < (2 * r + 1) * (2 * r + 1); k++) {
            const int x = i % job->in.width + k % (2 * r + 1) - r;
            const int y = i / job->in.width + k / (2 * r + 1) - r;
            if (x >= 0 && x < job->in.width && y >= 0 && y < job->in.height) {
                sum += pb_row_u8(job->in, y)[x];
                count++;
            }
        }
        pb_row_u8(job->out, i / job->in.width)[i % job->in.width] = count ? sum / count : 0;
    }
    return NULL;
}

static const char *fixed_tile(const pb_job *job) {
    return job->block_x == 16 ? fake_run(&pb_op_gray, job) : NULL;
}

static const char *two_reasons(const pb_job *job) {
    return job->in.channels == 4 ? "no alpha" : job->radius > 2 ? "too wide" : NULL;
}

static const char *raises(const pb_job *job) {
    (void)job;
    return "ValueError: no\nTraceback:\n  line 3\n";
}

static const pb_variant variants[] = {
    {"conv", "unclamped", .launch = unclamped},
    {"blur", "like_npp", .launch = like_npp},
    {"blur", "by_width", .launch = by_width},
    {"gauss", "sigma_one", .launch = sigma_one},
    {"blur", "planar", .launch = planar, .untold = PB_UNTOLD_PITCH},
    {"gray", "textbook", .launch = textbook},
    {"gray", "bgr", .launch = bgr},
    {"gray", "floats", .launch = floats},
    {"gray", "swapped_grid", .launch = swapped_grid},
    {"blur", "byte_sum", .launch = byte_sum},
    {"gray", "fixed_tile", .takes_block = true, .launch = fixed_tile},
    {"blur", "two_reasons", .refuses = two_reasons, .launch = by_width},
    {"blur", "raises", .launch = raises},
    {"blur", "three_wide", .launch = three_wide,
     .untold = PB_UNTOLD_RADIUS | PB_UNTOLD_CHANNELS | PB_UNTOLD_PITCH},
};

void fake_register_misreadings(void) {
    for (int i = 0; i < COUNT(variants); i++) {
        pb_register(&variants[i]);
    }
}
