/* What libpixbench accepts and refuses, as far as that takes no card. */
#include "kernels/lib/arguments.h"
#include "tests/support/testing.h"

#include <math.h>

#define DESC(...) ((pix_desc){.size = sizeof(pix_desc), .width = 9, .height = 7, __VA_ARGS__})

static pix_desc defined(pix_desc given) {
    pix_desc desc;
    assert_null(pix_define(&given, &desc));
    return desc;
}

static void assert_refused(const char *message, const char *cause) {
    assert_non_null(message);
    assert_contains(message, cause);
}

static void zero_is_each_operations_default(void **state) {
    (void)state;
    const float one = 1;
    const pix_desc blur = defined(DESC(.op = PIX_BLUR));
    assert_true(blur.channels == 1 && blur.batch == 1 && blur.type == PIX_U8);
    assert_true(blur.border == PIX_BORDER_CLIP && blur.rounding == PIX_ROUND_DOWN);
    const pix_desc conv = defined(DESC(.op = PIX_CONV, .weights = &one));
    assert_true(conv.type == PIX_F32 && conv.border == PIX_BORDER_ZERO);
    assert_int_equal(conv.clamp, PIX_CLAMP_OFF);
    assert_int_equal(defined(DESC(.op = PIX_GRAY)).channels, 3);
    assert_int_equal(defined(DESC(.op = PIX_GAUSS, .sigma = 1.5)).radius, 5);
    const pix_desc like =
        defined(DESC(.op = PIX_BLUR, .like = PIX_LIKE_OPENCV, .border = PIX_BORDER_ZERO));
    assert_true(like.border == PIX_BORDER_ZERO && like.rounding == PIX_ROUND_NEAREST);
}

static void a_bad_description_is_refused_with_its_cause(void **state) {
    (void)state;
    const float weights[] = {0.5F, 2, NAN};
    const struct {
        pix_desc given;
        const char *cause;
    } cases[] = {
        {{.op = PIX_BLUR, .width = 9, .height = 7}, "sizeof"},
        {{sizeof(pix_desc), .op = PIX_BLUR, .width = 0, .height = 7}, "width and height"},
        {{sizeof(pix_desc), .op = PIX_BLUR, .width = 1 << 16, .height = 1 << 15}, "pixels"},
        {DESC(.radius = 1), "`op`"},
        /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): it must be refused */
        {DESC(.op = (pix_op)99), "`op`"},
        {DESC(.op = PIX_BLUR, .channels = 2), "channels"},
        {DESC(.op = PIX_BLUR, .channels = -40), "channels"},
        {DESC(.op = PIX_BLUR, .batch = -1), "batch"},
        {DESC(.op = PIX_RADIAL, .type = PIX_F32), "type"},
        {DESC(.op = PIX_BLUR, .type = PIX_U16, .rounding = PIX_ROUND_DOWN), "only bytes"},
        {DESC(.op = PIX_BLUR, .radius = 4, .border = PIX_BORDER_VALID), "whole window"},
        {DESC(.op = PIX_BLUR, .order = PIX_CHW, .channels = 256, .batch = 256), "planes"},
        {DESC(.op = PIX_GRAY, .order = PIX_CHW, .channels = 5), "channels"},
        {DESC(.op = PIX_GAUSS, .per_image = 1, .sigma = 1), "each image"},
        {DESC(.op = PIX_BLUR, .radius = 1001), "radius of blur must be from 0 to 1000"},
        {DESC(.op = PIX_GRAY, .radius = 1), "gray has no radius"},
        /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): it must be refused */
        {DESC(.op = PIX_BLUR, .border = (pix_border)60),
         "wrong `border`: blur takes zero, replicate, "},
        /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): it must be refused */
        {DESC(.op = PIX_BLUR, .planning = (pix_planning)2), "planning"},
        {DESC(.op = PIX_BLUR, .choice = -1), "choice"},
        {DESC(.op = PIX_BLUR, .sigma = 1), "no sigma"},
        {DESC(.op = PIX_GAUSS, .sigma = NAN), "sigma"},
        {DESC(.op = PIX_GAUSS, .sigma = 1e300), "radius"},
        {DESC(.op = PIX_GAUSS, .border = PIX_BORDER_CLIP), "gauss takes zero"},
        {DESC(.op = PIX_RADIAL, .border = PIX_BORDER_ZERO), "radial has no `border`"},
        {DESC(.op = PIX_CONV), "mask"},
        {DESC(.op = PIX_CONV, .weights = weights + 2), "finite"},
        {DESC(.op = PIX_GRAY, .weights = weights), "from 0 to 1"},
    };
    pix_desc desc;
    for (int i = 0; i < COUNT(cases); i++) {
        assert_refused(pix_define(&cases[i].given, &desc), cases[i].cause);
    }
    assert_refused(pix_define(NULL, &desc), "NULL");
}

static void a_later_releases_description_passes_unless_it_sets_a_later_field(void **state) {
    (void)state;
    struct {
        pix_desc known;
        size_t later;
    } given = {DESC(.op = PIX_BLUR), 0};
    /* A later field would otherwise lie in the padding, where it could not be seen. */
    assert_int_equal(sizeof(pix_desc), offsetof(pix_desc, boxes) + sizeof given.known.boxes);
    given.known.size = sizeof given;
    pix_desc desc;
    assert_null(pix_define(&given.known, &desc));
    given.later = 1;
    assert_refused(pix_define(&given.known, &desc), "does not have");
}

/* As a program that was compiled with the header of f164602 lays them out. Never edit it. */
static void an_earlier_releases_description_keeps_its_meaning(void **state) {
    (void)state;
    const float weights[] = {1, 0, 0};
    const struct {
        size_t size;
        int op, width, height, channels, batch, type, radius, border, rounding, clamp, like;
        double sigma;
        const float *weights;
        int planning, choice;
    } given[] = {{sizeof *given, 2, 9, 7, 4, 5, 1, 6, 3, 0, 0, 1, 1.5, NULL, 1, 8},
                 {sizeof *given, 3, 9, 7, 3, 1, 2, 0, 4, 0, 1, 0, 0, weights, 0, 0},
                 {sizeof *given, 4, 9, 7, 3, 1, 1, 0, 0, 2, 0, 0, 0, weights, 0, 0}};
    pix_desc d;
    assert_null(pix_define((const void *)&given[0], &d));
    assert_true(d.op == PIX_GAUSS && d.width == 9 && d.height == 7 && d.channels == 4 &&
                d.batch == 5 && d.type == PIX_U8 && d.radius == 6 && d.sigma == 1.5 &&
                d.border == PIX_BORDER_REFLECT && d.like == PIX_LIKE_OPENCV &&
                d.planning == PIX_PLAN_MEASURE && d.choice == 8 && !d.scratch && !d.order);
    assert_null(pix_define((const void *)&given[1], &d));
    assert_true(d.op == PIX_CONV && d.type == PIX_F32 && d.border == PIX_BORDER_REFLECT101 &&
                d.clamp == PIX_CLAMP_ON && d.weights == weights);
    assert_null(pix_define((const void *)&given[2], &d));
    assert_true(d.op == PIX_GRAY && d.rounding == PIX_ROUND_NEAREST);
    /* A value that is put in before one of these moves it. */
    assert_true(PIX_CUDA_ERROR == 4 && PIX_HSV2RGB == 9 && PIX_BORDER_CLIP == 5 &&
                PIX_CLAMP_OFF == 2);
}

static void a_bad_buffer_is_refused_with_its_cause(void **state) {
    (void)state;
    static float memory[2];
    const pix_desc desc = defined(DESC(.op = PIX_HISTOGRAM, .type = PIX_F32, .batch = 2));
    pix_buffer buffer = {.format = pix_input_of(&desc)};
    assert_null(pix_place(&buffer, memory, 0, 0));
    assert_true(buffer.pitch == 36 && buffer.stride == 252);
    assert_null(pix_place(&buffer, memory, 72, 36));
    assert_refused(pix_place(&buffer, NULL, 0, 0), "NULL");
    assert_refused(pix_place(&buffer, memory, 9, 0), "in bytes");
    assert_refused(pix_place(&buffer, memory, (size_t)-36, 0), "negative");
    assert_refused(pix_place(&buffer, (char *)memory + 1, 0, 0), "multiples of the bytes");
    assert_refused(pix_place(&buffer, memory, 36, 36), "one after another");
}

static void names_are_those_of_the_headers_values(void **state) {
    (void)state;
    assert_string_equal(pix_name_of(PIX_BLUR, "op", PIX_HSV2RGB), "hsv2rgb");
    assert_string_equal(pix_name_of(PIX_BLUR, "border", PIX_BORDER_REFLECT101), "reflect101");
    assert_string_equal(pix_name_of(PIX_BLUR, "border", PIX_BORDER_CLIP), "clip");
    assert_string_equal(pix_name_of(PIX_GRAY, "rounding", PIX_ROUND_NEAREST), "nearest");
    assert_string_equal(pix_name_of(PIX_CONV, "clamp", PIX_CLAMP_OFF), "off");
    assert_string_equal(pix_name_of(PIX_CONV, "type", PIX_F32), "float32");
    assert_string_equal(pix_name_of(PIX_CONV, "scratch", PIX_SCRATCH_PER_RUN), "per_run");
    assert_null(pix_name_of(PIX_GAUSS, "border", PIX_BORDER_CLIP));
    assert_null(pix_name_of(PIX_GAUSS, "border", -1));
    assert_null(pix_name_of(PIX_GAUSS, "colour", 1));
}

enum { ARENA = 400 };

/* Somewhere in the arena, where it adds `mark` to each of its bytes. */
static pix_buffer random_buffer(uint8_t *arena, int mark) {
    pix_buffer b = {
        .format = {PIX_U8, 1 + random_below(5), 1 + random_below(4), 1, 1 + random_below(3)}};
    const int start = random_below(40);
    while (pix_place(&b, arena + start, (size_t)random_below(20), (size_t)random_below(80))) {
    }
    for (int i = 0; i < b.format.images * b.format.height * b.format.width; i++) {
        const size_t row = (size_t)(i / b.format.width);
        arena[(size_t)(start + i % b.format.width) + row % (size_t)b.format.height * b.pitch +
              row / (size_t)b.format.height * b.stride] |= (uint8_t)mark;
    }
    return b;
}

static void buffers_overlap_only_where_they_share_a_byte(void **state) {
    (void)state;
    for (int trial = 0; trial < 5000; trial++) {
        uint8_t arena[ARENA] = {0};
        const pix_buffer a = random_buffer(arena, 1);
        const pix_buffer b = random_buffer(arena, 2);
        bool shared = false;
        for (int i = 0; i < ARENA; i++) {
            shared |= arena[i] == 3;
        }
        assert_int_equal(pix_overlap(&a, &b), shared);
        const int first = random_below(100);
        const int bytes = random_below(30);
        bool touched = false;
        for (int i = first; i < first + bytes; i++) {
            touched |= arena[i] & 1;
        }
        assert_int_equal(pix_touches(&a, arena + first, (size_t)bytes), touched);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zero_is_each_operations_default),
        cmocka_unit_test(a_bad_description_is_refused_with_its_cause),
        cmocka_unit_test(a_later_releases_description_passes_unless_it_sets_a_later_field),
        cmocka_unit_test(an_earlier_releases_description_keeps_its_meaning),
        cmocka_unit_test(a_bad_buffer_is_refused_with_its_cause),
        cmocka_unit_test(names_are_those_of_the_headers_values),
        cmocka_unit_test(buffers_overlap_only_where_they_share_a_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
