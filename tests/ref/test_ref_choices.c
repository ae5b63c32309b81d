/* The definitions that a user can choose, against what SciPy 1.17 and OpenCV 5.1 compute for one
 * image of 4x3. Its byte i is (37 i^2 + 11 i + 3) mod 256. */
#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/gauss.h"
#include "ref/gray.h"
#include "ref/histeq.h"
#include "tests/support/references.h"

#include <math.h>

enum { WIDTH = 4, HEIGHT = 3, PIXELS = WIDTH * HEIGHT, BORDERS = 4 };

/* Most windows here are wider than the image, and so reflect again and again. */
static pb_args run(const pb_op *op, int channels, int radius, pb_choices choices) {
    static float mask[25];
    for (int i = 0; i < COUNT(mask); i++) {
        mask[i] = (float)(i % 7 - 3) / 4;
    }
    const pb_image image = flat_image(WIDTH, HEIGHT, channels, 0);
    for (int i = 0; i < PIXELS * channels; i++) {
        pb_row_u8(image, 0)[i] = (uint8_t)(37 * i * i + 11 * i + 3);
    }
    return run_chosen(op, image, radius, mask, choices);
}

static void expect(pb_args args, const double want[PIXELS], double margin) {
    for (int i = 0; i < PIXELS; i++) {
        assert_near(args.out.type == PB_U8 ? (double)pb_row_u8(args.out, 0)[i]
                                           : pb_row_f32(args.out, 0)[i],
                    want[i], margin);
    }
    free_args(&args);
}

/* In pb_border's order, SciPy's modes are constant, nearest, reflect and mirror. */
static pb_border border(int nth) {
    return (pb_border)(PB_BORDER_ZERO + nth);
}

static void blur_is_scipys_uniform_filter(void **state) {
    (void)state;
    static const double means[BORDERS][PIXELS] = {
        {19.31, 19.31, 19.31, 19.31, 19.31, 19.31, 19.31, 19.31, 19.31, 19.31, 19.31, 19.31},
        {99.81, 109.77, 119.72, 129.67, 112.95, 122.70, 132.46, 142.21, 126.09, 135.64, 145.20,
         154.75},
        {142.58, 143.81, 134.31, 136.19, 133.00, 135.22, 126.70, 126.41, 123.42, 126.63, 119.10,
         116.63},
        {139.35, 134.48, 129.37, 124.51, 142.06, 139.86, 136.43, 134.23, 146.75, 140.90, 135.99,
         130.14},
    };
    for (int b = 0; b < BORDERS; b++) {
        for (pb_rounding way = PB_ROUND_DOWN; way <= PB_ROUND_NEAREST; way++) {
            double levels[PIXELS];
            for (int i = 0; i < PIXELS; i++) {
                levels[i] = way == PB_ROUND_DOWN ? floor(means[b][i]) : round(means[b][i]);
            }
            expect(run(&pb_op_blur, 1, 4, (pb_choices){border(b), .rounding = way}), levels, 0);
        }
    }
}

static void gauss_is_scipys_gaussian_filter(void **state) {
    (void)state;
    static const double want[BORDERS][PIXELS] = {
        {38.78, 55.59, 60.97, 50.22, 50.50, 70.76, 76.90, 63.51, 46.07, 63.90, 69.68, 58.24},
        {75.41, 97.81, 119.25, 130.86, 103.14, 119.39, 138.86, 152.90, 124.95, 137.24, 159.08,
         179.86},
        {98.61, 111.67, 127.53, 136.85, 110.81, 122.80, 138.77, 149.30, 121.96, 133.31, 150.06,
         162.33},
        {127.86, 131.46, 138.29, 141.47, 129.64, 133.27, 140.23, 143.50, 131.19, 134.91, 142.14,
         145.58},
    };
    for (int b = 0; b < BORDERS; b++) {
        expect(run(&pb_op_gauss, 1, 4, (pb_choices){border(b), .sigma = 1.5}), want[b], 0.5);
    }
}

/* OpenCV's filter2D gives the last row too. */
static void conv_is_scipys_correlate(void **state) {
    (void)state;
    static const double want[BORDERS][PIXELS] = {
        {-0.23529, -0.26176, 0.04412, -1.23137, 0.72255, 0.57451, 0.08431, 0.31569, -1.03725,
         -0.39412, 1.25686, 0.59314},
        {-0.71765, -0.59412, -0.94314, -1.72353, 0.22745, 0.04510, -0.31961, -1.10000, -0.58824,
         -0.17451, 0.62157, -0.46471},
        {-2.21176, -1.37451, -1.59020, -2.28039, 0.05490, 0.04510, -0.31961, -1.19804, -0.17647,
         -0.43725, 0.34314, 0.90000},
        {-0.73725, -0.94314, -0.52745, -1.27059, -0.57255, -0.65294, -1.38235, -0.87059, -0.44706,
         -0.48039, -0.08039, 0.03922},
    };
    for (int b = 0; b < BORDERS; b++) {
        const pb_choices unclamped = {border(b), .clamp = PB_CLAMP_OFF};
        expect(run(&pb_op_conv, 1, 2, unclamped), want[b], 1e-5);
    }
    expect(run(&pb_op_conv, 1, 2, (pb_choices){.like = PB_LIKE_OPENCV}), want[BORDERS - 1], 1e-5);
}

static void like_opencv(void **state) {
    (void)state;
    const pb_choices like = {.like = PB_LIKE_OPENCV};
    static const double gaussian_blur[][PIXELS] = {
        {99, 120, 134, 127, 115, 130, 148, 151, 131, 140, 162, 175},
        {116, 124, 136, 140, 122, 130, 144, 149, 129, 137, 152, 159},
        {127, 131, 139, 142, 129, 133, 141, 144, 130, 135, 143, 146},
        {131, 133, 138, 140, 132, 134, 139, 141, 133, 135, 140, 142},
        {134, 135, 137, 139, 134, 135, 138, 139, 135, 136, 138, 140},
    };
    static const double blur[] = {135, 128, 135, 127, 97, 122, 142, 168, 147, 149, 153, 155};
    static const double cvt_color[] = {51, 133, 113, 171, 203, 133, 67, 200, 110, 144, 76, 162};
    static const double equalize_hist[] = {0, 46, 185, 93, 139, 209, 116, 70, 162, 23, 232, 255};
    for (int i = 0; i < COUNT(gaussian_blur); i++) {
        expect(run(&pb_op_gauss, 1, 1 + i, like), gaussian_blur[i], 0);
    }
    expect(run(&pb_op_blur, 1, 1, like), blur, 0);
    expect(run(&pb_op_gray, 3, 0, like), cvt_color, 0);
    expect(run(&pb_op_histeq, 1, 0, like), equalize_hist, 0);
}

static void gray_with_weights_is_opencvs_transform(void **state) {
    (void)state;
    static const double want[] = {49.60, 130.38, 109.15, 187.50, 218.27, 147.05,
                                  46.73, 210.59, 107.85, 140.62, 71.40,  156.17};
    const uint64_t bt709 =
        212600 | (uint64_t)715200 << PB_WEIGHT_BITS | (uint64_t)72200 << 2 * PB_WEIGHT_BITS;
    const pb_choices choices = {.rounding = PB_ROUND_NEAREST, .weights = bt709};
    expect(run(&pb_op_gray, 3, 0, choices), want, 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blur_is_scipys_uniform_filter),
        cmocka_unit_test(gauss_is_scipys_gaussian_filter),
        cmocka_unit_test(conv_is_scipys_correlate),
        cmocka_unit_test(like_opencv),
        cmocka_unit_test(gray_with_weights_is_opencvs_transform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
