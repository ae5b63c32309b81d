/* The references on other types, on planes, and under the border `valid`. */
#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/gauss.h"
#include "ref/gray.h"
#include "tests/support/images.h"

#include <math.h>

static const float mask[] = {0, 0.5F, 0, 0.125F, 0, 0, 0, 0, 0.25F};

static pb_image converted(pb_image from, pb_type type, pb_order order) {
    pb_image to = from;
    to.type = type;
    to.order = order;
    to = pb_packed(to);
    assert_true(pb_image_alloc(&to));
    pb_convert(from, to);
    return to;
}

static pb_image apply(const pb_op *op, pb_image in, int radius, pb_choices choices) {
    pb_args args = {in, .out = in, .radius = radius, .mask = mask, .choices = choices, .op = op};
    assert_null(op->formats(&args));
    args.out = pb_packed(args.out);
    assert_true(pb_image_alloc(&args.out));
    assert_null(pb_compute(&args));
    return args.out;
}

/* Against the usual format, and for `valid` the middle of its result. */
static void check_format(const pb_op *op, pb_type usual, pb_type type, pb_choices choices) {
    const int radius = op == &pb_op_gray ? 0 : op == &pb_op_conv ? 1 : 1 + random_below(3);
    const int margin = choices.border == PB_BORDER_VALID ? radius : 0;
    pb_image images[6] = {random_image(200, 7, 3 + random_below(2))};
    images[1] = converted(images[0], usual, PB_HWC);
    images[2] = converted(images[0], type, (pb_order)random_below(2));
    images[3] = apply(op, images[2], radius, choices);
    choices.border = margin ? PB_BORDER_REFLECT : choices.border;
    const pb_image want = images[4] = apply(op, images[1], radius, choices);
    const pb_image got = images[5] = converted(images[3], PB_F32, PB_HWC);
    assert_true(got.width == 200 - 2 * margin && got.height == 7 - 2 * margin);
    for (int y = 0; y < got.height; y++) {
        for (int i = 0; i < pb_row_samples(got); i++) {
            const size_t at = (size_t)i + (size_t)margin * (size_t)got.channels;
            const double right = pb_get_sample(usual, pb_row_u8(want, y + margin), at);
            assert_near(pb_row_f32(got, y)[i], right / pb_types[usual].full_scale,
                        (usual == PB_U8 ? 0.51 / 255 : 0) + pb_types[type].precision);
        }
    }
    for (int i = 0; i < COUNT(images); i++) {
        pb_image_free(&images[i]);
    }
}

static void every_format_agrees_with_the_usual_one(void **state) {
    (void)state;
    static const pb_type types[] = {PB_U8, PB_U16, PB_F16, PB_BF16, PB_F32};
    for (int t = 0; t < COUNT(types); t++) {
        pb_choices choices = {.rounding = PB_ROUND_NEAREST};
        check_format(&pb_op_gray, PB_U8, types[t], choices);
        for (choices.border = PB_BORDER_ZERO; choices.border <= PB_BORDER_VALID; choices.border++) {
            check_format(&pb_op_blur, PB_U8, types[t], choices);
            if (choices.border != PB_BORDER_CLIP) {
                check_format(&pb_op_gauss, PB_U8, types[t], choices);
                check_format(&pb_op_conv, PB_F32, types[2 + t % 3], choices);
            }
        }
    }
}

static void a_huge_sample_or_a_nan_changes_only_its_windows(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        float samples[] = {1, i ? NAN : 1e20F, 1, 1, 1, 1, 1};
        pb_image in = pb_shape(PB_F32, COUNT(samples), 1, 1);
        in.data = samples;
        pb_image out = apply(&pb_op_blur, in, 1, (pb_choices){.border = PB_BORDER_CLIP});
        assert_false(pb_row_f32(out, 0)[2] < 1e19);
        assert_memory_equal(pb_row_f32(out, 0) + 3, samples + 3, 4 * sizeof(float));
        pb_image_free(&out);
    }
}

/* The first image's sigma leaves an impulse as it is. */
static void sigmas_run_evenly_through_a_batch(void **state) {
    (void)state;
    uint16_t samples[3][9] = {{[4] = UINT16_MAX}, {[4] = UINT16_MAX}, {[4] = UINT16_MAX}};
    pb_image in =
        pb_packed((pb_image){.width = 9, .height = 1, .channels = 1, .type = PB_U16, .batch = 3});
    in.data = samples;
    const pb_choices choices = {PB_BORDER_REPLICATE, .batch = 3, .sigma = 0.15, .last_sigma = 1.85};
    pb_image out = apply(&pb_op_gauss, in, 4, choices);
    assert_memory_equal(out.data, samples, sizeof *samples);
    assert_near(pb_row_u16(out, 1)[4], 65535 * 0.398943, 1);
    assert_near((double)pb_row_u16(out, 2)[5] / pb_row_u16(out, 2)[4], exp(-0.5 / (1.85 * 1.85)),
                1e-4);
    pb_image_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_agrees_with_the_usual_one),
        cmocka_unit_test(a_huge_sample_or_a_nan_changes_only_its_windows),
        cmocka_unit_test(sigmas_run_evenly_through_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
