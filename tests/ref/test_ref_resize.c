/* The resize's reference on inputs that other libraries have got wrong. */
#include "ref/resize.h"
#include "tests/support/references.h"

#include <string.h>

/* `settings` has names and values in turn, and ends in NULL. */
static pb_args resized(pb_image format, const uint8_t *bytes, const char *const *settings) {
    pb_problem problem = pb_usual_problem(&pb_op_resize, (pb_extent){format.width, format.height});
    problem.channels = format.channels;
    problem.order = format.order;
    problem.batch = format.batch;
    for (; *settings; settings += 2) {
        pb_choose(&problem, pb_find_axis(problem.op, settings[0]), settings[1]);
    }
    pb_args args;
    assert_null(pb_problem_args(&problem, &args));
    assert_true(pb_image_alloc(&args.in) && pb_image_alloc(&args.out));
    memcpy(args.in.data, bytes, pb_image_bytes(args.in));
    assert_null(pb_compute(&args));
    return args;
}

#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void assert_row(const uint8_t *in, size_t from, const uint8_t *want, size_t to,
                       const char *filter, const char *like) {
    for (int down = 0; down < 2; down++) {
        const char *size = pb_item(down ? "1x%d" : "%dx1", (int)to);
        pb_args args = resized(pb_shape(PB_U8, down ? 1 : (int)from, down ? (int)from : 1, 1), in,
                               SETTINGS("to", size, "filter", filter, "like", like));
        assert_memory_equal(args.out.data, want, to);
        free_args(&args);
    }
}

static void rows_and_columns_have_the_known_results(void **state) {
    (void)state;
    assert_row(BYTES(255, 0, 0, 0, 255, 0, 0, 0), BYTES(73, 46), "linear", "");
    assert_row(BYTES(255, 0, 0, 0, 255, 0, 0, 0), BYTES(64, 64), "area", "");
    assert_row(BYTES(255, 0, 0, 0, 255, 0, 0, 0), BYTES(0, 0), "linear", "opencv");
    assert_row(BYTES(0, 200), BYTES(0, 50, 150, 200), "linear", "");
    assert_row(BYTES(0, 200), BYTES(0, 100, 200), "area", "");
    assert_row(BYTES(10, 20, 30, 40, 50, 60, 70), BYTES(20, 40, 60), "nearest", "");
    assert_row(BYTES(10, 20, 30, 40), BYTES(20, 40), "nearest", "");
    assert_row(BYTES(0, 0, 255, 255), BYTES(0, 0, 0, 52, 203, 255, 255, 255), "cubic", "");
    assert_row(BYTES(9, 250, 3, 77), BYTES(9, 250, 3, 77), "lanczos", "");
}

static void nv12_of_odd_size_has_each_standards_colours(void **state) {
    (void)state;
    static const uint8_t frame[] = {120, 120, 120, 0,   120, 120, 120, 0,   120, 120,
                                    120, 0,   90,  170, 90,  170, 90,  170, 90,  170};
    static const struct {
        const char *yuv;
        uint8_t rgb[3];
    } cases[] = {{"601", {188, 102, 44}},
                 {"601full", {179, 103, 53}},
                 {"709", {196, 107, 41}},
                 {"709full", {186, 107, 49}},
                 {"", {196, 107, 41}}};
    const pb_image format = {.width = 3, .height = 3, .channels = 3, .order = PB_NV12, .batch = 1};
    for (int i = 0; i < COUNT(cases); i++) {
        pb_args args = resized(format, frame, SETTINGS("to", "2x2", "yuv", cases[i].yuv));
        assert_memory_equal(pb_row_u8(args.out, 1) + 3, cases[i].rgb, 3);
        if (!*cases[i].yuv) {
            pb_image again = {.width = 2, .height = 2, .channels = 3, .order = PB_NV12, .batch = 1};
            again = pb_packed(again);
            assert_true(pb_image_alloc(&again));
            pb_convert(args.out, again);
            assert_memory_equal(again.data, ((uint8_t[]){120, 120, 120, 120, 90, 170}), 6);
            pb_image_free(&again);
        }
        free_args(&args);
    }
}

static void every_image_of_a_batch_is_normalised(void **state) {
    (void)state;
    static const float want[] = {2.24891F, 0.20518F, -1.80444F};
    const pb_image format = {.width = 1, .height = 1, .channels = 3, .batch = 2};
    pb_args args = resized(format, (uint8_t[]){255, 128, 0, 255, 128, 0},
                           SETTINGS("out_type", "f32", "out_order", "chw", "mean",
                                    "0.485,0.456,0.406", "std", "0.229,0.224,0.225", "boxes", "2"));
    assert_int_equal(args.out.planes, 12);
    for (int plane = 0; plane < args.out.planes; plane++) {
        assert_near(*pb_row_f32(args.out, plane), want[plane % 3], 1e-5);
    }
    free_args(&args);
}

static void the_floor_counts_only_the_bytes_that_must_be_read(void **state) {
    (void)state;
    pb_problem problem = pb_usual_problem(&pb_op_resize, (pb_extent){64, 64});
    assert_int_equal(pb_problem_cost(&problem).read, 64 * 64 * 3);
    pb_choose(&problem, pb_find_axis(problem.op, "boxes"), "1");
    assert_int_equal(pb_problem_cost(&problem).read, 10 * 20 * 3);
    pb_choose(&problem, pb_find_axis(problem.op, "boxes"), "");
    pb_choose(&problem, pb_find_axis(problem.op, "filter"), "nearest");
    assert_int_equal(pb_problem_cost(&problem).read, 64 * 16 * 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_and_columns_have_the_known_results),
        cmocka_unit_test(nv12_of_odd_size_has_each_standards_colours),
        cmocka_unit_test(every_image_of_a_batch_is_normalised),
        cmocka_unit_test(the_floor_counts_only_the_bytes_that_must_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
