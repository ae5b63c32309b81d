/* The kernels' division by multiplication, over its whole range.
 *
 * Each step never decreases as its sum grows. So a quotient is right for every sum if it is right
 * on both sides of every sum at which it should change. */
#include "kernels/lib/core/division.h"
#include "tests/support/testing.h"

enum { LEVELS = 256, MOST_BANDED_RADIUS = 63, MOST_RADIUS = 1000 };

/* The least sum whose mean is `level`. */
static uint32_t threshold(uint32_t level, uint32_t count, bool nearest) {
    return nearest ? level * count - count / 2 : level * count;
}

static uint32_t level_of(uint32_t sum, float factor, bool nearest) {
    return pix_scale_down(sum, factor, nearest ? PIX_HALF_LEVEL : 0) >> 8 * PIX_LEVEL_BYTE;
}

static bool is_exact(uint32_t count, bool nearest) {
    const float factor = pix_mean_factor((int)count);
    bool exact = level_of(255 * count, factor, nearest) == 255;
    for (uint32_t level = 1; level < LEVELS; level++) {
        const uint32_t sum = threshold(level, count, nearest);
        exact &= level_of(sum, factor, nearest) == level &&
                 level_of(sum - 1, factor, nearest) == level - 1;
    }
    return exact;
}

static void a_mean_is_exact_for_every_count_below_2_to_the_14(void **state) {
    (void)state;
    for (uint32_t count = 1; count < 1 << 14; count++) {
        assert_true(is_exact(count, false) && is_exact(count, true));
    }
    assert_false(is_exact(1 << 16 | 501, true));
}

/* As blur/banded.cu does it: each pixel counts `times`, and the rows are scaled to full height. */
static bool is_exact_when_clipped(int side, int rows, int columns, bool nearest) {
    const uint32_t times = nearest ? 2 : 1;
    const float to_full = pix_full_height_factor(side, rows);
    const float factor = pix_mean_factor(columns * side) / (float)times;
    bool exact = true;
    for (uint32_t level = 1; level < LEVELS; level++) {
        const uint32_t sum = threshold(level, (uint32_t)(rows * columns), nearest);
        exact &= level_of(pix_scale_down(times * sum, to_full, 0), factor, nearest) == level &&
                 level_of(pix_scale_down(times * (sum - 1), to_full, 0), factor, nearest) < level;
    }
    return exact;
}

static void a_clipped_mean_is_exact_for_every_window_of_the_bands(void **state) {
    (void)state;
    for (int side = 1; side <= 2 * MOST_BANDED_RADIUS + 1; side += 2) {
        for (int i = 0; i < side * side; i++) {
            const int rows = 1 + i / side;
            const int columns = 1 + i % side;
            assert_true(is_exact_when_clipped(side, rows, columns, false));
            /* Where twice a row's sum needs 16 bits, the bands leave rounding to the scan. */
            assert_true(2 * side * 255 >= 1 << 15 ||
                        is_exact_when_clipped(side, rows, columns, true));
        }
    }
}

/* Its error grows with the number, so the last multiples below 2^31 are the hardest. */
static void a_divisor_is_exact_for_every_height_of_a_window(void **state) {
    (void)state;
    for (uint32_t count = 1; count <= 2 * MOST_RADIUS + 1; count++) {
        const pix_divisor divisor = pix_divisor_of((int)count);
        const uint32_t last = INT32_MAX / count;
        for (uint32_t quotient = last; quotient > 0; quotient -= 1 + quotient / 16) {
            assert_int_equal(pix_divide(2 * quotient * count, divisor), quotient);
            assert_int_equal(pix_divide(2 * (quotient * count - 1), divisor), quotient - 1);
        }
        assert_int_equal(pix_divide(2U * INT32_MAX, divisor), last);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mean_is_exact_for_every_count_below_2_to_the_14),
        cmocka_unit_test(a_clipped_mean_is_exact_for_every_window_of_the_bands),
        cmocka_unit_test(a_divisor_is_exact_for_every_height_of_a_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
