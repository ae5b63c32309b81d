#include "tests/support/references.h"

#include <string.h>

pb_image flat_image(int width, int height, int channels, int level) {
    pb_image image = pb_shape(PB_U8, width, height, channels);
    assert_true(pb_image_alloc(&image));
    memset(image.data, level, pb_image_bytes(image));
    return image;
}

pb_image impulse_image(int side, int channels) {
    const pb_image image = flat_image(side, side, channels, 0);
    memset(pb_row_u8(image, side / 2) + side / 2 * channels, 255, (size_t)channels);
    return image;
}

pb_args run_reference(const pb_op *op, pb_image image, int radius, const float *mask) {
    return run_chosen(op, image, radius, mask, (pb_choices){0});
}

pb_args args_for(const pb_op *op, pb_image image, int radius, bool opencv) {
    pb_problem problem = pb_usual_problem(op, (pb_extent){image.width, image.height});
    problem.pattern = PB_FROM_FILE;
    problem.channels = image.channels;
    problem.radius = radius;
    if (opencv) {
        pb_choose(&problem, pb_find_axis(op, "like"), "opencv");
    }
    return pb_args_of(&problem);
}

pb_args run_chosen(const pb_op *op, pb_image image, int radius, const float *mask,
                   pb_choices choices) {
    pb_args args = args_for(op, image, radius, choices.like);
    choices.border = choices.border ? choices.border : args.choices.border;
    choices.rounding = choices.rounding ? choices.rounding : args.choices.rounding;
    choices.clamp = choices.clamp ? choices.clamp : args.choices.clamp;
    args.choices = choices;
    args.mask = mask;
    if (!op->derive && args.in.type == image.type) {
        args.in = image;
    } else {
        assert_true(pb_image_alloc(&args.in));
        if (op->derive) {
            op->derive(image, &args);
        } else {
            pb_convert(image, args.in);
        }
        pb_image_free(&image);
    }
    assert_true(pb_image_alloc(&args.out));
    memset(args.out.data, 0x7b, pb_image_bytes(args.out));
    assert_true(op->reference(&args));
    return args;
}

void free_args(pb_args *args) {
    pb_image_free(&args->in);
    pb_image_free(&args->out);
}

void assert_flat_is_unchanged(const pb_op *op, int side, int level, int radius) {
    pb_args args = run_reference(op, flat_image(side, side, 1, level), radius, NULL);
    assert_memory_equal(args.out.data, args.in.data, pb_image_bytes(args.in));
    free_args(&args);
}

void assert_follows(const pb_args *args, double error,
                    double (*definition)(const pb_args *, int x, int y, int c)) {
    const pb_image out = args->out;
    for (int y = 0; y < out.height; y++) {
        for (int i = 0; i < out.width * out.channels; i++) {
            const double got =
                out.type == PB_U8 ? (double)pb_row_u8(out, y)[i] : pb_row_f32(out, y)[i];
            const double want = definition(args, i / out.channels, y, i % out.channels);
            if (!(got >= want - error && got <= want + error)) {
                fail_msg("%dx%dx%d, radius %d: sample %d of row %d is %.9g, not %.9g", out.width,
                         out.height, out.channels, args->radius, i, y, got, want);
            }
        }
    }
}
