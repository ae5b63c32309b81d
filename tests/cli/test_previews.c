#include "tests/support/images.h"
#include "tests/support/programs.h"

#include <stdio.h>

static void each_planned_command_gets_one_and_no_card_is_opened(void **state) {
    (void)state;
    run_program(NULL, 0, "--op gray,histogram,copy --lenient --previews out");
    assert_int_equal(count_files("out"), 3);
    assert_int_equal(fake.opened, -1);
    pb_image before = read_image("out/before.png");
    pb_image gray = read_image("out/gray.png");
    pb_image histeq = read_image("out/histeq.png");
    const uint8_t *rgb = before.data;
    assert_int_equal(*pb_row_u8(gray, 0), (299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2]) / 1000);
    assert_int_equal(pb_image_bytes(histeq), 480 * 270 * 3);
    pb_image_free(&before);
    pb_image_free(&gray);
    pb_image_free(&histeq);
}

/* Stripes a pixel wide must come out as their mean, not as every third of them. */
static void a_large_input_is_blurred_and_shrunk(void **state) {
    (void)state;
    FILE *file = open_file("wide.pgm", "w");
    fputs("P5 1441 4 255 ", file);
    for (int i = 0; i < 1441 * 4; i++) {
        fputc(i % 1441 % 3 * 60, file);
    }
    fclose(file);
    run_program(NULL, 0, "--op gray --input wide.pgm --previews out");
    pb_image before = read_image("out/before.png");
    assert_int_equal(before.width, 481);
    assert_int_equal(before.height, 2);
    assert_int_equal(pb_row_u8(before, 1)[3 * 200], 60);
    pb_image_free(&before);
}

int main(void) {
#ifndef HAVE_PNG
    return 0;
#endif
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(each_planned_command_gets_one_and_no_card_is_opened),
        PROGRAM_TEST(a_large_input_is_blurred_and_shrunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
