#include "ref/histeq.h"

#include "bench/data/input.h"
#include "ref/hsv.h"
#include "tests/support/references.h"

#include <math.h>
#include <string.h>

/* The last is large enough for the references to share it among threads. */
static const int sizes[][2] = {{1, 1}, {1, 37}, {37, 1}, {17, 15}, {401, 263}};

/* One stage on given inputs. The caller frees the result. */
static pb_image run_stage(const pb_op *op, pb_image image, pb_image in, pb_image aux) {
    pb_args args = args_for(op, image, 0, false);
    args.in = in;
    args.aux = aux;
    assert_true(pb_image_alloc(&args.out));
    assert_true(op->reference(&args));
    return args.out;
}

static const pb_image none;

static pb_image run_on(const pb_op *op, pb_image image) {
    return run_stage(op, image, image, none);
}

static int level_of(pb_image image, int x, int y) {
    const uint8_t *pixel = pb_row_u8(image, y) + x * image.channels;
    return image.channels == 1 ? pixel[0] : (int)fmax(pixel[0], fmax(pixel[1], pixel[2]));
}

/* For each level, how many pixels are no brighter. */
static void count_ranks(pb_image image, uint32_t *ranks) {
    memset(ranks, 0, PB_BINS * sizeof *ranks);
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            for (int level = level_of(image, x, y); level < PB_BINS; level++) {
                ranks[level]++;
            }
        }
    }
}

static double target(pb_image image, const uint32_t *ranks, int x, int y) {
    return 255.0 / 256 * ranks[level_of(image, x, y)] / (image.width * image.height);
}

static void known_colours_have_their_hsv(void **state) {
    (void)state;
    static const struct {
        uint8_t rgb[3];
        double hsv[3];
    } colours[] = {
        {{0, 0, 0}, {0, 0, 0}},
        {{255, 255, 255}, {0, 0, 1}},
        {{51, 51, 51}, {0, 0, 0.2}},
        {{255, 0, 0}, {0, 1, 1}},
        {{255, 255, 0}, {60, 1, 1}},
        {{0, 255, 0}, {120, 1, 1}},
        {{0, 255, 255}, {180, 1, 1}},
        {{0, 0, 255}, {240, 1, 1}},
        {{255, 0, 255}, {300, 1, 1}},
        {{204, 153, 102}, {30, 0.5, 0.8}},
        {{102, 204, 153}, {150, 0.5, 0.8}},
        {{51, 102, 153}, {210, 2.0 / 3, 0.6}},
        {{255, 0, 1}, {360 - 60.0 / 255, 1, 1}},
    };
    for (int i = 0; i < COUNT(colours); i++) {
        pb_image image = flat_image(1, 1, 3, 0);
        memcpy(image.data, colours[i].rgb, 3);
        pb_image planes = run_on(&pb_op_rgb2hsv, image);
        for (int p = 0; p < PB_HSV_PLANES; p++) {
            assert_near(*pb_row_f32(planes, p), colours[i].hsv[p], 1e-7 * colours[i].hsv[p]);
        }
        pb_image_free(&planes);
        pb_image_free(&image);
    }
}

static void assert_planes_in_range(pb_image image, pb_image planes) {
    for (int y = 0; y < image.height; y++) {
        const float *hue = pb_row_f32(pb_plane(planes, PB_HUE), y);
        const float *saturation = pb_row_f32(pb_plane(planes, PB_SATURATION), y);
        const float *value = pb_row_f32(pb_plane(planes, PB_VALUE), y);
        for (int x = 0; x < image.width; x++) {
            if (!(hue[x] >= 0 && hue[x] < 360 && saturation[x] >= 0 && saturation[x] <= 1 &&
                  pb_value_level(value[x]) == level_of(image, x, y))) {
                fail_msg("pixel %d, %d is %g, %g, %g", x, y, hue[x], saturation[x], value[x]);
            }
        }
    }
}

static void every_colour_survives_the_round_trip(void **state) {
    (void)state;
    pb_image colours = flat_image(4096, 4096, 3, 0);
    pb_draw_pattern(PB_PATTERN_colours, colours);
    pb_image band = colours;
    band.height = 64;
    for (int top = 0; top < colours.height; top += band.height) {
        band.data = pb_row_u8(colours, top);
        pb_image planes = run_on(&pb_op_rgb2hsv, band);
        pb_image back = run_stage(&pb_op_hsv2rgb, band, planes, none);
        assert_planes_in_range(band, planes);
        assert_true(memcmp(back.data, band.data, pb_image_bytes(band)) == 0);
        pb_image_free(&back);
        pb_image_free(&planes);
    }
    pb_image_free(&colours);
}

static void a_hue_of_360_is_red(void **state) {
    (void)state;
    const pb_image image = pb_shape(PB_U8, 1, 1, 3);
    float hsv[] = {360, 1, 1};
    pb_image planes = pb_hsv_shape(image);
    planes.data = hsv;
    pb_image rgb = run_stage(&pb_op_hsv2rgb, image, planes, none);
    static const uint8_t red[] = {255, 0, 0};
    assert_memory_equal(rgb.data, red, sizeof red);
    pb_image_free(&rgb);
}

static void no_value_falls_outside_the_bins(void **state) {
    (void)state;
    assert_int_equal(pb_value_level(1), 255);
    assert_int_equal(pb_value_level(1.01F), 255);
    assert_int_equal(pb_value_level(-0.01F), 0);
    assert_int_equal(pb_value_level(NAN), 0);
    assert_int_equal(pb_value_level(0.49F / 255), 0);
    assert_int_equal(pb_value_level(0.51F / 255), 1);
}

static void a_nan_is_in_no_bin(void **state) {
    (void)state;
    float values[] = {NAN, 0, -INFINITY, INFINITY};
    pb_image plane = pb_shape(PB_F32, COUNT(values), 1, 1);
    plane.data = values;
    pb_image bins = run_stage(&pb_op_histogram, plane, plane, none);
    static const uint32_t counts[PB_BINS] = {[0] = 2, [PB_BINS - 1] = 1};
    assert_memory_equal(bins.data, counts, sizeof counts);
    pb_image_free(&bins);
}

static void histograms_count_the_levels(void **state) {
    (void)state;
    for (int s = 0; s < COUNT(sizes); s++) {
        for (int channels = 1; channels <= 3; channels += 2) {
            const pb_image image = random_image(sizes[s][0], sizes[s][1], channels);
            uint32_t ranks[PB_BINS];
            count_ranks(image, ranks);
            pb_args args = run_reference(&pb_op_histogram, image, 0, NULL);
            assert_int_equal(args.in.type, channels == 1 ? PB_U8 : PB_F32);
            for (int bin = 0; bin < PB_BINS; bin++) {
                assert_int_equal(pb_row_u32(args.out, 0)[bin],
                                 ranks[bin] - (bin ? ranks[bin - 1] : 0));
            }
            free_args(&args);
        }
    }
}

static void the_scan_is_inclusive(void **state) {
    (void)state;
    const pb_image image = random_image(61, 47, 3);
    uint32_t ranks[PB_BINS];
    count_ranks(image, ranks);
    pb_args args = run_reference(&pb_op_cdf, image, 0, NULL);
    assert_memory_equal(args.out.data, ranks, sizeof ranks);
    free_args(&args);
}

static void values_become_their_share_of_the_ranks(void **state) {
    (void)state;
    pb_image image = random_image(61, 47, 3);
    uint32_t ranks[PB_BINS];
    count_ranks(image, ranks);
    pb_args args = args_for(&pb_op_equalize, image, 0, false);
    assert_true(pb_image_alloc(&args.in) && pb_image_alloc(&args.aux) && pb_image_alloc(&args.out));
    pb_op_equalize.derive(image, &args);
    assert_true(pb_op_equalize.reference(&args));
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            assert_near(pb_row_f32(args.out, y)[x], target(image, ranks, x, y), 1e-7);
        }
    }
    pb_image_free(&args.aux);
    free_args(&args);
    pb_image_free(&image);
}

static uint32_t image_ranks[PB_BINS];

static double scaled_channel(const pb_args *args, int x, int y, int c) {
    const pb_image in = args->in;
    const int level = level_of(in, x, y);
    const double top = 255 * target(in, image_ranks, x, y);
    return level ? top * pb_row_u8(in, y)[x * in.channels + c] / level : top;
}

static void histeq_follows_the_definition(void **state) {
    (void)state;
    for (int s = 0; s < COUNT(sizes); s++) {
        for (int channels = 1; channels <= 3; channels += 2) {
            const pb_image image = random_image(sizes[s][0], sizes[s][1], channels);
            memset(image.data, 0, pb_image_bytes(image) / 5);
            count_ranks(image, image_ranks);
            pb_args args = run_reference(&pb_op_histeq, image, 0, NULL);
            assert_follows(&args, 0.5 + 1e-9, scaled_channel);
            free_args(&args);
        }
    }
}

static void the_five_stages_make_histeq(void **state) {
    (void)state;
    pb_image image = random_image(61, 47, 3);
    memset(image.data, 0, 300);
    count_ranks(image, image_ranks);
    pb_image planes = run_on(&pb_op_rgb2hsv, image);
    const pb_image values = pb_plane(planes, PB_VALUE);
    pb_image counts = run_stage(&pb_op_histogram, image, values, none);
    pb_image ranks = run_stage(&pb_op_cdf, image, counts, none);
    pb_image targets = run_stage(&pb_op_equalize, image, values, ranks);
    memcpy(values.data, targets.data, pb_image_bytes(values));
    pb_args whole = {.in = image, .out = run_stage(&pb_op_hsv2rgb, image, planes, none)};
    assert_follows(&whole, 0.501, scaled_channel);
    free_args(&whole);
    pb_image_free(&targets);
    pb_image_free(&ranks);
    pb_image_free(&counts);
    pb_image_free(&planes);
}

static void flat_images_become_254(void **state) {
    (void)state;
    static const int levels[] = {0, 1, 128, 255};
    for (int i = 0; i < COUNT(levels); i++) {
        for (int channels = 1; channels <= 3; channels += 2) {
            pb_args args =
                run_reference(&pb_op_histeq, flat_image(5, 4, channels, levels[i]), 0, NULL);
            pb_image want = flat_image(5, 4, channels, 254);
            assert_memory_equal(args.out.data, want.data, pb_image_bytes(want));
            pb_image_free(&want);
            free_args(&args);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_colours_have_their_hsv),
        cmocka_unit_test(every_colour_survives_the_round_trip),
        cmocka_unit_test(a_hue_of_360_is_red),
        cmocka_unit_test(no_value_falls_outside_the_bins),
        cmocka_unit_test(a_nan_is_in_no_bin),
        cmocka_unit_test(histograms_count_the_levels),
        cmocka_unit_test(the_scan_is_inclusive),
        cmocka_unit_test(values_become_their_share_of_the_ranks),
        cmocka_unit_test(histeq_follows_the_definition),
        cmocka_unit_test(the_five_stages_make_histeq),
        cmocka_unit_test(flat_images_become_254),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
