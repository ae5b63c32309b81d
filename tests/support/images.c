#include "tests/support/images.h"

#include "bench/data/files/files.h"

#include <math.h>
#include <string.h>

enum { DAMAGE_TRIALS = 300 };

pb_image random_image(int width, int height, int channels) {
    pb_image image = pb_shape(PB_U8, width, height, channels);
    assert_true(pb_image_alloc(&image));
    random_bytes(image.data, pb_image_bytes(image));
    return image;
}

pb_image read_image(const char *path) {
    pb_image image;
    pb_error error;
    if (!pb_image_read(path, &image, &error)) {
        fail_msg("%s", error.text);
    }
    return image;
}

void assert_reads_as(const char *path, pb_image want, int margin) {
    pb_image got = read_image(path);
    assert_int_equal(got.width, want.width);
    assert_int_equal(got.height, want.height);
    assert_int_equal(got.channels, want.channels);
    const double scale = pb_types[want.type].full_scale / pb_types[got.type].full_scale;
    for (int y = 0; y < want.height; y++) {
        for (int i = 0; i < want.width * want.channels; i++) {
            const double sample = scale * pb_get_sample(got.type, pb_row_u8(got, y), (size_t)i);
            const double right = pb_get_sample(want.type, pb_row_u8(want, y), (size_t)i);
            if (!(fabs(sample - right) <= margin + (got.type == want.type ? 0 : 0.5))) {
                fail_msg("%s: sample %d of row %d is %g, not %g", path, i, y, sample, right);
            }
        }
    }
    pb_image_free(&got);
}

void assert_unreadable(const char *path, const char *cause) {
    pb_image image;
    pb_error error;
    if (pb_image_read(path, &image, &error)) {
        fail_msg("%s was read, though: %s", path, cause);
    }
    assert_null(image.data);
    assert_contains(error.text, path);
    assert_contains(error.text, cause);
}

void assert_truncation_is_refused(const char *path, size_t least) {
    const file_contents whole = read_file(path);
    for (size_t size = least; size < whole.size; size++) {
        write_file("cut", whole.bytes, size);
        assert_unreadable("cut", "truncated");
    }
}

void assert_damage_is_survived(const char *path) {
    int refused = 0;
    for (int trial = 0; trial < DAMAGE_TRIALS; trial++) {
        const file_contents file = read_file(path);
        for (int changes = 1 + random_below(3); changes > 0; changes--) {
            random_bytes(file.bytes + random_below((int)file.size), 1);
        }
        write_file("damaged", file.bytes, file.size);
        pb_image image;
        pb_error error;
        if (!pb_image_read("damaged", &image, &error)) {
            assert_contains(error.text, "cannot read damaged: ");
            assert_null(image.data);
            refused++;
        }
        pb_image_free(&image);
    }
    assert_true(refused > 0);
}
