/* Each mistake gets the diagnosis that points at it. */
#include "bench/data/files/files.h"
#include "tests/fake/variants.h"
#include "tests/support/images.h"
#include "tests/support/programs.h"

#include <string.h>

static const char *diagnosis_of(const char *variant, int radius) {
    fake_reset();
    char flags[128];
    snprintf(flags, sizeof flags, "--check --quick --channels 1 --radius %d --variant %s", radius,
             variant);
    return run_program("blur", 1, flags).err;
}

static void the_tiled_blur_is_right_without_a_mistake(void **state) {
    (void)state;
    assert_string_equal(run_program("blur", 0, "--check --quick --radius 2 --variant tiled").err,
                        "");
    assert_int_equal(count_files("."), 0);
}

static void the_classic_mistakes_are_told_apart(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"early_return", "where: only in the blocks that overhang", "return before the barrier"},
        {"short_grid", "where: only in the blocks that overhang", "grid is probably rounded down"},
        {"full_window", "where: only at the border", "cause: it matches --border zero"},
    };
    static const int radii[] = {1, 2, 7};
    for (int i = 0; i < COUNT(cases) * COUNT(radii); i++) {
        const int made = i % COUNT(cases);
        const char *text = diagnosis_of(cases[made][0], radii[i / COUNT(cases)]);
        assert_contains(text, "smallest failing size 1x1");
        assert_contains(text, cases[made][1]);
        assert_contains(text, cases[made][2]);
    }
}

static void other_mistakes_get_their_own_hints(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"no_halo", "where: along the tile seams", "the halo"},
        {"rounds", "where: everywhere", "cause: it matches --rounding nearest"},
        {"shifted", "where: everywhere", "shifted by a pixel"},
        {"idle", "where: everywhere", "never written"},
        {"too_coarse", "where: over the whole image", "coarser than it states"},
        {"flaky", "smallest failing size 1x1", "look for a race"},
        {"into_padding", "where: outside the image", "a stray write"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        const char *text = diagnosis_of(cases[i][0], 2);
        assert_contains(text, cases[i][1]);
        assert_contains(text, cases[i][2]);
    }
}

static void a_mistake_of_timing_gets_its_own_hint_and_no_pixels(void **state) {
    (void)state;
    const char *text = diagnosis_of("own_stream", 2);
    assert_contains(text, "hint: launch on job->stream");
    assert_contains(text, "repeat: pixbench --op blur --variant own_stream");
    assert_lacks(text, "where:");
}

static void the_smallest_size_and_both_values_are_given(void **state) {
    (void)state;
    const char *text = run_program("blur", 1,
                                   "--size 99x70 --radius 1 --channels 1 --pattern flat "
                                   "--block 16x16 --variant full_window,no_halo")
                           .err;
    assert_contains(
        text, "size 1x1: 1 of 1 values are wrong; pixel (0, 0), channel 0, is 14, expected 128");
    assert_contains(
        text, "size 1x37: 4 of 37 values are wrong; pixel (0, 15), channel 0, is 85, expected 128");
}

static void the_image_shows_where(void **state) {
    (void)state;
    const char *text = run_program("blur", 1,
                                   "--size 40x40 --radius 1 --channels 1 --block 16x16 "
                                   "--variant short_grid --diagnosis new")
                           .err;
    char path[64];
    snprintf(path, sizeof path, "new/difference-blur-short_grid%s", pb_image_extension());
    assert_contains(text, path);
    pb_image image = read_image(path);
    const size_t panel = (pb_row_bytes(image) + 24) / 3; /* with the gap after it */
    const uint8_t *top = pb_row_u8(image, 0);
    const uint8_t *bottom = pb_row_u8(image, image.height - 1);
    assert_memory_equal(top, top + panel, panel / 2);
    assert_memory_not_equal(bottom, bottom + panel, panel / 2);
    const uint8_t *right = top + 2 * panel;
    const uint8_t *unwritten = bottom + 2 * panel;
    assert_true(right[0] == right[1] && right[1] == right[2]);
    assert_true(unwritten[0] > 200 && unwritten[1] > 200 && unwritten[2] < 100);
    pb_image_free(&image);
}

static void the_command_repeats_the_failure(void **state) {
    (void)state;
    write_text("m.txt", "1 0 0\n0 0 0\n0 0 0\n");
    write_text("in.ppm", "P6 2 2 255 abcdefghijkl");
    fake.cards = 2;
    char *command = strstr(run_program("conv", 1,
                                       "--input in.ppm --mask m.txt --size 50x50 "
                                       "--device 1 --variant flipped,tuned")
                               .err,
                           "repeat: pixbench ");
    if (!command) {
        fail_msg("there is no command");
        return;
    }
    command[strcspn(command, "\n")] = '\0';
    const printed again = run_program("conv", 1, command + strlen("repeat: pixbench "));
    assert_contains(again.out, "1 case: 0 right, 1 failed");
    assert_contains(again.err, "flipped, 2x2, 3 channels, radius 1");
    assert_contains(command, "--input=in.ppm --mask=m.txt --device 1");
}

static void an_image_that_cannot_be_saved_costs_nothing_else(void **state) {
    (void)state;
    write_text("file", "");
    const char *text = run_program("blur", 1,
                                   "--size 5x5 --radius 1 --channels 1 --variant idle "
                                   "--diagnosis file")
                           .err;
    assert_contains(text, "no image: cannot write file/");
    assert_contains(text, "repeat: ");
}

int main(void) {
    fake_register_variants();
    fake_register_mistakes();
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(the_tiled_blur_is_right_without_a_mistake),
        PROGRAM_TEST(the_classic_mistakes_are_told_apart),
        PROGRAM_TEST(other_mistakes_get_their_own_hints),
        PROGRAM_TEST(a_mistake_of_timing_gets_its_own_hint_and_no_pixels),
        PROGRAM_TEST(the_smallest_size_and_both_values_are_given),
        PROGRAM_TEST(the_image_shows_where),
        PROGRAM_TEST(the_command_repeats_the_failure),
        PROGRAM_TEST(an_image_that_cannot_be_saved_costs_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
