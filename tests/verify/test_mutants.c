/* Kernels that are wrong in one way each must fail, in a timed run and in --check. */
#include "bench/cli/cli.h"
#include "bench/plan/plan.h"
#include "ref/conv.h"
#include "ref/gauss.h"
#include "tests/fake/variants.h"
#include "tests/support/bench.h"
#include "tests/support/programs.h"
#include "tests/support/references.h"
#include "tests/support/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef enum { NONE, CONSTANT, PARTIAL, RADIUS, SIGMA, BORDER, BYTES, BINS } mutation;

static const char *const mutation_names[] = {"none",  "constant", "partial", "radius",
                                             "sigma", "border",   "bytes",   "bins"};

static struct {
    const pb_op *op;
    mutation kind;
    double value; /* the constant, the radius's shortfall, the factor on sigma, or the border */
} mutant;

static void fill(pb_image out, double value) {
    for (int y = 0; y < (int)pb_row_count(out); y++) {
        for (int i = 0; i < pb_row_samples(out); i++) {
            pb_set_sample(out.type, pb_row_u8(out, y), (size_t)i,
                          value * pb_types[out.type].full_scale / 255);
        }
    }
}

/* It leaves out the second half of the last row. */
static const char *write_a_part(const pb_job *job) {
    static uint8_t before[1 << 16];
    const size_t bytes = (pb_row_bytes(job->out) + 1) / 2;
    uint8_t *rest =
        pb_row_u8(job->out, (int)pb_row_count(job->out) - 1) + pb_row_bytes(job->out) - bytes;
    assert_true(bytes <= sizeof before);
    memcpy(before, rest, bytes);
    PB_TRY(fake_run(mutant.op, job));
    memcpy(rest, before, bytes);
    return NULL;
}

/* A mask loses its outer rings. */
static const char *shrink_window(pb_job job) {
    float mask[PB_MAX_MASK_WEIGHTS];
    const int lost = (int)fmin(mutant.value, job.radius);
    const int whole = 2 * job.radius + 1;
    const int side = whole - 2 * lost;
    for (int i = 0; job.mask && i < side * side; i++) {
        mask[i] = job.mask[(i / side + lost) * whole + i % side + lost];
    }
    job.mask = job.mask ? mask : NULL;
    job.radius -= lost;
    return fake_run(mutant.op, &job);
}

/* Its floats become the nearest bytes over 255, or under BINS the next ones down. */
static const char *round_input(pb_job job) {
    const pb_image in = job.in;
    assert_true(pb_image_alloc(&job.in));
    for (int y = 0; y < (int)pb_row_count(in); y++) {
        for (int i = 0; i < in.width * in.channels; i++) {
            const float level = 255 * pb_row_f32(in, y)[i];
            pb_row_f32(job.in, y)[i] = floorf(level + (mutant.kind == BINS ? 1e-3F : 0.5F)) / 255;
        }
    }
    const char *cause = fake_run(mutant.op, &job);
    pb_image_free(&job.in);
    return cause;
}

static const char *launch(const pb_job *given) {
    pb_job job = *given;
    switch (mutant.kind) {
    case CONSTANT:
        fill(job.out, mutant.value);
        return NULL;
    case PARTIAL:
        return write_a_part(&job);
    case RADIUS:
        return shrink_window(job);
    case BYTES:
    case BINS:
        return round_input(job);
    case SIGMA:
        job.choices.sigma =
            mutant.value * (job.choices.like ? 0.3 * (job.radius - 1) + 0.8 : job.radius / 3.0);
        break;
    case BORDER:
        job.choices.border = (pb_border)mutant.value;
        break;
    case NONE:
        break;
    }
    return fake_run(mutant.op, &job);
}

/* The plan's own inputs have to do it, without the new noise that a user's kernel also gets. */
static bool is_caught(const char *flags) {
    char text[256];
    command_line line;
    pb_request request;
    pb_plan plan;
    pb_error error;
    snprintf(text, sizeof text, "--op %s --variant mutant %s", mutant.op->name, flags);
    split_words(text, &line);
    if (!pb_parse_flags(line.count, line.words, &request, &error) ||
        !pb_plan_make(&request, &plan, &error)) {
        fail_msg("%s: %s", text, error.text);
        return false;
    }
    const pb_goal goal = request.mode == PB_MODE_CHECK ? PB_GOAL_VERIFY : PB_GOAL_TIME;
    pb_result result = {.status = PB_OK};
    bool told = false;
    for (size_t i = 0; i < plan.count && result.status == PB_OK; i++) {
        result = pb_measure(&bench_operands, &plan.cases[i], goal, (pb_effort){.quick = true});
        told |= !pb_cannot_tell(&result);
    }
    pb_plan_free(&plan);
    assert_true(told);
    assert_in_range(result.status, PB_OK, PB_WRONG);
    return result.status == PB_WRONG;
}

/* `size` is that of the timed run. */
static void try_mutant(mutation kind, double value, const char *size, const char *flags) {
    mutant.kind = kind;
    mutant.value = value;
    for (int check = 0; check < 2; check++) {
        char text[128];
        snprintf(text, sizeof text, "%s%s %s", check ? "--check --quick" : "--size ",
                 check ? "" : size, flags);
        if (is_caught(text) != (kind != NONE)) {
            fail_msg("%s %s: mutation %s %g gets the wrong verdict", mutant.op->name, text,
                     mutation_names[kind], value);
        }
    }
}

static void try_common_mutants(const char *size, const char *flags) {
    try_mutant(NONE, 0, size, flags);
    try_mutant(CONSTANT, 0, size, flags);
    try_mutant(CONSTANT, 127, size, flags);
    try_mutant(PARTIAL, 0, size, flags);
}

static void every_operation_without_a_window(void **state) {
    (void)state;
    for (int n = 0; pb_op_at(n); n++) {
        const pb_op *op = pb_op_at(n);
        if (pb_has_images(op) && !op->radius.most) {
            mutant.op = op;
            /* A size of its own spares the check its 2^24 colours. */
            try_common_mutants("200x90", "--size 200x90");
        }
    }
}

/* Where a level is tolerated, a very wide window that is one pixel short or reflects one pixel
 * further is within it on any image. So those are 3% short, and keep their kind of border. */
static void try_window(const pb_op *op, int radius, bool opencv) {
    const bool exact = op->mask || (strcmp(op->name, "blur") == 0 && !opencv);
    const bool gauss = op == &pb_op_gauss;
    const pb_border usual = args_for(op, pb_shape(PB_U8, 1, 1, 1), 0, false).choices.border;
    char size[32];
    char flags[64];
    /* An image that is low costs little. To show one pixel in 129, it takes whole cells. */
    const int height = radius == 64 && !exact && usual ? 200 : radius > 128 ? 1 : 3;
    snprintf(size, sizeof size, "%dx%d", radius > 128 ? 2 * radius : 20 + 3 * radius, height);
    snprintf(flags, sizeof flags, "--channels 1 --radius %d%s", radius,
             opencv ? " --like opencv" : "");
    mutant.op = op;
    try_common_mutants(size, flags);
    try_mutant(RADIUS, exact || radius <= 64 ? 1 : ceil(0.03 * radius), size, flags);
    if (gauss) {
        try_mutant(SIGMA, 1.5, size, flags);
        try_mutant(SIGMA, radius > 1 ? 0.95 : 0.8, size, flags);
    }
    const pb_border own = args_for(op, pb_shape(PB_U8, 1, 1, 1), 0, opencv).choices.border;
    const pb_border last = usual == PB_BORDER_CLIP ? PB_BORDER_CLIP : PB_BORDER_REFLECT101;
    for (pb_border other = PB_BORDER_ZERO; own && other <= last; other++) {
        const bool same = other == PB_BORDER_REFLECT && own == PB_BORDER_REPLICATE && radius == 1;
        const bool near = other == PB_BORDER_REFLECT && opencv && radius > 32;
        if (other != own && !same && !near) {
            try_mutant(BORDER, other, size, flags);
        }
    }
}

static void every_operation_with_a_window(void **state) {
    (void)state;
    static const int radii[] = {1, 8, 64, 128, 1000};
    for (int n = 0; pb_op_at(n); n++) {
        const pb_op *op = pb_op_at(n);
        for (int i = 0; pb_has_images(op) && op->radius.most && i < COUNT(radii); i++) {
            const int radius = (int)fmin(radii[i], op->radius.most);
            try_window(op, radius, false);
            if (pb_find_axis(op, "like") >= 0) {
                try_window(op, radius, true);
            }
            if (radius < radii[i]) {
                break;
            }
        }
    }
}

static const pb_op *op_named(const char *name) {
    for (int n = 0; pb_op_at(n); n++) {
        const pb_op *op = pb_op_at(n);
        if (strcmp(op->name, name) == 0) {
            return op;
        }
    }
    return NULL;
}

static void a_whole_check_finds_a_radius_that_is_wrong_only_when_it_is_very_wide(void **state) {
    (void)state;
    command_line line;
    pb_request request;
    pb_plan plan;
    pb_error error;
    split_words("--op blur --variant mutant --check --channels 1", &line);
    assert_true(pb_parse_flags(line.count, line.words, &request, &error));
    assert_true(pb_plan_make(&request, &plan, &error));
    mutant.op = op_named("blur");
    mutant.kind = RADIUS;
    mutant.value = 1;
    int caught = 0;
    for (const pb_case *item = plan.cases; item < plan.cases + plan.count; item++) {
        caught +=
            item->problem.radius == 1000 && item->problem.pattern == PB_PATTERN_noise &&
            pb_measure(&bench_operands, item, PB_GOAL_VERIFY, (pb_effort){0}).status == PB_WRONG;
    }
    pb_plan_free(&plan);
    assert_true(caught > 0);
}

static void grey_is_no_blur_even_where_the_window_covers_the_image(void **state) {
    (void)state;
    mutant.op = op_named("blur");
    mutant.kind = CONSTANT;
    mutant.value = 127;
    assert_true(is_caught("--size 64x48 --channels 3 --radius 1000"));
    assert_true(is_caught("--size 300x200 --channels 1 --radius 1000"));
}

static void floats_have_more_than_8_bits(void **state) {
    (void)state;
    mutant.op = &pb_op_conv;
    try_mutant(BYTES, 0, "64x48", "--radius 1");
    try_mutant(BYTES, 0, "64x48", "--radius 15");
    mutant.op = op_named("histogram");
    try_mutant(BINS, 0, "64x48", "--channels 3 --pattern noise");
    mutant.op = op_named("equalize");
    try_mutant(BINS, 0, "64x48", "");
}

static void write_mask(int side, const char *weight) {
    FILE *file = open_file("mask.txt", "w");
    for (int i = 1; i <= side * side; i++) {
        fprintf(file, "%s%c", weight, i % side ? ' ' : '\n');
    }
    fclose(file);
}

static printed run_mutant(const char *op, mutation kind, double value, int status,
                          const char *flags) {
    char text[256];
    mutant.op = op_named(op);
    mutant.kind = kind;
    mutant.value = value;
    snprintf(text, sizeof text, "--size 40x30 --quick --csv - %s", flags);
    return run_program(op, status, text);
}

static void zeros_are_wrong_for_a_tiny_mask(void **state) {
    (void)state;
    write_mask(3, "1e-6");
    assert_lacks(run_mutant("conv", NONE, 0, 0, "--variant mutant --mask mask.txt").out, "cannot");
    run_mutant("conv", CONSTANT, 0, 1, "--variant mutant --mask mask.txt");
    run_mutant("conv", CONSTANT, 0, 1, "--variant mutant --mask mask.txt --check");
}

static void a_mask_that_saturates_the_clamp_cannot_tell(void **state) {
    (void)state;
    write_mask(7, "1");
    for (int check = 0; check < 2; check++) {
        const printed said = run_mutant("conv", CONSTANT, 255, 0,
                                        check ? "--variant mutant --mask mask.txt --check"
                                              : "--variant mutant --mask mask.txt");
        assert_contains(said.out, ",ok," PB_FLAT_REASON ",");
        assert_contains(said.err, "? conv mutant, in 1 case: " PB_FLAT_REASON);
    }
    run_mutant("conv", CONSTANT, 255, 1, "--variant mutant --mask mask.txt --clamp off");
}

static void on_a_plain_input_a_users_kernel_is_wrong_and_any_other_row_says_so(void **state) {
    (void)state;
    const char *flat = "--variant mutant --radius 3 --channels 1 --pattern flat";
    assert_lacks(run_mutant("blur", NONE, 0, 0, flat).out, "cannot tell");
    assert_contains(run_mutant("blur", RADIUS, 1, 1, flat).out, "on new noise");
    const printed said =
        run_mutant("blur", NONE, 0, 0, "--variant tuned --radius 3 --channels 1 --pattern flat");
    assert_contains(said.out, PB_FLAT_REASON);
    assert_contains(said.err, " ?100.0 ");
    assert_contains(
        run_mutant("conv", BYTES, 0, 1, "--variant mutant --radius 1 --pattern smooth").out,
        "on new noise");
    assert_contains(
        run_mutant("conv", NONE, 0, 0, "--variant tuned --radius 1 --pattern smooth").out,
        "its samples were bytes");
}

static void a_stream_of_flat_frames_cannot_tell(void **state) {
    (void)state;
    assert_lacks(run_program("frames", 0, "--check --chain blur --size 40x30").out, "cannot tell");
    assert_contains(
        run_program("frames", 0, "--check --chain blur --size 40x30 --pattern flat").out,
        PB_FLAT_REASON);
}

int main(void) {
    static pb_variant mutants[32];
    int count = 0;
    for (int n = 0; pb_op_at(n); n++) {
        const pb_op *op = pb_op_at(n);
        if (pb_has_images(op)) {
            mutants[count] = (pb_variant){op->name, "mutant", .launch = launch};
            pb_register(&mutants[count++]);
        }
    }
    fake_register_variants();
    fake_register_probes();
    const struct CMUnitTest tests[] = {
        BENCH_TEST(every_operation_without_a_window),
        BENCH_TEST(every_operation_with_a_window),
        BENCH_TEST(a_whole_check_finds_a_radius_that_is_wrong_only_when_it_is_very_wide),
        BENCH_TEST(grey_is_no_blur_even_where_the_window_covers_the_image),
        BENCH_TEST(floats_have_more_than_8_bits),
        PROGRAM_TEST(zeros_are_wrong_for_a_tiny_mask),
        PROGRAM_TEST(a_mask_that_saturates_the_clamp_cannot_tell),
        PROGRAM_TEST(on_a_plain_input_a_users_kernel_is_wrong_and_any_other_row_says_so),
        PROGRAM_TEST(a_stream_of_flat_frames_cannot_tell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
