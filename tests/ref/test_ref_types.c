/* Samples of each type, and images of each order. */
#include "ref/image.h"
#include "tests/support/images.h"
#include "tests/support/testing.h"

#include <math.h>

static unsigned bits_of(pb_type type, double value) {
    uint16_t bits = 0;
    pb_set_sample(type, &bits, 0, value);
    return bits;
}

static void short_floats_have_the_standards_values(void **state) {
    (void)state;
    static const struct {
        double value;
        unsigned f16, bf16;
    } cases[] = {{1, 0x3c00, 0x3f80},           {-2, 0xc000, 0xc000},
                 {1.0 / 3, 0x3555, 0x3eab},     {65504, 0x7bff, 0x4780},
                 {65520, 0x7c00, 0x4780},       {0x1p-24, 0x0001, 0x3380},
                 {1 + 0x1p-11, 0x3c00, 0x3f80}, {1 + 0x3p-11, 0x3c02, 0x3f80},
                 {1 + 0x3p-8, 0x3c0c, 0x3f82},  {-INFINITY, 0xfc00, 0xff80}};
    for (int i = 0; i < COUNT(cases); i++) {
        assert_int_equal(bits_of(PB_F16, cases[i].value), cases[i].f16);
        assert_int_equal(bits_of(PB_BF16, cases[i].value), cases[i].bf16);
    }
}

static void every_16_bit_sample_survives_a_double(void **state) {
    (void)state;
    static const pb_type types[] = {PB_U16, PB_I16, PB_F16, PB_BF16};
    static const int nans[] = {0, 0, 2046, 254};
    for (int t = 0; t < COUNT(types); t++) {
        int found = 0;
        for (unsigned i = 0; i <= UINT16_MAX; i++) {
            const double value = pb_get_sample(types[t], &(uint16_t){(uint16_t)i}, 0);
            found += isnan(value) != 0;
            assert_true(isnan(value) || value == 0 || bits_of(types[t], value) == i);
        }
        assert_int_equal(found, nans[t]);
    }
}

static void integers_stop_at_their_ends(void **state) {
    (void)state;
    assert_int_equal(bits_of(PB_U16, 1e9), 65535);
    assert_int_equal(bits_of(PB_U16, NAN), 0);
    assert_int_equal(bits_of(PB_I16, -1e9), 0x8000);
    assert_int_equal(bits_of(PB_U8, 254.5), 255);
}

static void a_planar_batch_holds_each_sample_in_its_place(void **state) {
    (void)state;
    pb_image bytes = random_image(5, 2 * 4, 3);
    bytes.height = 4;
    bytes.planes = bytes.batch = 2;
    pb_image planar = bytes;
    planar.type = PB_U16;
    planar.order = PB_CHW;
    planar = pb_packed(planar);
    assert_true(pb_image_alloc(&planar));
    pb_convert(bytes, planar);
    for (int i = 0; i < 2 * 4 * 5 * 3; i++) {
        const pb_image plane = pb_plane(pb_nth_image(planar, i / 60), i % 3);
        assert_int_equal(pb_row_u16(plane, i / 15 % 4)[i / 3 % 5], 257 * pb_row_u8(bytes, 0)[i]);
    }
    pb_image_free(&bytes);
    pb_image_free(&planar);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_floats_have_the_standards_values),
        cmocka_unit_test(every_16_bit_sample_survives_a_double),
        cmocka_unit_test(integers_stop_at_their_ends),
        cmocka_unit_test(a_planar_batch_holds_each_sample_in_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
