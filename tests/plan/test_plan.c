/* Which cases a command line selects, for a sweep and for --check. */
#include "bench/cli/cli.h"
#include "bench/plan/case.h"
#include "bench/plan/plan.h"
#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/gray.h"
#include "tests/fake/variants.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

#include <string.h>

#define PLAN_TEST(test) cmocka_unit_test_teardown(test, forget_plan)

/* The condition speaks of the case `c` and its problem `p`. */
#define assert_cases(least, most, condition)                                                       \
    do {                                                                                           \
        size_t found = 0;                                                                          \
        for (size_t at = 0; at < plan.count; at++) {                                               \
            const pb_case *c = &plan.cases[at];                                                    \
            const pb_problem *p = &c->problem;                                                     \
            (void)p;                                                                               \
            found += (condition);                                                                  \
        }                                                                                          \
        assert_in_range(found, least, most);                                                       \
    } while (0)
#define assert_some(condition) assert_cases(1, plan.count, condition)
#define assert_all(condition) assert_cases(plan.count ? plan.count : 1, plan.count, condition)

static pb_image photo;
static int mask_radius;
static pb_plan plan;
static pb_error error;

static int forget_plan(void **state) {
    (void)state;
    pb_plan_free(&plan);
    mask_radius = 0;
    return 0;
}

static bool try_plan(const char *flags) {
    static command_line line;
    static pb_request request;
    split_words(flags, &line);
    assert_true(pb_parse_flags(line.count, line.words, &request, &error));
    request.input_shape = photo;
    request.mask_radius = mask_radius;
    pb_plan_free(&plan);
    return pb_plan_make(&request, &plan, &error);
}

static void make_plan(const char *flags) {
    if (!try_plan(flags)) {
        fail_msg("%s: %s", flags, error.text);
    }
}

static bool is(const pb_case *item, const char *variant) {
    return strcmp(item->variant->name, variant) == 0;
}

static bool sized(const pb_problem *problem, int width, int height) {
    return problem->size.x == width && problem->size.y == height;
}

static bool shows(const pb_problem *problem, const char *pattern) {
    return strcmp(pb_problem_value(PB_PATTERN, problem), pattern) == 0;
}

static void named_axes_make_their_whole_product(void **state) {
    (void)state;
    make_plan("--op blur --variant cpu,naive,tuned --size 8k,5x5 --radius 0,9,1000 --channels 3,4 "
              "--block 8x8,1x2,32x1 --pattern flat,noise --cache cold,warm");
    enum { PROBLEMS = 2 * 3 * 2 * 2 };
    assert_int_equal(plan.count, PROBLEMS * (1 + 3 * 2 + 2));
    assert_cases(PROBLEMS, PROBLEMS, is(c, "cpu") && c->warm);
    assert_cases(PROBLEMS, PROBLEMS, is(c, "tuned") && !c->warm && c->block.x == 0);
    assert_cases(1, 1,
                 c->block.y == 2 && c->warm && sized(p, 5, 5) && p->radius == 9 &&
                     p->channels == 4 && shows(p, "flat"));
    assert_cases(PROBLEMS, PROBLEMS, c == plan.cases || !pb_same_problem(p, &c[-1].problem));
}

static void the_default_sweep(void **state) {
    (void)state;
    make_plan("--op blur --variant cpu,naive,tuned,peer");
    assert_all(shows(p, "noise") && c->warm == is(c, "cpu"));
    assert_all(!is(c, "cpu") || (p->size.x <= 1920 && p->channels == 1));
    static const int widths[] = {1280, 1920, 3840, 7680};
    for (int radius = 1; radius <= 32; radius *= 2) {
        for (int i = 0; i < COUNT(widths); i++) {
            const int width = widths[i];
            assert_cases(3, 3, is(c, "tuned") && p->radius == radius && p->size.x == width);
            assert_cases(3, 3, is(c, "peer") && p->radius == radius && p->size.x == width);
            const bool headline = radius == 1 || radius == 4 || radius == 32;
            const int grey = headline || width == 7680 ? 2 : 0;
            const int colour = headline && width == 1920 ? 4 : 0;
            assert_cases(grey, grey,
                         c->block.x && p->radius == radius && p->size.x == width &&
                             p->channels == 1);
            assert_cases(colour, colour,
                         c->block.x && p->radius == radius && p->size.x == width &&
                             p->channels > 1);
        }
    }
    assert_cases(3, 3, is(c, "tuned") && sized(p, 7679, 4319));
    assert_cases(3, 3, is(c, "tuned") && p->radius == 127 && sized(p, 7680, 4320));
}

static void quick_is_a_smaller_sweep_that_obeys_the_flags(void **state) {
    (void)state;
    make_plan("--op blur --variant tuned");
    const size_t full = plan.count;
    make_plan("--op blur --variant tuned --quick");
    assert_in_range(plan.count, 2, full / 4);
    make_plan("--op blur --variant tuned --quick --size 8k --radius 1,2,3 --channels 4");
    assert_cases(3, 3, sized(p, 7680, 4320) && p->channels == 4);
}

static void output_takes_one_case(void **state) {
    (void)state;
    make_plan("--output a.png --variant tuned --channels 1");
    assert_int_equal(plan.count, 1);
    make_plan("--output a.png --op blur");
    assert_int_equal(plan.count, 1);
    assert_all(p->op == &pb_op_blur && is(c, "tuned") && sized(p, 1920, 1080) && p->radius == 2 &&
               p->channels == 1);
    make_plan("--output a.png --op conv --variant cpu");
    assert_all(p->op == &pb_op_conv && is(c, "cpu") && p->channels == 3);
    const char *const unnamed[][2] = {{"--output a.png --variant cpu", "radial"},
                                      {"--output a.png --variant cpu --radius 8", "radial"},
                                      {"--output a.png --variant cpu --like opencv", "gauss"},
                                      {"--output a.png --variant cpu --to 64x48", "resize"}};
    for (int i = 0; i < COUNT(unnamed); i++) {
        make_plan(unnamed[i][0]);
        assert_string_equal(plan.cases[0].problem.op->name, unnamed[i][1]);
    }
}

static void files_set_the_size_the_channels_and_the_radius(void **state) {
    (void)state;
    photo = pb_shape(PB_U8, 50, 40, 4);
    mask_radius = 5;
    make_plan("--input photo --mask mask --variant cpu,tuned --op gray,conv,blur");
    assert_all(p->pattern == PB_FROM_FILE && sized(p, 50, 40) &&
               p->channels == (p->op == &pb_op_blur ? 4 : 3));
    assert_all(p->op != &pb_op_conv || p->radius == 5);
    assert_some(p->op == &pb_op_conv);
    make_plan("--input photo --size 4k --op blur --channels 1");
    assert_all(p->pattern == PB_FROM_FILE && sized(p, 3840, 2160) && p->channels == 1);
}

static void what_does_not_apply_is_refused_unless_lenient(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--op sharpen", "'sharpen' is not one of blur, conv, gray"},
        {"--op conv --variant naive", "'naive' is not one of cpu, tuned"},
        {"--op blur --channels 2", "'2' is not one of 1, 3, 4"},
        {"--op blur --radius 1001", "above the limit of 1000"},
        {"--op conv --radius 32", "above the limit of 31"},
        {"--op gray --radius 1", "has no radius"},
        {"--op blur --mask mask", "has no mask"},
        {"--variant naive --mask mask", "has no mask"},
        {"--op conv --mask mask --radius 2", "has radius 0, not 2"},
        {"--op conv,radial --variant cpu --radius 100 --channels 3 --mask mask --output a.png",
         "select 2"},
        {"--variant nan --channels 2", "'2' is not one of 3, 1, 4"},
        {"--output a.png --op blur --radius 1,2", "select 2"},
        {"--radius 1001", "limit of 1000 (blur); 1001 is above the limit of 31 (conv); this "
                          "operation has no radius (gray)"},
        {"--variant nan --radius 40", "above the limit of 31"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        assert_false(try_plan(cases[i][0]));
        assert_contains(error.text, cases[i][1]);
    }
    make_plan("--lenient --op conv,sharpen --variant tuned,cub --radius 2,32 --channels 2,3");
    assert_all(p->op == &pb_op_conv && is(c, "tuned") && p->radius == 2 && p->channels == 3);
    make_plan("--lenient --variant cub");
    assert_int_equal(plan.count, 0);
}

static void a_showcase_is_one_large_case_for_each_variant(void **state) {
    (void)state;
    make_plan("--showcase --profile --op blur --variant naive,tuned");
    assert_cases(2, 2,
                 sized(p, 7680, 4320) && p->radius == 4 && p->channels == 1 && c->block.x < 32);
    assert_int_equal(plan.count, 2);
    make_plan("--showcase --op radial --radius 1,2");
    assert_all(sized(p, 3840, 2160) && p->radius < 3);
}

static void your_kernel_is_timed_beside_its_rivals_and_checked_alone(void **state) {
    (void)state;
    make_plan("--yours --size 9x9");
    assert_some(is(c, "naive"));
    assert_some(is(c, "tuned"));
    assert_some(is(c, "peer"));
    assert_some(is(c, "mine"));
    assert_all(!is(c, "cpu") && !is(c, "coarse") && p->op != &pb_op_gray);
    make_plan("--yours --size 9x9 --variant coarse");
    assert_all(is(c, "coarse") || c->variant->role == PB_USER);
    assert_some(is(c, "mine"));
    make_plan("--yours --size 9x9 --variant mine,coarse");
    assert_all(is(c, "coarse") || is(c, "mine"));
    make_plan("--yours --check --quick");
    assert_all(c->variant->role == PB_USER);
}

static void assert_known_faults_are_checked(void) {
    assert_some(shows(p, "impulse") && sized(p, 5, 5) && p->radius == 1);
    assert_some(shows(p, "flat") && sized(p, 4, 4) && p->radius == 2);
    assert_some(shows(p, "flat") && sized(p, 4, 4) && p->radius == 3);
    assert_some(shows(p, "dark"));
    assert_some(shows(p, "white") && p->radius == p->op->radius.most);
    assert_some(sized(p, 1, 1));
    assert_some(sized(p, 3, 64));
    assert_some(p->size.x > 1 && p->size.y == 1);
    assert_some(p->size.y > 65535 * 16 && c->block.y <= 16);
    assert_some(p->radius == 0);
    assert_some(p->radius > 32 && p->radius > p->size.x);
    for (int rest = -1; rest <= 1; rest++) {
        assert_some(p->size.x > 32 && p->size.x % 32 == (32 + rest) % 32);
    }
    assert_some(p->channels == 3 && p->unguarded);
    assert_some(p->channels == 4 && !p->unguarded);
}

static void check_gives_every_kind_of_variant_the_known_faults(void **state) {
    (void)state;
    make_plan("--check --op blur --variant naive");
    assert_known_faults_are_checked();
    assert_some(c->block.x * c->block.y % 32 != 0);
    make_plan("--check --op blur --variant mine");
    assert_known_faults_are_checked();
    make_plan("--check --op blur --variant tuned");
    assert_known_faults_are_checked();
    for (int radius = 0; radius <= 32; radius++) {
        assert_some(p->radius == radius && p->channels == 3 && p->size.x > 1000);
    }
}

static void check_stays_within_the_limits(void **state) {
    (void)state;
    make_plan("--check");
    assert_all(!is(c, "cpu") && p->radius <= p->op->radius.most);
    assert_all(c->block.x * c->block.y <= 1024 && (c->block.x > 0) == c->variant->takes_block);
    assert_some(p->op == &pb_op_conv && p->radius == PB_MAX_MASK_RADIUS);
    const size_t full = plan.count;
    make_plan("--check --quick");
    assert_in_range(plan.count, 1, full / 4);
    assert_all(p->radius <= p->op->radius.most && p->size.x * p->size.y < 100000);
    make_plan("--check --op gray --variant cpu");
    assert_some(shows(p, "colours") && sized(p, 4096, 4096));
}

static void check_keeps_to_what_is_named(void **state) {
    (void)state;
    make_plan("--check --op blur --variant naive --size 9x7 --radius 3 --channels 4 --block 7x5");
    assert_int_equal(plan.count, 1);
    make_plan("--check --op blur --radius 3 --pattern greys");
    assert_all(p->radius == 3 && shows(p, "greys"));
    mask_radius = 4;
    make_plan("--check --op conv --mask mask");
    assert_all(p->radius == 4);
    make_plan("--check --quick --op conv --mask mask");
    assert_all(p->radius == 4);
}

static void other_formats_go_to_those_that_have_them(void **state) {
    (void)state;
    make_plan("--check --op gauss --variant cpu");
    assert_some(p->type == PB_BF16 && p->order == PB_CHW);
    assert_some(pb_choices_of(p->params).border == PB_BORDER_VALID);
    assert_some(pb_choices_of(p->params).last_sigma > 0 && p->batch > 1);
    assert_all(pb_args_of(p).out.width > 0);
    make_plan("--check --op blur --variant tuned");
    assert_all(p->type == PB_U8 && pb_choices_of(p->params).border != PB_BORDER_VALID);
    make_plan("--op gauss --variant cpu --size 9x7 --sigma 1..2.50 --batch 2");
    assert_all(p->radius == 8 && strcmp(pb_value(p->params, "sigma"), "1..2.5") == 0);
}

static void check_meets_every_border_in_every_layout(void **state) {
    (void)state;
    make_plan("--check --quick --op blur --variant tuned,mine");
    for (pb_layout layout = PB_PITCHED; layout <= PB_CROP; layout++) {
        for (pb_border border = PB_BORDER_ZERO; border <= PB_BORDER_CLIP; border++) {
            assert_some(p->layout == layout && pb_choices_of(p->params).border == border);
        }
    }
    assert_some(p->batch > 1);
    assert_all(is(c, "tuned") || !*pb_label_choices(p).text);
    make_plan("--check --op blur --variant mine --border reflect --layout packed");
    assert_all(pb_choices_of(p->params).border == PB_BORDER_REFLECT && p->layout == PB_PACKED);
}

static void the_librarys_sweep_sets_a_batch_beside_as_many_pixels(void **state) {
    (void)state;
    make_plan("--library --op blur --radius 4 --channels 3");
    assert_all(is(c, "tuned") && p->radius == 4 && p->channels == 3);
    assert_cases(7, 7, sized(p, 7679, 4319));
    assert_cases(1, 1, sized(p, 224, 224) && p->batch == 660);
    assert_cases(1, 1, sized(p, 28, 28) && p->batch == 42303);
}

static void the_range_has_both_sides_of_each_change_of_kernel(void **state) {
    (void)state;
    make_plan("--range --op blur --channels 1");
    assert_all((is(c, "tuned") || is(c, "peer")) && sized(p, 3840, 2160));
    static const int radii[] = {1, 4, 5, 63, 64, 1000};
    for (int i = 0; i < COUNT(radii); i++) {
        assert_cases(2, 2, p->radius == radii[i]);
    }
    make_plan("--range --op conv --size 8k");
    assert_some(p->radius == PB_MAX_MASK_RADIUS && sized(p, 7680, 4320));
}

static void only_a_default_run_maps_the_blocks(void **state) {
    (void)state;
    make_plan("--op blur");
    assert_cases(30, 30, is(c, "naive") && p->size.x == 3840 && p->radius == 4 && p->channels == 1);
    assert_cases(28, 28, c->block.x != c->block.y || c->block.x == 8);
    make_plan("--op blur --quick");
    assert_all(c->block.x == c->block.y);
    make_plan("--op blur --variant naive --size 4k --radius 2 --channels 1 --block all");
    assert_int_equal(plan.count, 30);
}

int main(void) {
    fake_register_variants();
    const struct CMUnitTest tests[] = {
        PLAN_TEST(named_axes_make_their_whole_product),
        PLAN_TEST(the_default_sweep),
        PLAN_TEST(quick_is_a_smaller_sweep_that_obeys_the_flags),
        PLAN_TEST(output_takes_one_case),
        PLAN_TEST(files_set_the_size_the_channels_and_the_radius),
        PLAN_TEST(what_does_not_apply_is_refused_unless_lenient),
        PLAN_TEST(a_showcase_is_one_large_case_for_each_variant),
        PLAN_TEST(your_kernel_is_timed_beside_its_rivals_and_checked_alone),
        PLAN_TEST(check_gives_every_kind_of_variant_the_known_faults),
        PLAN_TEST(check_stays_within_the_limits),
        PLAN_TEST(check_keeps_to_what_is_named),
        PLAN_TEST(other_formats_go_to_those_that_have_them),
        PLAN_TEST(check_meets_every_border_in_every_layout),
        PLAN_TEST(the_librarys_sweep_sets_a_batch_beside_as_many_pixels),
        PLAN_TEST(the_range_has_both_sides_of_each_change_of_kernel),
        PLAN_TEST(only_a_default_run_maps_the_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
